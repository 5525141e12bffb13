#pragma once

#include <atomic>
#include <bit>
#include <cstring>
#include <type_traits>

#include "core/interp/code.h"
#include "core/interp/numerics.h"
#include "core/interp/thread.h"

namespace borescope::interp {

struct Frame {
  const Op* op;         // The call in progress. In the innermost frame, set only while at rest.
  PagedMemory* memory;  // Its function's first, saved for the return.
  std::byte* base;
  Function* function;  // Null in the outermost frame, which is the host's top level.
  std::uint64_t first_step;
};

// Why the handlers gave up control, at the operation that they return.
enum class Exit : std::uint8_t {
  kPause,
  kBreakpoint,
  kTrap,      // With Context::trap.
  kThrow,     // Before it.
  kNotice,    // After an operation that wrote to something watched, or met an interruption.
  kJump,      // A jump of the fast form made the credit negative.
  kCall,      // Of Context::callee. The credit holds the steps still allowed, as for the next two.
  kTailCall,  //
  kReturn,    // The frame is gone.
  kLeave,     // The observed step fell off the end of its function.
};

// What the handlers share with the machine around them.
struct Context {
  void note_engine_dependence(const Op* op, std::int64_t credit);
  // An executor calls this after a write that may have been watched, or long.
  void note_write(const PagedMemory& written) {
    wants_notice = written.has_watch_hit() || is_interrupted();
  }
  bool is_interrupted() const {
    return interrupt != nullptr && interrupt->load(std::memory_order_relaxed);
  }

  Frame* top = nullptr;
  Frame* floor = nullptr;  // Returning to a frame below this one gives up control.
  Frame* last_frame = nullptr;
  std::byte* stack_end = nullptr;
  std::uint64_t step_limit = 0;  // The step count at which none is allowed any more.
  Store* store = nullptr;
  Host* host = nullptr;  // Null in a constant expression.
  const std::atomic<bool>* interrupt = nullptr;
  bool wants_notice = false;
  bool is_observing = false;
  EngineDependence engine_dependence;

  Exit exit = Exit::kPause;
  TrapCode trap = TrapCode::kNone;
  Function* callee = nullptr;
  std::int64_t credit = 0;
};

#define HANDLER_ARGUMENTS op, frame, context, memory, credit, accumulator, float_accumulator
#define CONTINUE_IN(handler) [[clang::musttail]] return handler(HANDLER_ARGUMENTS)
#define CONTINUE_AT(target) \
  op = (target);            \
  CONTINUE_IN(op->handler)
#define CONTINUE() CONTINUE_AT(op + 1)

inline const Op* give_up(Exit exit, const Op* op, Context& context, std::int64_t credit) {
  context.exit = exit;
  context.credit = credit;
  return op;
}

inline const Op* trap(TrapCode code, const Op* op, Context& context, std::int64_t credit) {
  context.trap = code;
  return give_up(Exit::kTrap, op, context, credit);
}

inline const Op* jump_target(const Op* op) {
  return reinterpret_cast<const Op*>(reinterpret_cast<const std::byte*>(op) + op->jump);
}

// Takes a jump that has made the credit negative, which only the exact form can go on with.
const Op* jump_without_credit(HANDLER_PARAMETERS);

#define TAKE_JUMP()                   \
  credit += op->credit_change;        \
  if (credit < 0) [[unlikely]] {      \
    CONTINUE_IN(jump_without_credit); \
  }                                   \
  CONTINUE_AT(jump_target(op))

inline Slot& slot_at(std::byte* frame, std::uint32_t offset) {
  return *reinterpret_cast<Slot*>(frame + offset);
}

template <typename T>
T from_bits(u64 bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

// Of a value of 32 or 64 bits, or a bool.
template <typename T>
u64 to_bits(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value;
  } else {
    return std::bit_cast<BitsOf<T>>(value);
  }
}

// Where an operation finds an operand. An f64 has its own accumulator.
enum class Source : std::uint8_t { kSlot, kAccumulator, kConstant };

template <typename T, Source kSource>
T read_operand(std::byte* frame, std::uint32_t slot, u64 constant, u64 accumulator,
               double float_accumulator) {
  if constexpr (kSource == Source::kSlot) {
    return from_bits<T>(slot_at(frame, slot).bits);
  } else if constexpr (kSource == Source::kConstant) {
    return from_bits<T>(constant);
  } else if constexpr (std::is_same_v<T, f64>) {
    return float_accumulator;
  } else {
    return from_bits<T>(accumulator);
  }
}

template <typename T>
void write_result(T value, Slot& slot, u64& accumulator, double& float_accumulator) {
  slot.bits = to_bits(value);
  if constexpr (std::is_same_v<T, f64>) {
    float_accumulator = value;
  } else {
    accumulator = to_bits(value);
  }
}

#define OPERAND(Type, source, field) \
  read_operand<Type, source>(frame, op->field, op->constant, accumulator, float_accumulator)
#define SET_RESULT(value) \
  write_result(value, slot_at(frame, op->result), accumulator, float_accumulator)

}  // namespace borescope::interp
