#include <functional>

#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

template <typename T, typename Operation, Source kOperand>
const Op* unary(HANDLER_PARAMETERS) {
  SET_RESULT(Operation()(OPERAND(T, kOperand, first)));
  CONTINUE();
}

template <typename T, typename Operation, Source kOperand>
const Op* float_unary(HANDLER_PARAMETERS) {
  const T operand = OPERAND(T, kOperand, first);
  auto result = Operation()(operand);
  if (std::isnan(result)) [[unlikely]] {
    result = static_cast<decltype(result)>(nan_from(operand, operand));
    context.note_engine_dependence(op, credit);
  }
  SET_RESULT(result);
  CONTINUE();
}

template <typename Float, typename Integer, Source kOperand>
const Op* truncation(HANDLER_PARAMETERS) {
  const Float operand = OPERAND(Float, kOperand, first);
  if (!fits_after_truncation<Integer>(operand)) [[unlikely]] {
    const bool is_nan = std::isnan(operand);
    return trap(is_nan ? TrapCode::kInvalidConversion : TrapCode::kIntegerOverflow, op, context,
                credit);
  }
  SET_RESULT(static_cast<Integer>(operand));
  CONTINUE();
}

template <typename T, typename Operation, Source kFirst, Source kSecond>
const Op* binary(HANDLER_PARAMETERS) {
  SET_RESULT(Operation()(OPERAND(T, kFirst, first), OPERAND(T, kSecond, second)));
  CONTINUE();
}

// Apart from float_binary, so that the usual path saves no registers.
template <typename T, Source kFirst, Source kSecond>
[[gnu::noinline, gnu::cold]] const Op* give_nan(HANDLER_PARAMETERS) {
  SET_RESULT(nan_from(OPERAND(T, kFirst, first), OPERAND(T, kSecond, second)));
  context.note_engine_dependence(op, credit);
  CONTINUE();
}

template <typename T, typename Operation, Source kFirst, Source kSecond>
const Op* float_binary(HANDLER_PARAMETERS) {
  const T result = Operation()(OPERAND(T, kFirst, first), OPERAND(T, kSecond, second));
  if (std::isnan(result)) [[unlikely]] {
    CONTINUE_IN((give_nan<T, kFirst, kSecond>));
  }
  SET_RESULT(result);
  CONTINUE();
}

template <typename T, typename Operation, Source kFirst, Source kSecond>
const Op* division(HANDLER_PARAMETERS) {
  const T dividend = OPERAND(T, kFirst, first);
  T divisor = OPERAND(T, kSecond, second);
  if (divisor == 0) [[unlikely]]
    return trap(TrapCode::kDivideByZero, op, context, credit);
  if constexpr (std::is_signed_v<T>) {
    if (divisor == -1 && dividend == std::numeric_limits<T>::min()) [[unlikely]] {
      if (std::is_same_v<Operation, std::divides<>>) {
        return trap(TrapCode::kIntegerOverflow, op, context, credit);
      }
      divisor = 1;  // The same remainder, without the overflow.
    }
  }
  SET_RESULT(Operation()(dividend, divisor));
  CONTINUE();
}

template <typename T, typename Operation, Source kFirst, Source kSecond>
const Op* comparing_jump(HANDLER_PARAMETERS) {
  if (Operation()(OPERAND(T, kFirst, first), OPERAND(T, kSecond, second))) {
    TAKE_JUMP();
  }
  CONTINUE();
}

// In the order of slot and slot, slot and accumulator, slot and constant, and so on.
using BinaryVariants = std::array<Handler, 6>;

Handler choose(const BinaryVariants& variants, Source first, Source second) {
  return variants[3 * static_cast<int>(first) + static_cast<int>(second)];
}

#define UNARY(name, shape, T, Operation)                                 \
  case Opcode::k##name:                                                  \
    return operand == Source::kSlot ? shape<T, Operation, Source::kSlot> \
                                    : shape<T, Operation, Source::kAccumulator>

