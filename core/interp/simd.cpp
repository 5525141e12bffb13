#include <functional>

#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

template <typename T>
constexpr std::size_t kLaneCount = sizeof(Slot) / sizeof(T);
template <typename T>
using Lanes = std::array<T, kLaneCount<T>>;

template <typename T>
Lanes<T> lanes(const Slot& slot) {
  return std::bit_cast<Lanes<T>>(slot);
}

#define KERNEL_PARAMETERS                                               \
  Slot &result, const Slot &first, [[maybe_unused]] const Slot &second, \
      [[maybe_unused]] const Slot &third, [[maybe_unused]] std::uint32_t lane

// Fills the first `kCount` lanes of `result` from `compute(index)`, and zeroes the others.
template <typename T, std::size_t kCount = kLaneCount<T>, typename Compute>
bool fill(Slot& result, Compute compute) {
  Lanes<T> computed{};
  for (std::size_t index = 0; index < kCount; ++index) {
    computed[index] = static_cast<T>(compute(index));
  }
  result = std::bit_cast<Slot>(computed);
  return false;
}

template <typename T, typename Operation>
bool unary(KERNEL_PARAMETERS) {
  return fill<T>(result, [from = lanes<T>(first)](auto index) { return Operation()(from[index]); });
}

template <typename T, typename Operation>
bool binary(KERNEL_PARAMETERS) {
  const auto left = lanes<T>(first);
  const auto right = lanes<T>(second);
  return fill<T>(result, [&](auto index) { return Operation()(left[index], right[index]); });
}

// Arithmetic, whose NaNs another engine may choose differently.
template <typename T, typename Operation>
bool float_binary(KERNEL_PARAMETERS) {
  const auto left = lanes<T>(first);
  const auto right = lanes<T>(second);
  bool has_nan = false;
  fill<T>(result, [&](auto index) {
    const T value = Operation()(left[index], right[index]);
    if (!std::isnan(value)) return value;
    has_nan = true;
    return nan_from(left[index], right[index]);
  });
  return has_nan;
}

// The minimum or the maximum, whose NaNs have no payload in V8 on x86-64.
template <typename T, typename Operation>
bool extreme(KERNEL_PARAMETERS) {
  const auto left = lanes<T>(first);
  const auto right = lanes<T>(second);
  bool has_nan = false;
  fill<T>(result, [&](auto index) {
    if (!std::isunordered(left[index], right[index])) return Operation()(left[index], right[index]);
    has_nan = true;
    const bool is_negative = std::is_same_v<Operation, Minimum> || std::signbit(left[index]) ||
                             std::signbit(right[index]);
    return std::copysign(std::numeric_limits<T>::quiet_NaN(), T(is_negative ? -1 : 1));
  });
  return has_nan;
}

template <typename From, typename Operation>
bool float_unary(KERNEL_PARAMETERS) {
  using To = decltype(Operation()(From()));
  const auto from = lanes<From>(first);
  bool has_nan = false;
  fill<To, std::min(kLaneCount<From>, kLaneCount<To>)>(result, [&](auto index) {
    const To value = Operation()(from[index]);
    if (!std::isnan(value)) return value;
    has_nan = true;
    return static_cast<To>(nan_from(from[index], from[index]));
  });
  return has_nan;
}

template <typename T, typename Comparison>
bool compare(KERNEL_PARAMETERS) {
  using Mask = std::conditional_t<std::is_floating_point_v<T>, BitsOf<T>, T>;
  const auto left = lanes<T>(first);
  const auto right = lanes<T>(second);
  return fill<Mask>(result,
                    [&](auto index) { return Comparison()(left[index], right[index]) ? -1 : 0; });
}

template <typename T, typename Shift>
bool shift(KERNEL_PARAMETERS) {
  const auto from = lanes<T>(first);
  const auto count = static_cast<T>(second.bits);
  return fill<T>(result, [&](auto index) { return Shift()(from[index], count); });
}

// Converts as many lanes as both sides have, from lane kStart.
template <typename From, typename Operation, std::size_t kStart = 0>
bool convert(KERNEL_PARAMETERS) {
  using To = decltype(Operation()(From()));
  const auto from = lanes<From>(first);
  return fill<To, std::min(kLaneCount<From>, kLaneCount<To>)>(
      result, [&](auto index) { return Operation()(from[kStart + index]); });
}

