#pragma once

#include <cstdint>
#include <vector>

#include "core/interp/emitter.h"
#include "core/wasm/function_validator.h"

namespace borescope::interp {

// Makes one form of one function, in a single pass beside the validator, which knows the types.
class Lowering {
 public:
  Lowering(const Function& function, Code& code, bool is_exact);
  void run();

  std::uint32_t needed_rethrow_slots() const { return has_rethrow_ ? deepest_catch_ : 0; }
  std::uint64_t frame_bytes() const;

 private:
  struct Block {
    wasm::Opcode opcode = wasm::Opcode::kBlock;  // As in wasm::ControlFrame.
    std::uint32_t label = 0;
    std::uint32_t else_label = kNone;
    std::uint32_t slot = 0;   // Where a branch to it leaves its values,
    std::uint32_t arity = 0;  // and how many.
    bool carries_vector = false;
    bool is_target = false;
    std::uint32_t own_try = kNone;
    std::uint32_t try_inside = kNone;  // The try block that guards its current part.
    std::uint32_t catch_depth = 0;     // How many catch parts are open, with its own.
  };
  struct Jump {
    std::uint32_t op = 0;
    std::uint32_t from_position = 0;  // That of the next step in the text.
  };

  // lowering.cpp
  std::uint32_t slot_of(std::uint32_t height) const;
  // The slot of the `depth`th value from the top, from 1, as the instruction found the stack.
  std::uint32_t below(std::uint32_t depth) const { return slot_of(height_ - depth); }
  void lower_instruction(const wasm::Instruction& instruction);
  void describe_step(const wasm::Instruction& instruction);
  void track_stack_types();
  void count_from_here(Op& op);
  void finish();

  // lowering_control.cpp
  bool lower_marker(const wasm::Instruction& instruction);
  bool lower_control(const wasm::Instruction& instruction);
  Block& block_at(std::uint32_t depth) { return blocks_[blocks_.size() - 1 - depth]; }
  std::uint32_t new_label();
  void bind(std::uint32_t label);
  void meet_other_form();
  void open_block(const wasm::Instruction& instruction);
  void add_catches(const wasm::Instruction& instruction, std::uint32_t try_block);
  void end_part();
  void begin_catch(const wasm::Instruction& instruction);
  void close_block();
  void close_function();
  void aim_last_op(std::uint32_t label);
  void emit_test(const Condition& condition);
  void skip_to_here(std::uint32_t op);
  bool needs_moves(const Block& target, std::uint32_t end) const;
  void branch(Block& target, std::uint32_t end);
  void branch_if(const Condition& condition, Block& target, std::uint32_t end);
  void branch_on_reference(const wasm::Instruction& instruction);
  void branch_by_table(const wasm::Instruction& instruction);
  void emit_return(std::uint32_t end);
  const wasm::DefinedType& callee_type(const wasm::Instruction& instruction) const;
  void emit_call(const wasm::Instruction& instruction);
  void emit_throw(const wasm::Instruction& instruction);

  // lowering_values.cpp
  void lower_value(const wasm::Instruction& instruction);
  void lower_by_signature(const wasm::Instruction& instruction);
  void lower_variable(const wasm::Instruction& instruction);
  void lower_select();
  void lower_zero_test(wasm::Opcode not_equal);
  void lower_binary(wasm::Opcode opcode);
  bool lower_access(const wasm::Instruction& instruction);
  void lower_vector(const wasm::Instruction& instruction);
  void write_vector(std::uint32_t slot, const wasm::Instruction& instruction);
  void lower_field(const wasm::Instruction& instruction);
  void emit_executor(Executor executor, const wasm::Instruction& instruction, std::uint32_t first);

  const Function& function_;
  Instance& instance_;
  const wasm::Module& module_;
  Code& code_;
  const bool is_exact_;
  Form& form_;
  Emitter emitter_;
  wasm::FunctionValidator validator_;

  std::uint32_t position_ = 0;  // Of the next step.
  std::uint32_t height_ = 0;    // Before the current instruction.
  std::uint32_t greatest_height_ = 0;
  bool is_reachable_ = true;
  std::uint32_t unreachable_blocks_ = 0;
  std::uint32_t deepest_catch_ = 0;
  bool has_rethrow_ = false;
  std::vector<Block> blocks_;
  std::vector<TryBlock> try_blocks_;
  std::vector<Jump> jumps_;
  std::vector<std::uint32_t> counting_ops_;   // Their `left` holds a position until the end.
  std::vector<std::uint32_t> stack_entries_;  // By height.
};

}  // namespace borescope::interp
