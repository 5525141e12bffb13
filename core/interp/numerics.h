#pragma once

// The arithmetic that WebAssembly defines differently from C++. Scalars and SIMD lanes share it.

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace borescope::interp {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, u32, u64>;

template <std::floating_point Float>
Float quieted(Float nan) {
  constexpr auto kQuietBit = BitsOf<Float>{1} << (std::numeric_limits<Float>::digits - 2);
  return std::bit_cast<Float>(std::bit_cast<BitsOf<Float>>(nan) | kQuietBit);
}

// The NaN that an operation gives. The specification allows several, and compilers swap operands,
// so we fix the choice: that of x86-64, where most recordings are made.
template <std::floating_point Float>
Float nan_from(Float left, Float right) {
  if (std::isnan(left)) return quieted(left);
  if (std::isnan(right)) return quieted(right);
  return -std::numeric_limits<Float>::quiet_NaN();
}

template <std::floating_point Float>
Float minimum(Float left, Float right) {
  if (std::isunordered(left, right)) return nan_from(left, right);
  if (left == right) return std::signbit(left) ? left : right;
  return left < right ? left : right;
}

template <std::floating_point Float>
Float maximum(Float left, Float right) {
  if (std::isunordered(left, right)) return nan_from(left, right);
  if (left == right) return std::signbit(left) ? right : left;
  return left > right ? left : right;
}

// Whether `value`, rounded towards zero, is an Integer. False for a NaN.
template <std::integral Integer, std::floating_point Float>
bool fits_after_truncation(Float value) {
  constexpr auto kLowest = static_cast<Float>(std::numeric_limits<Integer>::min());
  constexpr auto kEnd = 2 * static_cast<Float>((std::numeric_limits<Integer>::max() >> 1) + 1);
  return value < kEnd && (value >= kLowest || value > kLowest - 1);
}

template <std::integral Integer, std::floating_point Float>
Integer truncate_saturating(Float value) {
  if (fits_after_truncation<Integer>(value)) return static_cast<Integer>(value);
  if (std::isnan(value)) return 0;
  return value < 0 ? std::numeric_limits<Integer>::min() : std::numeric_limits<Integer>::max();
}

template <std::integral Narrow>
Narrow saturate(i32 value) {
  if (value < std::numeric_limits<Narrow>::min()) return std::numeric_limits<Narrow>::min();
  if (value > std::numeric_limits<Narrow>::max()) return std::numeric_limits<Narrow>::max();
  return static_cast<Narrow>(value);
}

// Shifts take their count modulo the width of T.
template <std::integral T>
unsigned shift_count(u64 count) {
  return count & (8 * sizeof(T) - 1);
}

}  // namespace borescope::interp