template <typename From, typename To, std::size_t kStart>
bool extended_product(KERNEL_PARAMETERS) {
  const auto left = lanes<From>(first);
  const auto right = lanes<From>(second);
  return fill<To>(result, [&](auto index) {
    return static_cast<To>(left[kStart + index]) * static_cast<To>(right[kStart + index]);
  });
}

template <typename From, typename To>
bool add_pairs(KERNEL_PARAMETERS) {
  const auto from = lanes<From>(first);
  return fill<To>(result, [&](auto index) { return from[2 * index] + from[2 * index + 1]; });
}

template <typename From, typename To>
bool narrow(KERNEL_PARAMETERS) {
  const std::array both = {lanes<From>(first), lanes<From>(second)};
  return fill<To>(result, [&](auto index) {
    return Saturate<To>()(both[index / kLaneCount<From>][index % kLaneCount<From>]);
  });
}

bool dot_i16(KERNEL_PARAMETERS) {
  const auto left = lanes<i16>(first);
  const auto right = lanes<i16>(second);
  const auto product = [&](auto index) { return static_cast<u32>(left[index] * right[index]); };
  return fill<u32>(result, [&](auto index) { return product(2 * index) + product(2 * index + 1); });
}

bool dot_i8(KERNEL_PARAMETERS) {
  const auto left = lanes<i8>(first);
  const auto right = lanes<u8>(second);
  const auto product = [&](auto index) { return left[index] * right[index]; };
  return fill<i16>(result, [&](auto index) {
    return Saturate<i16>()(product(2 * index) + product(2 * index + 1));
  });
}

bool dot_i8_and_add(KERNEL_PARAMETERS) {
  Slot sums;
  dot_i8(sums, first, second, third, lane);
  add_pairs<i16, i32>(sums, sums, sums, sums, lane);
  return binary<u32, std::plus<>>(result, sums, third, third, lane);
}

template <typename T, int kSign>
bool multiply_add(KERNEL_PARAMETERS) {
  const auto left = lanes<T>(first);
  const auto right = lanes<T>(second);
  const auto addend = lanes<T>(third);
  return fill<T>(result, [&](auto index) {
    const T sum = std::fma(kSign * left[index], right[index], addend[index]);
    if (!std::isnan(sum)) return sum;
    return nan_from(left[index], std::isnan(right[index]) ? right[index] : addend[index]);
  });
}

template <typename T>
bool splat(KERNEL_PARAMETERS) {
  return fill<T>(result, [bits = first.bits](auto) { return bits; });
}

template <typename T, typename Scalar>
bool extract(KERNEL_PARAMETERS) {
  result.bits = to_bits(static_cast<Scalar>(lanes<T>(first)[lane]));
  return false;
}

template <typename T>
bool replace(KERNEL_PARAMETERS) {
  auto replaced = lanes<T>(first);
  replaced[lane] = static_cast<T>(second.bits);
  result = std::bit_cast<Slot>(replaced);
  return false;
}

template <typename T>
bool all_true(KERNEL_PARAMETERS) {
  result.bits = std::ranges::count(lanes<T>(first), 0) == 0;
  return false;
}

bool any_true(KERNEL_PARAMETERS) {
  result.bits = (first.bits | first.high) != 0;
  return false;
}

template <typename T>
bool bitmask(KERNEL_PARAMETERS) {
  const auto from = lanes<T>(first);
  result.bits = 0;
  for (std::size_t index = 0; index < from.size(); ++index) {
    result.bits |= u64{from[index] < 0} << index;
  }
  return false;
}

bool bitselect(KERNEL_PARAMETERS) {
  result = {(first.bits & third.bits) | (second.bits & ~third.bits),
            (first.high & third.high) | (second.high & ~third.high)};
  return false;
}

bool swizzle(KERNEL_PARAMETERS) {
  const auto from = lanes<u8>(first);
  const auto picks = lanes<u8>(second);
  return fill<u8>(result, [&](auto index) { return picks[index] < 16 ? from[picks[index]] : 0; });
}

bool shuffle(KERNEL_PARAMETERS) {
  const auto both = std::bit_cast<std::array<u8, 32>>(std::array{first, second});
  const auto picks = lanes<u8>(third);
  return fill<u8>(result, [&](auto index) { return both[picks[index]]; });
}

