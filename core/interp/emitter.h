#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/interp/context.h"

namespace borescope::interp {

constexpr std::uint32_t kSlotSize = sizeof(Slot);

// Which accumulator holds a value, beside its slot.
enum class Accumulator : std::uint8_t { kInteger, kFloat, kNeither };

struct Operand {
  Source source = Source::kSlot;
  std::uint32_t slot = 0;
  std::uint64_t constant = 0;
};

// An integer comparison, to branch on or to compute.
struct Condition {
  wasm::Opcode opcode = wasm::Opcode::kI32Ne;
  Operand first;
  Operand second;
};

// Appends operations to a form, and tracks where the values of the operand stack really are. A
// value is named by the slot of its height. In the exact form, that is always where it is.
class Emitter {
 public:
  Emitter(Form& form, bool is_exact) : form_(form), is_exact_(is_exact) {}

  void set_position(std::uint32_t position) { position_ = position; }
  std::uint32_t size() const { return form_.ops.size(); }

  // The reference lasts until the next operation.
  Op& emit(Handler handler);
  // For one that can give up control. Its operands must not have been dropped yet.
  Op& emit_fallible(Handler handler);
  // The last operation leaves the new top of the stack in `slot`, or wherever it is told to.
  void produce(std::uint32_t slot, Accumulator accumulator);
  void compute(const Condition& condition, std::uint32_t slot);

  void push_constant(std::uint32_t slot, std::uint64_t bits);
  void push_local(std::uint32_t slot, std::uint32_t local, bool is_vector);
  // Pops into a local.
  void assign(std::uint32_t local, std::uint32_t slot, bool is_vector);
  // Copies without popping.
  void copy(std::uint32_t destination, std::uint32_t slot, bool is_vector);
  // Drops the values from `slot` upwards, or prepares for an operation to overwrite them.
  void drop_from(std::uint32_t slot);

  Operand operand(std::uint32_t slot, Accumulator accumulator) const;
  Operand variable_operand(std::uint32_t slot, Accumulator accumulator);  // Never a constant.
  std::uint32_t location(std::uint32_t slot) {
    return variable_operand(slot, Accumulator::kNeither).slot;
  }
  // That the value is not zero. Takes back the comparison that has just computed it, if one has.
  Condition pop_condition(std::uint32_t slot, wasm::Opcode not_equal);

  // Puts the values from `slot` upwards in their own slots.
  void settle_from(std::uint32_t slot);
  // Control can arrive here from elsewhere, so nothing is known about the accumulators.
  void join();

 private:
  const DeferredValue* find(std::uint32_t slot) const;
  void defer(const DeferredValue& value);
  void write(std::uint32_t destination, const DeferredValue& value);
  template <typename Predicate>
  void settle_if(Predicate predicate);
  void forget(std::uint32_t slot);
  bool has_just_produced(std::uint32_t slot) const;

  Form& form_;
  bool is_exact_;
  std::uint32_t position_ = 0;
  std::vector<DeferredValue> deferred_;                 // In order of slot.
  std::array<std::uint32_t, 2> held_ = {kNone, kNone};  // The slot that each accumulator repeats.
  std::optional<Accumulator> last_result_;  // Of the last operation, if it can be moved.
  std::optional<Condition> last_condition_;
};

}  // namespace borescope::interp
