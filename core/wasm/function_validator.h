#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/wasm/instruction.h"
#include "core/wasm/module.h"

namespace borescope::wasm {

// An open block. The outermost is the function, as a kBlock without parameters.
struct ControlFrame {
  // kBlock, kLoop, kIf, kTry or kTryTable; kElse, kCatch or kCatchAll once that part has begun.
  Opcode opcode = Opcode::kBlock;
  bool unreachable = false;  // Since a branch, return, throw or trap directly in this part.
  std::uint32_t offset = 0;  // Of the instruction that opened it.
  std::uint32_t height = 0;  // Of the operand stack, below its parameters.
  std::uint32_t initialized_locals = 0;
  const DefinedType* signature = nullptr;  // Null for a block with at most one result.
  ValueType single_result;                 // kBottom for none.
  bool is_function = false;

  // The spans may point into this frame.
  std::span<const ValueType> params() const {
    if (signature == nullptr || is_function) return {};
    return signature->params;
  }
  std::span<const ValueType> results() const {
    if (signature != nullptr) return signature->results;
    return {&single_result, single_result == kBottom ? 0U : 1U};
  }
  // What a branch to it carries.
  std::span<const ValueType> label_types() const {
    return opcode == Opcode::kLoop ? params() : results();
  }
};

// Type-checks a function one instruction at a time:
//
//   FunctionValidator validator(module);
//   validator.start(function);
//   while (const Instruction* instruction = validator.read()) {
//     ...  // stack() and controls() are as the instruction finds them,
//     validator.apply();
//     ...  // and now as it leaves them.
//   }
//
// One validator can be started again and again, which saves its allocations.
class FunctionValidator {
 public:
  explicit FunctionValidator(const Module& module);

  void start(std::uint32_t function);
  // Starts on a constant expression at the start of `range`, which may go on past its end.
  void start_constant(ByteRange range, ValueType expected);

  // Null after the last `end`, or after an error.
  const Instruction* read();
  void apply();
  // Checks all that remains, faster than read() and apply() would. Returns false on an error.
  bool finish();

  const std::optional<ModuleError>& error() const { return reader_.error(); }
  // Of the next instruction to read.
  std::uint32_t offset() const { return reader_.offset(); }
  // Parameters first.
  std::span<const ValueType> locals() const { return locals_; }
  // Bottom first.
  std::span<const ValueType> stack() const { return {stack_.data() + kStackPadding, height_}; }
  // Outermost first.
  std::span<const ControlFrame> controls() const { return controls_; }
  const ControlFrame& label(std::uint32_t depth) const {
    return controls_[controls_.size() - 1 - depth];
  }
  // How many values of the stack the last apply() left alone. It popped those above, and pushed
  // those that are now above. A branch that is always taken pops all of its block's values.
  std::uint32_t untouched_height() const { return untouched_height_; }

 private:
  friend class TypingRules;

  // The fast path reads the top two values before it knows that there are any.
  static constexpr std::uint32_t kStackPadding = 2;

  ValueType* values() { return stack_.data() + kStackPadding; }
  void reserve_stack(std::size_t height) {
    if (stack_.size() < kStackPadding + height) stack_.resize(kStackPadding + 2 * height);
  }
  void reset(ByteRange range);
  void skim();

  const Module& module_;
  ByteReader reader_;
  Instruction instruction_;
  bool is_constant_ = false;
  std::vector<ValueType> locals_;
  std::uint32_t defaulted_local_count_ = 0;  // How many precede the first without a default value.
  std::vector<ValueType> stack_ = std::vector<ValueType>(kStackPadding);
  std::uint32_t height_ = 0;
  std::uint32_t untouched_height_ = 0;
  std::vector<ControlFrame> controls_;
  // Only for a function that has locals without a default value.
  std::vector<bool> is_unset_;
  std::vector<std::uint32_t> initialized_locals_;
};

}  // namespace borescope::wasm
