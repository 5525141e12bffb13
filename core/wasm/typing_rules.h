#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <span>
#include <string>

#include "core/wasm/function_validator.h"

namespace borescope::wasm {

// Applies the typing rule of one instruction to a FunctionValidator. After a failure a rule may
// run on, so each look-up then gives null and each pop gives kBottom.
class TypingRules {
 public:
  explicit TypingRules(FunctionValidator& state)
      : state_(state), module_(state.module_), instruction_(state.instruction_) {}

  void apply();

 private:
  // typing_rules.cpp: the stack, look-ups, and variables, tables and memories.
  template <typename... Arguments>
  void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    fail_with(Fault::kInvalid, fmt::vformat(message.get(), fmt::make_format_args(arguments...)));
  }
  void fail_with(Fault fault, const std::string& message);
  void push(ValueType type);
  void push(std::span<const ValueType> types);
  ValueType pop_any(const char* expected = "a value");
  ValueType pop(ValueType expected);
  void pop(std::span<const ValueType> expected);
  void pop(std::initializer_list<ValueType> expected) { pop(std::span(expected)); }
  ValueType pop_reference();
  void check_stack_top(std::span<const ValueType> expected);
  void drop_to(std::uint32_t height);
  std::uint32_t available() const { return state_.height_ - state_.controls_.back().height; }
  void require_subtype(ValueType sub, ValueType super);

  bool in_range(std::uint32_t index, std::size_t count, const char* what);
  template <typename T>
  const T* find(const std::vector<T>& items, std::uint32_t index, const char* what) {
    return in_range(index, items.size(), what) ? &items[index] : nullptr;
  }
  const DefinedType* find_type(std::uint32_t index, TypeForm form);
  ValueType memory_address(std::uint32_t memory);
  void check_data_index(std::uint32_t index);

  void check_constant();
  void check_access(const OpcodeInfo& entry, ValueType address);
  void check_lanes(const OpcodeInfo& entry);
  void apply_signature(const OpcodeInfo& entry);
  void apply_select();
  void apply_local();
  void apply_global();
  void apply_table();

  // typing_control.cpp
  void apply_control();
  const ControlFrame* find_label(std::uint32_t depth);
  const DefinedType* find_tag(std::uint32_t index);
  void open_block();
  void close_part();
  void begin_part(std::span<const ValueType> stack);
  void close_block();
  void apply_catch();
  void check_catch_clause(const CatchClause& clause);
  void apply_branch_table();
  const DefinedType* pop_callee();
  void apply_call(bool is_tail);
  void mark_unreachable();

  // typing_references.cpp
  void apply_reference();
  void apply_branch_on_reference();
  void apply_struct();
  void apply_array();
  void check_array_source(const FieldType& element);
  void check_field_read(const FieldType& field, bool extends);
  void check_field_write(const FieldType& field);
  void check_defaults(const DefinedType& type);
  void convert(HeapKind from, HeapKind to);

  FunctionValidator& state_;
  const Module& module_;
  const Instruction& instruction_;
};

// Such as "[i32 f64]", cut short when it is long.
std::string to_string(std::span<const ValueType> types);

constexpr ValueType operand_type(Operand operand, ValueType address) {
  switch (operand) {
    case Operand::kI32:
      return kI32;
    case Operand::kI64:
      return kI64;
    case Operand::kF32:
      return kF32;
    case Operand::kF64:
      return kF64;
    case Operand::kV128:
      return kV128;
    default:
      return address;
  }
}

}  // namespace borescope::wasm
