#include "core/wasm/typing_rules.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "core/wasm/module_limits.h"

namespace borescope::wasm {
namespace {

// A length that spans two memories or tables must fit both.
ValueType narrower(ValueType first, ValueType second) {
  return first == kI64 ? second : first;
}

}  // namespace

std::string to_string(std::span<const ValueType> types) {
  constexpr std::size_t kMostShown = 8;
  std::string text = types.size() > kMostShown ? "[..." : "[";
  for (const ValueType type : types.last(std::min(types.size(), kMostShown))) {
    if (text.size() > 1) text += ' ';
    text += to_string(type);
  }
  return text + "]";
}

void TypingRules::fail_with(Fault fault, const std::string& message) {
  if (!state_.reader_.ok()) return;
  state_.reader_.fail(fault, instruction_.offset,
                      fmt::format("{} {}", info(instruction_.opcode).text, message));
}

void TypingRules::push(ValueType type) {
  if (state_.height_ >= kMaxStackHeight) {
    return fail_with(Fault::kOverLimit,
                     fmt::format("expected at most {} values on the stack", kMaxStackHeight));
  }
  state_.reserve_stack(state_.height_ + 1);
  state_.values()[state_.height_++] = type;
}

void TypingRules::push(std::span<const ValueType> types) {
  for (const ValueType type : types) push(type);
}

void TypingRules::drop_to(std::uint32_t height) {
  state_.height_ = height;
  state_.untouched_height_ = std::min(state_.untouched_height_, height);
}

ValueType TypingRules::pop_any(const char* expected) {
  if (available() == 0) {
    if (!state_.controls_.back().unreachable) fail("expected {}, found an empty stack", expected);
    return kBottom;
  }
  drop_to(state_.height_ - 1);
  return state_.values()[state_.height_];
}

ValueType TypingRules::pop(ValueType expected) {
  if (available() == 0 && !state_.controls_.back().unreachable) {
    return pop_any(to_string(expected).c_str());
  }
  const ValueType found = pop_any();
  require_subtype(found, expected);
  return found;
}

void TypingRules::check_stack_top(std::span<const ValueType> expected) {
  const std::size_t count = std::min<std::size_t>(expected.size(), available());
  const auto found = state_.stack().last(count);
  const auto matches = [&](ValueType sub, ValueType super) {
    return module_.is_subtype(sub, super);
  };
  if ((count < expected.size() && !state_.controls_.back().unreachable) ||
      !std::ranges::equal(found, expected.last(count), matches)) {
    fail("expected {}, found {}", to_string(expected), to_string(found));
  }
}

void TypingRules::pop(std::span<const ValueType> expected) {
  if (expected.empty()) return;
  check_stack_top(expected);
  drop_to(state_.height_ - std::min<std::size_t>(expected.size(), available()));
}

ValueType TypingRules::pop_reference() {
  const ValueType found = pop_any("a reference");
  if (found.is_reference()) return found;
  if (found != kBottom) fail("expected a reference, found {}", to_string(found));
  return ValueType::reference(HeapKind::kBottom, false);
}

void TypingRules::require_subtype(ValueType sub, ValueType super) {
  if (!module_.is_subtype(sub, super)) {
    fail("expected {}, found {}", to_string(super), to_string(sub));
  }
}

bool TypingRules::in_range(std::uint32_t index, std::size_t count, const char* what) {
  if (index >= count) fail("expected {} below {}, found {}", what, count, index);
  return index < count;
}

const DefinedType* TypingRules::find_type(std::uint32_t index, TypeForm form) {
  constexpr std::array kForms = {"a function", "a struct", "an array"};
  const DefinedType* type = find(module_.types, index, "a type index");
  if (type == nullptr || type->form == form) return type;
  fail("expected {} type, but type {} is {}", kForms.at(static_cast<std::size_t>(form)), index,
       kForms.at(static_cast<std::size_t>(type->form)));
  return nullptr;
}

ValueType TypingRules::memory_address(std::uint32_t memory) {
  const Memory* found = find(module_.memories, memory, "a memory index");
  return found != nullptr ? found->limits.address_type() : kI32;
}

void TypingRules::check_data_index(std::uint32_t index) {
  if (!module_.data_count) return fail_with(Fault::kMalformed, "expected a data count section");
  in_range(index, *module_.data_count, "a data index");
}

void TypingRules::check_constant() {
  if (!is_constant(instruction_.opcode)) {
    fail("is not allowed where a constant instruction is expected");
  }
}

void TypingRules::check_access(const OpcodeInfo& entry, ValueType address) {
  const int natural = std::countr_zero(entry.width);
  const int alignment = instruction_.alignment_log2;
  if (alignment > natural || (entry.is_atomic() && alignment != natural)) {
    fail("expected an alignment of {}{}, found {}", entry.is_atomic() ? "" : "at most ",
         entry.width, std::uint64_t{1} << alignment);
  }
  if (address == kI32 && instruction_.address_offset > UINT32_MAX) {
    fail("expected an offset of 32 bits, found {}", instruction_.address_offset);
  }
}

void TypingRules::check_lanes(const OpcodeInfo& entry) {
  if (entry.immediates == Immediates::kShuffle) {
    in_range(std::ranges::max(instruction_.vector), 32, "a lane");
  } else {
    in_range(instruction_.lane, 16 / entry.width, "a lane");
  }
}

void TypingRules::apply_signature(const OpcodeInfo& entry) {
  ValueType address = kI32;
  switch (entry.immediates) {
    case Immediates::kLaneAccess:
      check_lanes(entry);
      [[fallthrough]];
    case Immediates::kAccess:
      address = memory_address(instruction_.memory);
      check_access(entry, address);
      break;
    case Immediates::kLane:
    case Immediates::kShuffle:
      check_lanes(entry);
      break;
    case Immediates::kDataAndMemory:
      check_data_index(instruction_.index);
      [[fallthrough]];
    case Immediates::kMemory:
      address = memory_address(instruction_.memory);
      break;
    case Immediates::kData:
      check_data_index(instruction_.index);
      break;
    case Immediates::kElement:
      find(module_.elements, instruction_.index, "an element index");
      break;
    default:
      break;
  }
  std::array<ValueType, 3> operands;
  for (int at = 0; at < entry.pop_count; ++at) operands[at] = operand_type(entry.pops[at], address);
  pop(std::span(operands).first(entry.pop_count));
  if (entry.push_count != 0) push(operand_type(entry.push, address));
}

void TypingRules::apply_select() {
  if (instruction_.opcode == Opcode::kSelectTyped) {
    if (instruction_.index != 1) return fail("expected one type, found {}", instruction_.index);
    pop({instruction_.type, instruction_.type, kI32});
    return push(instruction_.type);
  }
  pop(kI32);
  const ValueType second = pop_any();
  const ValueType first = pop_any();
  if (first.is_reference() || second.is_reference()) {
    fail("without a type expected numbers or vectors, found a reference");
  } else if (first != second && first != kBottom && second != kBottom) {
    fail("expected two values of one type, found {} and {}", to_string(first), to_string(second));
  }
  push(first == kBottom ? second : first);
}

void TypingRules::apply_local() {
  const std::uint32_t index = instruction_.index;
  const ValueType* type = find(state_.locals_, index, "a local index");
  if (type == nullptr) return;
  const bool is_unset = !state_.is_unset_.empty() && state_.is_unset_[index];
  if (instruction_.opcode != Opcode::kLocalGet) {
    pop(*type);
    if (is_unset) {
      state_.is_unset_[index] = false;
      state_.initialized_locals_.push_back(index);
    }
  } else if (is_unset) {
    fail("expected local {} to be set first, because {} has no default", index, to_string(*type));
  }
  if (instruction_.opcode != Opcode::kLocalSet) push(*type);
}

void TypingRules::apply_global() {
  const Global* global = find(module_.globals, instruction_.index, "a global index");
  if (global == nullptr) return;
  if (instruction_.opcode == Opcode::kGlobalSet) {
    if (!global->is_mutable) fail("expected a mutable global, but {} is not", instruction_.index);
    pop(global->type);
    return;
  }
  if (state_.is_constant_ && global->is_mutable) {
    fail("in a constant expected an immutable global, but {} is mutable", instruction_.index);
  }
  push(global->type);
}

void TypingRules::apply_table() {
  const bool is_init = instruction_.opcode == Opcode::kTableInit;
  const std::uint32_t index = is_init ? instruction_.second_index : instruction_.index;
  const Table* table = find(module_.tables, index, "a table index");
  if (table == nullptr) return;
  const ValueType address = table->limits.address_type();
  switch (instruction_.opcode) {
    case Opcode::kTableGet:
      pop(address);
      return push(table->type);
    case Opcode::kTableSet:
      return pop({address, table->type});
    case Opcode::kTableGrow:
      pop({table->type, address});
      return push(address);
    case Opcode::kTableSize:
      return push(address);
    case Opcode::kTableFill:
      return pop({address, table->type, address});
    case Opcode::kTableInit:
      if (const auto* segment = find(module_.elements, instruction_.index, "an element index")) {
        require_subtype(segment->type, table->type);
      }
      return pop({address, kI32, kI32});
    default:
      if (const Table* source = find(module_.tables, instruction_.second_index, "a table index")) {
        require_subtype(source->type, table->type);
        const ValueType source_address = source->limits.address_type();
        pop({address, source_address, narrower(address, source_address)});
      }
  }
}

void TypingRules::apply() {
  if (state_.is_constant_) check_constant();
  const OpcodeInfo& entry = info(instruction_.opcode);
  if (entry.has_signature) return apply_signature(entry);
  switch (entry.immediates) {
    case Immediates::kLocal:
      return apply_local();
    case Immediates::kGlobal:
      return apply_global();
    case Immediates::kTable:
    case Immediates::kTwoTables:
    case Immediates::kElementAndTable:
      return apply_table();
    case Immediates::kTwoMemories: {
      const ValueType destination = memory_address(instruction_.memory);
      const ValueType source = memory_address(instruction_.second_index);
      return pop({destination, source, narrower(destination, source)});
    }
    default:
      return instruction_.opcode < Opcode::kRefNull ? apply_control() : apply_reference();
  }
}

}  // namespace borescope::wasm
