// Lowers blocks, branches, calls and exceptions. At a label, every value is in its own slot.

#include <map>

#include "core/interp/handlers.h"
#include "core/interp/lowering.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

Condition negated(Condition condition) {
  condition.opcode = opposite(condition.opcode);
  return condition;
}

}  // namespace

// True for all that is not a reachable step.
bool Lowering::lower_marker(const wasm::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kIf:
      if (is_reachable_) return false;
      [[fallthrough]];
    case Opcode::kBlock:
    case Opcode::kLoop:
    case Opcode::kTry:
    case Opcode::kTryTable:
      if (is_reachable_) {
        open_block(instruction);
      } else {
        ++unreachable_blocks_;
      }
      return true;
    case Opcode::kElse:
      if (unreachable_blocks_ != 0) return true;
      end_part();
      bind(std::exchange(blocks_.back().else_label, kNone));
      return true;
    case Opcode::kCatch:
    case Opcode::kCatchAll:
      if (unreachable_blocks_ == 0) begin_catch(instruction);
      return true;
    case Opcode::kDelegate:
    case Opcode::kEnd:
      if (unreachable_blocks_ != 0) {
        --unreachable_blocks_;
        return true;
      }
      if (instruction.opcode == Opcode::kDelegate) {
        try_blocks_[blocks_.back().own_try].outer = block_at(instruction.index + 1).try_inside;
      }
      blocks_.size() == 1 ? close_function() : close_block();
      return true;
    default:
      return !is_reachable_;
  }
}

bool Lowering::lower_control(const wasm::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kIf: {
      const Condition condition = emitter_.pop_condition(below(1), Opcode::kI32Ne);
      open_block(instruction);
      blocks_.back().else_label = new_label();
      emit_test(negated(condition));
      aim_last_op(blocks_.back().else_label);
      return true;
    }
    case Opcode::kBrIf:
      branch_if(emitter_.pop_condition(below(1), Opcode::kI32Ne), block_at(instruction.index),
                below(1));
      return true;
    case Opcode::kBrOnNull:
    case Opcode::kBrOnNonNull:
    case Opcode::kBrOnCast:
    case Opcode::kBrOnCastFail:
      branch_on_reference(instruction);
      return true;
    case Opcode::kCall:
    case Opcode::kCallIndirect:
    case Opcode::kCallRef:
      emit_call(instruction);
      meet_other_form();
      return true;
    case Opcode::kReturnCall:
    case Opcode::kReturnCallIndirect:
    case Opcode::kReturnCallRef:
      emit_call(instruction);
      break;
    case Opcode::kUnreachable:
      emitter_.emit_fallible(handlers::unreachable);
      break;
    case Opcode::kBr:
      branch(block_at(instruction.index), below(0));
      break;
    case Opcode::kBrTable:
      branch_by_table(instruction);
      break;
    case Opcode::kReturn:
      emit_return(below(0));
      break;
    case Opcode::kThrow:
    case Opcode::kThrowRef:
    case Opcode::kRethrow:
      emit_throw(instruction);
      break;
    default:
      return false;
  }
  is_reachable_ = false;
  emitter_.drop_from(slot_of(0));
  return true;
}

std::uint32_t Lowering::new_label() {
  form_.labels.emplace_back();
  return form_.labels.size() - 1;
}

void Lowering::bind(std::uint32_t label) {
  emitter_.join();
  form_.labels[label] = {emitter_.size(), position_};
  is_reachable_ = true;
}

void Lowering::meet_other_form() {
  emitter_.join();
  const std::size_t index = form_.meeting_points.size();
  form_.meeting_points.push_back(emitter_.size());
  if (is_exact_) {
    emitter_.emit(handlers::try_fast_form).fast_twin =
        &code_.fast.ops[code_.fast.meeting_points[index]];
  }
}