bool wrapping_swizzle(KERNEL_PARAMETERS) {
  constexpr u64 kKeptBits = 0x8f8f8f8f8f8f8f8f;
  return swizzle(result, first, {second.bits & kKeptBits, second.high & kKeptBits}, third, lane);
}

template <typename T>
bool select_by_sign(KERNEL_PARAMETERS) {
  const std::array choices = {lanes<T>(second), lanes<T>(first)};
  const auto signs = lanes<T>(third);
  return fill<T>(result, [&](auto index) { return choices[signs[index] < 0][index]; });
}

// Of the answers that the specification allows, relaxed operations give those of V8 on x86-64,
// where most recordings are made.
template <VectorKernel kKernel>
bool relaxed(KERNEL_PARAMETERS) {
  kKernel(result, first, second, third, lane);
  return true;
}

template <typename To>
struct TruncateRelaxed {
  template <typename T>
  To operator()(T value) const {
    if (std::is_signed_v<To> && !fits_after_truncation<To>(value))
      return std::numeric_limits<To>::min();
    return TruncateSaturating<To>()(value);
  }
};

using Least = decltype([](auto left, auto right) { return std::min(left, right); });
using Greatest = decltype([](auto left, auto right) { return std::max(left, right); });
using SecondUnlessLess = decltype([](auto left, auto right) { return std::min(right, left); });
using SecondUnlessGreater = decltype([](auto left, auto right) { return std::max(right, left); });
using WrappingQ15Product =
    decltype([](i16 left, i16 right) { return (left * right + 0x4000) >> 15; });
using Product = decltype([](auto left, auto right) { return u64{left} * right; });
using Average = decltype([](auto left, auto right) { return (left + right + 1) / 2; });
using AndNot = decltype([](u64 left, u64 right) { return left & ~right; });
using WrappingAbsolute = decltype([](i64 value) { return value < 0 ? 0 - u64(value) : value; });
using SaturatingSum =
    decltype([]<typename T>(T left, T right) { return Saturate<T>()(left + right); });
using SaturatingDifference =
    decltype([]<typename T>(T left, T right) { return Saturate<T>()(left - right); });
using Q15Product =
    decltype([](i16 left, i16 right) { return Saturate<i16>()((left * right + 0x4000) >> 15); });

#define KERNEL(name, ...) \
  case Opcode::k##name:   \
    return __VA_ARGS__

