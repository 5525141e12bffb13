#pragma once

#include <span>

#include "fuzz/generator/plan.h"

namespace borescope::fuzz {

// The work behind plan_instruction. Each method returns false if it finds no valid use.
class Planner {
 public:
  Planner(Scope& scope, Plan& plan, wasm::ValueType wanted)
      : scope_(scope),
        module_(scope.module),
        random_(scope.random),
        plan_(plan),
        instruction_(plan.instruction),
        opcode_(plan.instruction.opcode),
        wanted_(wanted) {}

  bool plan();

 private:
  // Chooses an index below `count`.
  template <typename Predicate>
  bool choose(std::uint32_t& index, std::size_t count, Predicate suits) {
    const bool slips = scope_.slips();
    const std::optional<std::uint32_t> found =
        random_.find(count, [&](std::uint32_t each) { return suits(each) != slips; });
    index = found.value_or(0);
    return found.has_value();
  }
  bool choose(std::uint32_t& index, std::size_t count) {
    index = random_.below(count);
    return count != 0;
  }
  bool obeys(bool rule) { return rule || scope_.slips(); }
  bool fits(wasm::ValueType type) const {
    return wanted_ == wasm::kBottom || module_.is_subtype(type, wanted_);
  }
  bool takes(std::initializer_list<Need> operands, std::initializer_list<wasm::ValueType> results);
  void carries(std::span<const wasm::ValueType> types);
  wasm::ValueType some_reference();
  wasm::ValueType top_of(wasm::ValueType reference) const;

  // plan.cpp
  void put_immediate_off(const wasm::OpcodeInfo& entry);
  bool plan_signature();
  bool plan_variable();
  bool plan_table();
  bool plan_memory_copy();
  const Label& label(std::uint32_t depth) const;
  bool choose_label(bool ends_in_reference);
  bool plan_call();
  bool plan_control();

  // plan_references.cpp
  bool plan_reference();
  bool plan_branch_on_reference();
  bool plan_struct();
  bool plan_array();
  bool choose_array_source(wasm::ValueType element);

  Scope& scope_;
  const wasm::Module& module_;
  Random& random_;
  Plan& plan_;
  wasm::Instruction& instruction_;
  const wasm::Opcode opcode_;
  const wasm::ValueType wanted_;
};

}  // namespace borescope::fuzz