#define BINARY(name, shape, T, Operation)                              \
  case Opcode::k##name: {                                              \
    static constexpr BinaryVariants kVariants = {                      \
        shape<T, Operation, Source::kSlot, Source::kSlot>,             \
        shape<T, Operation, Source::kSlot, Source::kAccumulator>,      \
        shape<T, Operation, Source::kSlot, Source::kConstant>,         \
        shape<T, Operation, Source::kAccumulator, Source::kSlot>,      \
        nullptr,                                                       \
        shape<T, Operation, Source::kAccumulator, Source::kConstant>}; \
    return choose(kVariants, first, second);                           \
  }

#define INTEGER_COMPARISONS(shape, type, Signed, Unsigned) \
  BINARY(type##Eq, shape, Unsigned, std::equal_to<>)       \
  BINARY(type##Ne, shape, Unsigned, std::not_equal_to<>)   \
  BINARY(type##LtS, shape, Signed, std::less<>)            \
  BINARY(type##LtU, shape, Unsigned, std::less<>)          \
  BINARY(type##GtS, shape, Signed, std::greater<>)         \
  BINARY(type##GtU, shape, Unsigned, std::greater<>)       \
  BINARY(type##LeS, shape, Signed, std::less_equal<>)      \
  BINARY(type##LeU, shape, Unsigned, std::less_equal<>)    \
  BINARY(type##GeS, shape, Signed, std::greater_equal<>)   \
  BINARY(type##GeU, shape, Unsigned, std::greater_equal<>)

#define INTEGER_ARITHMETIC(type, Signed, Unsigned)       \
  BINARY(type##Add, binary, Unsigned, std::plus<>)       \
  BINARY(type##Sub, binary, Unsigned, std::minus<>)      \
  BINARY(type##Mul, binary, Unsigned, std::multiplies<>) \
  BINARY(type##DivS, division, Signed, std::divides<>)   \
  BINARY(type##DivU, division, Unsigned, std::divides<>) \
  BINARY(type##RemS, division, Signed, std::modulus<>)   \
  BINARY(type##RemU, division, Unsigned, std::modulus<>) \
  BINARY(type##And, binary, Unsigned, std::bit_and<>)    \
  BINARY(type##Or, binary, Unsigned, std::bit_or<>)      \
  BINARY(type##Xor, binary, Unsigned, std::bit_xor<>)    \
  BINARY(type##Shl, binary, Unsigned, ShiftLeft)         \
  BINARY(type##ShrS, binary, Signed, ShiftRight)         \
  BINARY(type##ShrU, binary, Unsigned, ShiftRight)       \
  BINARY(type##Rotl, binary, Unsigned, RotateLeft)       \
  BINARY(type##Rotr, binary, Unsigned, RotateRight)

#define FLOAT_BINARIES(type, Float)                         \
  BINARY(type##Eq, binary, Float, std::equal_to<>)          \
  BINARY(type##Ne, binary, Float, std::not_equal_to<>)      \
  BINARY(type##Lt, binary, Float, std::less<>)              \
  BINARY(type##Gt, binary, Float, std::greater<>)           \
  BINARY(type##Le, binary, Float, std::less_equal<>)        \
  BINARY(type##Ge, binary, Float, std::greater_equal<>)     \
  BINARY(type##Add, float_binary, Float, std::plus<>)       \
  BINARY(type##Sub, float_binary, Float, std::minus<>)      \
  BINARY(type##Mul, float_binary, Float, std::multiplies<>) \
  BINARY(type##Div, float_binary, Float, std::divides<>)    \
  BINARY(type##Min, float_binary, Float, Minimum)           \
  BINARY(type##Max, float_binary, Float, Maximum)           \
  BINARY(type##Copysign, binary, Float, CopySign)

#define INTEGER_UNARIES(type, Signed, Unsigned)                        \
  UNARY(type##Clz, unary, Unsigned, LeadingZeros);                     \
  UNARY(type##Ctz, unary, Unsigned, TrailingZeros);                    \
  UNARY(type##Popcnt, unary, Unsigned, CountOnes);                     \
  UNARY(type##Extend8S, unary, i8, Convert<Signed>);                   \
  UNARY(type##Extend16S, unary, i16, Convert<Signed>);                 \
  UNARY(type##TruncF32S, truncation, f32, Signed);                     \
  UNARY(type##TruncF32U, truncation, f32, Unsigned);                   \
  UNARY(type##TruncF64S, truncation, f64, Signed);                     \
  UNARY(type##TruncF64U, truncation, f64, Unsigned);                   \
  UNARY(type##TruncSatF32S, unary, f32, TruncateSaturating<Signed>);   \
  UNARY(type##TruncSatF32U, unary, f32, TruncateSaturating<Unsigned>); \
  UNARY(type##TruncSatF64S, unary, f64, TruncateSaturating<Signed>);   \
  UNARY(type##TruncSatF64U, unary, f64, TruncateSaturating<Unsigned>)

#define FLOAT_UNARIES(type, Float)                      \
  UNARY(type##Abs, unary, Float, Absolute);             \
  UNARY(type##Neg, unary, Float, std::negate<>);        \
  UNARY(type##Ceil, float_unary, Float, Ceiling);       \
  UNARY(type##Floor, float_unary, Float, Floor);        \
  UNARY(type##Trunc, float_unary, Float, Truncate);     \
  UNARY(type##Nearest, float_unary, Float, Nearest);    \
  UNARY(type##Sqrt, float_unary, Float, SquareRoot);    \
  UNARY(type##ConvertI32S, unary, i32, Convert<Float>); \
  UNARY(type##ConvertI32U, unary, u32, Convert<Float>); \
  UNARY(type##ConvertI64S, unary, i64, Convert<Float>); \
  UNARY(type##ConvertI64U, unary, u64, Convert<Float>)

}  // namespace

Handler unary_handler(Opcode opcode, Source operand) {
  switch (opcode) {
    INTEGER_UNARIES(I32, i32, u32);
    INTEGER_UNARIES(I64, i64, u64);
    FLOAT_UNARIES(F32, f32);
    FLOAT_UNARIES(F64, f64);
    UNARY(I32WrapI64, unary, u64, Convert<u32>);
    case Opcode::kI64Extend32S:
      UNARY(I64ExtendI32S, unary, i32, Convert<i64>);
      UNARY(F32DemoteF64, float_unary, f64, Convert<f32>);
      UNARY(F64PromoteF32, float_unary, f32, Convert<f64>);
    default:
      return nullptr;
  }
}

Handler binary_handler(Opcode opcode, Source first, Source second) {
  switch (opcode) {
    INTEGER_COMPARISONS(binary, I32, i32, u32)
    INTEGER_COMPARISONS(binary, I64, i64, u64)
    INTEGER_ARITHMETIC(I32, i32, u32)
    INTEGER_ARITHMETIC(I64, i64, u64)
    FLOAT_BINARIES(F32, f32)
    FLOAT_BINARIES(F64, f64)
    default:
      return nullptr;
  }
}

Handler comparing_jump_handler(Opcode opcode, Source first, Source second) {
  switch (opcode) {
    INTEGER_COMPARISONS(comparing_jump, I32, i32, u32)
    INTEGER_COMPARISONS(comparing_jump, I64, i64, u64)
    default:
      return nullptr;
  }
}

Opcode opposite(Opcode opcode) {
  using enum Opcode;
  static constexpr std::pair<Opcode, Opcode> kPairs[] = {
      {kI32Eq, kI32Ne},   {kI32LtS, kI32GeS}, {kI32LtU, kI32GeU}, {kI32GtS, kI32LeS},
      {kI32GtU, kI32LeU}, {kI64Eq, kI64Ne},   {kI64LtS, kI64GeS}, {kI64LtU, kI64GeU},
      {kI64GtS, kI64LeS}, {kI64GtU, kI64LeU}};
  for (const auto& [one, other] : kPairs) {
    if (opcode == one) return other;
    if (opcode == other) return one;
  }
  return opcode;
}

}  // namespace borescope::interp