void Lowering::open_block(const wasm::Instruction& instruction) {
  emitter_.settle_from(0);
  const wasm::ControlFrame& frame = validator_.controls().back();
  Block block{.opcode = instruction.opcode,
              .label = new_label(),
              .slot = slot_of(frame.height),
              .arity = static_cast<std::uint32_t>(frame.label_types().size()),
              .carries_vector = std::ranges::contains(frame.label_types(), wasm::kV128),
              .try_inside = blocks_.back().try_inside,
              .catch_depth = blocks_.back().catch_depth};
  if (instruction.opcode == Opcode::kLoop) {
    bind(block.label);
    meet_other_form();
  } else if (instruction.opcode == Opcode::kTry || instruction.opcode == Opcode::kTryTable) {
    try_blocks_.push_back({.outer = block.try_inside});
    block.try_inside = block.own_try = try_blocks_.size() - 1;
    if (instruction.opcode == Opcode::kTryTable) add_catches(instruction, block.own_try);
  }
  blocks_.push_back(block);
}

void Lowering::add_catches(const wasm::Instruction& instruction, std::uint32_t try_block) {
  for (const wasm::CatchClause& clause : instruction.catches) {
    Block& target = block_at(clause.label);
    target.is_target = true;
    try_blocks_[try_block].catches.push_back(
        {.tag = clause.has_tag() ? instance_.tags[clause.tag] : nullptr,
         .pushes_reference = clause.has_reference(),
         .values_slot = target.slot,
         .label = target.label});
  }
}

// Before an else or a catch.
void Lowering::end_part() {
  if (!is_reachable_) return;
  emitter_.settle_from(0);
  branch(blocks_.back(), below(0));
}

void Lowering::begin_catch(const wasm::Instruction& instruction) {
  end_part();
  Block& block = blocks_.back();
  block.try_inside = block_at(1).try_inside;
  block.catch_depth = block_at(1).catch_depth + 1;
  deepest_catch_ = std::max(deepest_catch_, block.catch_depth);
  Catch clause{.values_slot = block.slot, .label = new_label()};
  if (instruction.opcode == Opcode::kCatch) clause.tag = instance_.tags[instruction.index];
  if (code_.rethrow_slot_count != 0) {
    clause.rethrow_slot = (code_.locals.size() + block.catch_depth - 1) * kSlotSize;
  }
  try_blocks_[block.own_try].catches.push_back(clause);
  bind(clause.label);
}

void Lowering::close_block() {
  const Block block = blocks_.back();
  blocks_.pop_back();
  if (block.opcode == Opcode::kLoop || (!block.is_target && block.else_label == kNone)) return;
  emitter_.settle_from(0);
  if (block.else_label != kNone) bind(block.else_label);
  bind(block.label);
}

void Lowering::close_function() {
  const Block& body = blocks_.front();
  if (body.is_target) {
    emitter_.settle_from(0);
    bind(body.label);
  }
  if (!is_reachable_) return;
  if (is_exact_) emitter_.emit(handlers::leave);
  emit_return(slot_of(body.arity));
}

void Lowering::aim_last_op(std::uint32_t label) {
  form_.sites.back().label = label;
  jumps_.push_back({emitter_.size() - 1, position_});
}

void Lowering::emit_test(const Condition& condition) {
  Op& op = emitter_.emit(
      comparing_jump_handler(condition.opcode, condition.first.source, condition.second.source));
  op.first = condition.first.slot;
  op.second = condition.second.slot;
  op.constant = condition.second.constant;
}

// For a jump within one instruction, which passes over no step.
void Lowering::skip_to_here(std::uint32_t op) {
  form_.ops[op].jump = static_cast<i32>((emitter_.size() - op) * sizeof(Op));
}

bool Lowering::needs_moves(const Block& target, std::uint32_t end) const {
  return target.arity != 0 && end - target.arity * kSlotSize != target.slot;
}

// The values that it carries end at the slot `end`.
void Lowering::branch(Block& target, std::uint32_t end) {
  if (&target == &blocks_.front()) return emit_return(end);
  const std::uint32_t first = end - target.arity * kSlotSize;
  if (target.arity == 1) {
    emitter_.copy(target.slot, first, target.carries_vector);
  } else {
    emitter_.settle_from(first);
    if (needs_moves(target, end)) {
      Op& op = emitter_.emit(handlers::copy_slots);
      op.result = target.slot;
      op.first = first;
      op.second = end;
    }
  }
  target.is_target = true;
  emitter_.emit(handlers::jump);
  aim_last_op(target.label);
}

void Lowering::branch_if(const Condition& condition, Block& target, std::uint32_t end) {
  emitter_.settle_from(end - target.arity * kSlotSize);
  if (!needs_moves(target, end)) {
    target.is_target = true;
    emit_test(condition);
    return aim_last_op(target.label);
  }
  const std::uint32_t test = emitter_.size();
  emit_test(negated(condition));
  branch(target, end);
  skip_to_here(test);
}

