// The typing rules of blocks, branches, calls and exceptions.

#include <algorithm>

#include "core/wasm/typing_rules.h"

namespace borescope::wasm {
namespace {

bool all_subtypes(const Module& module, std::span<const ValueType> subs,
                  std::span<const ValueType> supers) {
  return std::ranges::equal(
      subs, supers, [&](ValueType sub, ValueType super) { return module.is_subtype(sub, super); });
}

}  // namespace

const ControlFrame* TypingRules::find_label(std::uint32_t depth) {
  return in_range(depth, state_.controls_.size(), "a label") ? &state_.label(depth) : nullptr;
}

const DefinedType* TypingRules::find_tag(std::uint32_t index) {
  return find(module_.tags, index, "a tag index") != nullptr ? &module_.tag_type(index) : nullptr;
}

void TypingRules::mark_unreachable() {
  drop_to(state_.controls_.back().height);
  state_.controls_.back().unreachable = true;
}

void TypingRules::open_block() {
  ControlFrame frame{.opcode = instruction_.opcode, .offset = instruction_.offset};
  frame.single_result = instruction_.block.result.value_or(kBottom);
  if (instruction_.block.type_index) {
    frame.signature = find_type(*instruction_.block.type_index, TypeForm::kFunction);
  }
  if (instruction_.opcode == Opcode::kIf) pop(kI32);
  pop(frame.params());
  frame.height = state_.height_;
  frame.initialized_locals = static_cast<std::uint32_t>(state_.initialized_locals_.size());
  state_.controls_.push_back(frame);
  push(frame.params());
}

// Checks what the innermost block leaves, and returns to the state in which it began.
void TypingRules::close_part() {
  const ControlFrame& frame = state_.controls_.back();
  if (available() > frame.results().size()) {
    fail("expected {}, found {}", to_string(frame.results()),
         to_string(state_.stack().last(available())));
  }
  pop(frame.results());
  while (state_.initialized_locals_.size() > frame.initialized_locals) {
    state_.is_unset_[state_.initialized_locals_.back()] = true;
    state_.initialized_locals_.pop_back();
  }
}

void TypingRules::begin_part(std::span<const ValueType> stack) {
  close_part();
  state_.controls_.back().opcode = instruction_.opcode;
  state_.controls_.back().unreachable = false;
  push(stack);
}

void TypingRules::close_block() {
  close_part();
  const ControlFrame frame = state_.controls_.back();
  if (frame.opcode == Opcode::kIf && !all_subtypes(module_, frame.params(), frame.results())) {
    fail("expected an else that leaves {}", to_string(frame.results()));
  }
  state_.controls_.pop_back();
  push(frame.results());
}

void TypingRules::apply_catch() {
  const Opcode part = state_.controls_.back().opcode;
  if (part != Opcode::kTry && part != Opcode::kCatch) {
    return fail_with(Fault::kMalformed, "expected to follow try or catch");
  }
  if (instruction_.opcode == Opcode::kCatchAll) return begin_part({});
  if (const DefinedType* tag = find_tag(instruction_.index)) begin_part(tag->params);
}

void TypingRules::check_catch_clause(const CatchClause& clause) {
  std::vector<ValueType> carried;
  if (clause.has_tag()) {
    if (const DefinedType* tag = find_tag(clause.tag)) carried = tag->params;
  }
  if (clause.has_reference()) carried.push_back(kExnRef.with_nullable(false));
  const ControlFrame* target = find_label(clause.label);
  if (target != nullptr && !all_subtypes(module_, carried, target->label_types())) {
    fail("expected a clause that gives label {} its {}, found {}", clause.label,
         to_string(target->label_types()), to_string(carried));
  }
}

void TypingRules::apply_branch_table() {
  pop(kI32);
  const ControlFrame* fallback = find_label(instruction_.index);
  if (fallback == nullptr) return;
  const std::size_t arity = fallback->label_types().size();
  for (const std::uint32_t depth : instruction_.labels) {
    const ControlFrame* target = find_label(depth);
    if (target == nullptr || !state_.reader_.ok()) return;
    if (target->label_types().size() != arity) {
      return fail("expected labels that all take {} values, but label {} takes {}", arity, depth,
                  target->label_types().size());
    }
    if (arity != 0 && target != fallback) check_stack_top(target->label_types());
  }
  pop(fallback->label_types());
  mark_unreachable();
}

const DefinedType* TypingRules::pop_callee() {
  const std::uint32_t index = instruction_.index;
  const Immediates immediates = info(instruction_.opcode).immediates;
  if (immediates == Immediates::kFunction) {
    const Function* callee = find(module_.functions, index, "a function index");
    return callee != nullptr ? &module_.types[callee->type_index] : nullptr;
  }
  const DefinedType* type = find_type(index, TypeForm::kFunction);
  if (type == nullptr) return nullptr;
  if (immediates == Immediates::kType) {
    pop(ValueType::defined(index, true));
  } else if (const Table* table =
                 find(module_.tables, instruction_.second_index, "a table index")) {
    if (!module_.is_subtype(table->type, kFuncRef)) {
      fail("expected a table of functions, found one of {}", to_string(table->type));
    }
    pop(table->limits.address_type());
  }
  return type;
}

void TypingRules::apply_call(bool is_tail) {
  const DefinedType* callee = pop_callee();
  if (callee == nullptr) return;
  pop(callee->params);
  if (!is_tail) return push(callee->results);
  const auto results = state_.controls_.front().results();
  if (!all_subtypes(module_, callee->results, results)) {
    fail("expected a callee that returns {}, found {}", to_string(results),
         to_string(callee->results));
  }
  mark_unreachable();
}

void TypingRules::apply_control() {
  switch (instruction_.opcode) {
    case Opcode::kTryTable:
      for (const CatchClause& clause : instruction_.catches) check_catch_clause(clause);
      [[fallthrough]];
    case Opcode::kBlock:
    case Opcode::kLoop:
    case Opcode::kIf:
    case Opcode::kTry:
      return open_block();
    case Opcode::kElse:
      if (state_.controls_.back().opcode != Opcode::kIf) {
        return fail_with(Fault::kMalformed, "expected to follow if");
      }
      return begin_part(state_.controls_.back().params());
    case Opcode::kCatch:
    case Opcode::kCatchAll:
      return apply_catch();
    case Opcode::kDelegate:
      if (state_.controls_.back().opcode != Opcode::kTry) {
        return fail_with(Fault::kMalformed, "expected to follow try");
      }
      in_range(instruction_.index, state_.controls_.size() - 1, "a label");
      [[fallthrough]];
    case Opcode::kEnd:
      return close_block();
    case Opcode::kThrow:
      if (const DefinedType* tag = find_tag(instruction_.index)) pop(tag->params);
      return mark_unreachable();
    case Opcode::kRethrow:
      if (const ControlFrame* target = find_label(instruction_.index);
          target && target->opcode != Opcode::kCatch && target->opcode != Opcode::kCatchAll) {
        fail("expected the label of a catch, found that of {}", info(target->opcode).text);
      }
      return mark_unreachable();
    case Opcode::kThrowRef:
      pop(kExnRef);
      return mark_unreachable();
    case Opcode::kBr:
      if (const ControlFrame* target = find_label(instruction_.index)) pop(target->label_types());
      return mark_unreachable();
    case Opcode::kBrIf:
      pop(kI32);
      if (const ControlFrame* target = find_label(instruction_.index)) {
        pop(target->label_types());
        push(target->label_types());
      }
      return;
    case Opcode::kBrTable:
      return apply_branch_table();
    case Opcode::kReturn:
      pop(state_.controls_.front().results());
      return mark_unreachable();
    case Opcode::kCall:
    case Opcode::kCallIndirect:
    case Opcode::kCallRef:
      return apply_call(false);
    case Opcode::kReturnCall:
    case Opcode::kReturnCallIndirect:
    case Opcode::kReturnCallRef:
      return apply_call(true);
    case Opcode::kDrop:
      pop_any();
      return;
    case Opcode::kSelect:
    case Opcode::kSelectTyped:
      return apply_select();
    default:  // unreachable
      return mark_unreachable();
  }
}

}  // namespace borescope::wasm