#define EVERY_INTEGER(shape, Signed, Unsigned)               \
  KERNEL(shape##Splat, splat<Unsigned>);                     \
  KERNEL(shape##ReplaceLane, replace<Unsigned>);             \
  KERNEL(shape##Eq, compare<Unsigned, std::equal_to<>>);     \
  KERNEL(shape##Ne, compare<Unsigned, std::not_equal_to<>>); \
  KERNEL(shape##LtS, compare<Signed, std::less<>>);          \
  KERNEL(shape##GtS, compare<Signed, std::greater<>>);       \
  KERNEL(shape##LeS, compare<Signed, std::less_equal<>>);    \
  KERNEL(shape##GeS, compare<Signed, std::greater_equal<>>); \
  KERNEL(shape##Abs, unary<Signed, WrappingAbsolute>);       \
  KERNEL(shape##Neg, unary<Unsigned, std::negate<>>);        \
  KERNEL(shape##AllTrue, all_true<Signed>);                  \
  KERNEL(shape##Bitmask, bitmask<Signed>);                   \
  KERNEL(shape##Shl, shift<Unsigned, ShiftLeft>);            \
  KERNEL(shape##ShrS, shift<Signed, ShiftRight>);            \
  KERNEL(shape##ShrU, shift<Unsigned, ShiftRight>);          \
  KERNEL(shape##Add, binary<Unsigned, std::plus<>>);         \
  KERNEL(shape##Sub, binary<Unsigned, std::minus<>>)

#define UP_TO_32_BITS(shape, Signed, Unsigned)                 \
  KERNEL(shape##LtU, compare<Unsigned, std::less<>>);          \
  KERNEL(shape##GtU, compare<Unsigned, std::greater<>>);       \
  KERNEL(shape##LeU, compare<Unsigned, std::less_equal<>>);    \
  KERNEL(shape##GeU, compare<Unsigned, std::greater_equal<>>); \
  KERNEL(shape##MinS, binary<Signed, Least>);                  \
  KERNEL(shape##MinU, binary<Unsigned, Least>);                \
  KERNEL(shape##MaxS, binary<Signed, Greatest>);               \
  KERNEL(shape##MaxU, binary<Unsigned, Greatest>)

#define UP_TO_16_BITS(shape, Signed, Unsigned, wider, Wider)         \
  KERNEL(shape##ExtractLaneS, extract<Signed, i32>);                 \
  KERNEL(shape##ExtractLaneU, extract<Unsigned, u32>);               \
  KERNEL(shape##AddSatS, binary<Signed, SaturatingSum>);             \
  KERNEL(shape##AddSatU, binary<Unsigned, SaturatingSum>);           \
  KERNEL(shape##SubSatS, binary<Signed, SaturatingDifference>);      \
  KERNEL(shape##SubSatU, binary<Unsigned, SaturatingDifference>);    \
  KERNEL(shape##AvgrU, binary<Unsigned, Average>);                   \
  KERNEL(shape##Narrow##wider##S, narrow<Wider, Signed>);            \
  KERNEL(shape##Narrow##wider##U, narrow<Wider, Unsigned>);          \
  KERNEL(wider##ExtaddPairwise##shape##S, add_pairs<Signed, Wider>); \
  KERNEL(wider##ExtaddPairwise##shape##U, add_pairs<Unsigned, Wider>)

#define WIDENING(shape, To, narrower, sign, From)                                        \
  KERNEL(shape##ExtendLow##narrower##sign, convert<From, Convert<To>>);                  \
  KERNEL(shape##ExtendHigh##narrower##sign, convert<From, Convert<To>, kLaneCount<To>>); \
  KERNEL(shape##ExtmulLow##narrower##sign, extended_product<From, To, 0>);               \
  KERNEL(shape##ExtmulHigh##narrower##sign, extended_product<From, To, kLaneCount<To>>)

#define EVERY_FLOAT(shape, Float)                                         \
  KERNEL(shape##Eq, compare<Float, std::equal_to<>>);                     \
  KERNEL(shape##Ne, compare<Float, std::not_equal_to<>>);                 \
  KERNEL(shape##Lt, compare<Float, std::less<>>);                         \
  KERNEL(shape##Gt, compare<Float, std::greater<>>);                      \
  KERNEL(shape##Le, compare<Float, std::less_equal<>>);                   \
  KERNEL(shape##Ge, compare<Float, std::greater_equal<>>);                \
  KERNEL(shape##Abs, unary<Float, Absolute>);                             \
  KERNEL(shape##Neg, unary<Float, std::negate<>>);                        \
  KERNEL(shape##Ceil, float_unary<Float, Ceiling>);                       \
  KERNEL(shape##Floor, float_unary<Float, Floor>);                        \
  KERNEL(shape##Trunc, float_unary<Float, Truncate>);                     \
  KERNEL(shape##Nearest, float_unary<Float, Nearest>);                    \
  KERNEL(shape##Sqrt, float_unary<Float, SquareRoot>);                    \
  KERNEL(shape##Add, float_binary<Float, std::plus<>>);                   \
  KERNEL(shape##Sub, float_binary<Float, std::minus<>>);                  \
  KERNEL(shape##Mul, float_binary<Float, std::multiplies<>>);             \
  KERNEL(shape##Div, float_binary<Float, std::divides<>>);                \
  KERNEL(shape##Min, extreme<Float, Minimum>);                            \
  KERNEL(shape##Max, extreme<Float, Maximum>);                            \
  KERNEL(shape##Pmin, binary<Float, Least>);                              \
  KERNEL(shape##Pmax, binary<Float, Greatest>);                           \
  KERNEL(shape##RelaxedMin, relaxed<binary<Float, SecondUnlessLess>>);    \
  KERNEL(shape##RelaxedMax, relaxed<binary<Float, SecondUnlessGreater>>); \
  KERNEL(shape##RelaxedMadd, relaxed<multiply_add<Float, 1>>);            \
  KERNEL(shape##RelaxedNmadd, relaxed<multiply_add<Float, -1>>)

#define TRUNCATION(suffix, Float, Integer)                                    \
  KERNEL(I32x4TruncSat##suffix, convert<Float, TruncateSaturating<Integer>>); \
  KERNEL(I32x4RelaxedTrunc##suffix, relaxed<convert<Float, TruncateRelaxed<Integer>>>)

}  // namespace

VectorKernel vector_kernel(Opcode opcode) {
  switch (opcode) {
    EVERY_INTEGER(I8x16, i8, u8);
    EVERY_INTEGER(I16x8, i16, u16);
    EVERY_INTEGER(I32x4, i32, u32);
    EVERY_INTEGER(I64x2, i64, u64);
    UP_TO_32_BITS(I8x16, i8, u8);
    UP_TO_32_BITS(I16x8, i16, u16);
    UP_TO_32_BITS(I32x4, i32, u32);
    UP_TO_16_BITS(I8x16, i8, u8, I16x8, i16);
    UP_TO_16_BITS(I16x8, i16, u16, I32x4, i32);
    WIDENING(I16x8, i16, I8x16, S, i8);
    WIDENING(I16x8, u16, I8x16, U, u8);
    WIDENING(I32x4, i32, I16x8, S, i16);
    WIDENING(I32x4, u32, I16x8, U, u16);
    WIDENING(I64x2, i64, I32x4, S, i32);
    WIDENING(I64x2, u64, I32x4, U, u32);
    EVERY_FLOAT(F32x4, f32);
    EVERY_FLOAT(F64x2, f64);
    TRUNCATION(F32x4S, f32, i32);
    TRUNCATION(F32x4U, f32, u32);
    TRUNCATION(F64x2SZero, f64, i32);
    TRUNCATION(F64x2UZero, f64, u32);
    KERNEL(F32x4Splat, splat<u32>);
    KERNEL(F64x2Splat, splat<u64>);
    KERNEL(F32x4ReplaceLane, replace<u32>);
    KERNEL(F64x2ReplaceLane, replace<u64>);
    KERNEL(I32x4ExtractLane, extract<i32, i32>);
    KERNEL(I64x2ExtractLane, extract<i64, i64>);
    KERNEL(F32x4ExtractLane, extract<u32, u32>);
    KERNEL(F64x2ExtractLane, extract<u64, u64>);
    KERNEL(I16x8Mul, binary<u16, Product>);
    KERNEL(I32x4Mul, binary<u32, Product>);
    KERNEL(I64x2Mul, binary<u64, Product>);
    KERNEL(I8x16Popcnt, unary<u8, CountOnes>);
    KERNEL(I16x8Q15mulrSatS, binary<i16, Q15Product>);
    KERNEL(I32x4DotI16x8S, dot_i16);
    KERNEL(F32x4ConvertI32x4S, convert<i32, Convert<f32>>);
    KERNEL(F32x4ConvertI32x4U, convert<u32, Convert<f32>>);
    KERNEL(F64x2ConvertLowI32x4S, convert<i32, Convert<f64>>);
    KERNEL(F64x2ConvertLowI32x4U, convert<u32, Convert<f64>>);
    KERNEL(F32x4DemoteF64x2Zero, float_unary<f64, Convert<f32>>);
    KERNEL(F64x2PromoteLowF32x4, float_unary<f32, Convert<f64>>);
    KERNEL(V128Not, unary<u64, std::bit_not<>>);
    KERNEL(V128And, binary<u64, std::bit_and<>>);
    KERNEL(V128Andnot, binary<u64, AndNot>);
    KERNEL(V128Or, binary<u64, std::bit_or<>>);
    KERNEL(V128Xor, binary<u64, std::bit_xor<>>);
    KERNEL(V128Bitselect, bitselect);
    KERNEL(V128AnyTrue, any_true);
    KERNEL(I8x16Shuffle, shuffle);
    KERNEL(I8x16Swizzle, swizzle);
    KERNEL(I8x16RelaxedSwizzle, relaxed<wrapping_swizzle>);
    KERNEL(I16x8RelaxedQ15mulrS, relaxed<binary<i16, WrappingQ15Product>>);
    KERNEL(I16x8RelaxedDotI8x16I7x16S, relaxed<dot_i8>);
    KERNEL(I32x4RelaxedDotI8x16I7x16AddS, relaxed<dot_i8_and_add>);
    case Opcode::kI8x16RelaxedLaneselect:  // x86-64 has no blend of 16-bit lanes by their signs.
      KERNEL(I16x8RelaxedLaneselect, relaxed<select_by_sign<i8>>);
      KERNEL(I32x4RelaxedLaneselect, relaxed<select_by_sign<i32>>);
      KERNEL(I64x2RelaxedLaneselect, relaxed<select_by_sign<i64>>);
    default:
      return nullptr;
  }
}

}  // namespace borescope::interp