void Lowering::branch_on_reference(const wasm::Instruction& instruction) {
  Block& target = block_at(instruction.index);
  emitter_.settle_from(below(1));
  const Condition is_non_null{Opcode::kI64Ne, {.slot = below(1)}, {Source::kConstant}};
  if (instruction.opcode == Opcode::kBrOnNull) {
    branch_if(negated(is_non_null), target, below(1));
  } else if (instruction.opcode == Opcode::kBrOnNonNull) {
    branch_if(is_non_null, target, below(0));
    emitter_.drop_from(below(1));
  } else {
    emit_executor(execute_gc, instruction, below(1));
    branch_if({Opcode::kI32Ne, {.slot = below(0)}, {Source::kConstant}}, target, below(0));
  }
}

void Lowering::branch_by_table(const wasm::Instruction& instruction) {
  const std::uint32_t end = below(1);
  const std::uint32_t index = emitter_.location(end);
  emitter_.drop_from(end);
  emitter_.settle_from(end - block_at(instruction.index).arity * kSlotSize);
  Op& op = emitter_.emit(handlers::jump_by_table);
  op.first = index;
  op.count = instruction.labels.size();

  std::map<std::uint32_t, std::vector<std::uint32_t>> detours;  // The entries, by depth.
  const auto add_entry = [&](std::uint32_t depth) {
    Block& target = block_at(depth);
    emitter_.emit(handlers::jump);
    if (needs_moves(target, end)) return detours[depth].push_back(emitter_.size() - 1);
    target.is_target = true;
    aim_last_op(target.label);
  };
  std::ranges::for_each(instruction.labels, add_entry);
  add_entry(instruction.index);
  for (const auto& [depth, entries] : detours) {
    for (const std::uint32_t entry : entries) skip_to_here(entry);
    branch(block_at(depth), end);
  }
}

void Lowering::emit_return(std::uint32_t end) {
  const Block& body = blocks_.front();
  const std::uint32_t first = end - body.arity * kSlotSize;
  if (body.arity == 1 && !body.carries_vector) {
    const std::uint32_t value = emitter_.location(first);
    Op& op = emitter_.emit(handlers::return_value);
    op.first = value;
    return count_from_here(op);
  }
  if (body.arity != 0) {
    emitter_.settle_from(first);
    Op& op = emitter_.emit(handlers::copy_slots);
    op.first = first;
    op.second = end;
  }
  count_from_here(emitter_.emit(handlers::return_from_call));
}

const wasm::DefinedType& Lowering::callee_type(const wasm::Instruction& instruction) const {
  return info(instruction.opcode).immediates == wasm::Immediates::kFunction
             ? module_.function_type(instruction.index)
             : module_.types[instruction.index];
}

void Lowering::emit_call(const wasm::Instruction& instruction) {
  const wasm::Immediates immediates = info(instruction.opcode).immediates;
  emitter_.settle_from(0);
  Op& op = emitter_.emit(handlers::call(instruction.opcode));
  op.second = below(immediates == wasm::Immediates::kFunction ? 0 : 1);
  op.first = op.second - callee_type(instruction).params.size() * kSlotSize;
  if (immediates == wasm::Immediates::kFunction) {
    op.function = instance_.functions[instruction.index];
  } else if (immediates == wasm::Immediates::kTypeAndTable) {
    op.type_id = instance_.type_ids[instruction.index];
    op.table = instance_.tables[instruction.second_index];
  }
  count_from_here(op);
}

// `first` is the slot of the tag's first value, or else that of the exception.
void Lowering::emit_throw(const wasm::Instruction& instruction) {
  Op& op = emitter_.emit_fallible(handlers::throw_exception);
  if (instruction.opcode == Opcode::kThrow) {
    op.tag = instance_.tags[instruction.index];
    op.first = below(module_.tag_type(instruction.index).params.size());
  } else if (instruction.opcode == Opcode::kThrowRef) {
    op.first = below(1);
  } else {
    has_rethrow_ = true;
    op.first = (code_.locals.size() + block_at(instruction.index).catch_depth - 1) * kSlotSize;
  }
}

}  // namespace borescope::interp
