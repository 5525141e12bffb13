#include <algorithm>
#include <bit>

#include "core/wasm/typing_rules.h"
#include "fuzz/generator/planner.h"

namespace borescope::fuzz {

using namespace wasm;
using enum Role;

bool Planner::takes(std::initializer_list<Need> operands,
                    std::initializer_list<ValueType> results) {
  plan_.operands.insert(plan_.operands.end(), operands);
  plan_.results.insert(plan_.results.end(), results);
  return true;
}

void Planner::carries(std::span<const ValueType> types) {
  plan_.operands.insert(plan_.operands.end(), types.begin(), types.end());
}

void Planner::put_immediate_off(const OpcodeInfo& entry) {
  const bool has_lane =
      entry.immediates == Immediates::kLane || entry.immediates == Immediates::kLaneAccess;
  if (entry.immediates == Immediates::kShuffle) {
    instruction_.vector[random_.below(16)] = random_.pick({32, 128, 255});
  } else if (has_lane && (!entry.is_access() || random_.one_in(2))) {
    instruction_.lane = 16 / entry.width;
  } else if (entry.is_access() && random_.one_in(2)) {
    instruction_.alignment_log2 = std::countr_zero(entry.width) + random_.pick({1, 1, -1});
    instruction_.alignment_log2 %= 64;
  } else if (entry.is_access() && random_.one_in(2)) {
    instruction_.address_offset = random_.pick<std::uint64_t>({UINT32_MAX, 1ULL << 32, UINT64_MAX});
  } else if (entry.immediates == Immediates::kData || random_.one_in(4)) {
    instruction_.index = module_.data_count.value_or(0);
  } else {
    instruction_.memory = module_.memories.size();
  }
}

bool Planner::plan_signature() {
  const OpcodeInfo& entry = info(opcode_);
  const Immediates immediates = entry.immediates;
  const bool has_data = immediates == Immediates::kData || immediates == Immediates::kDataAndMemory;
  const bool is_bulk =
      immediates == Immediates::kMemory || immediates == Immediates::kDataAndMemory;
  if (has_data && !choose(instruction_.index, module_.data_count.value_or(0))) return false;
  if (immediates == Immediates::kElement)
    return choose(instruction_.index, module_.elements.size());

  ValueType address = kI32;
  if (entry.is_access() || is_bulk) {
    if (!choose(instruction_.memory, module_.memories.size())) return false;
    address = module_.memories[instruction_.memory].limits.address_type();
  }
  if (entry.is_access()) {
    const int natural = std::countr_zero(entry.width);
    instruction_.alignment_log2 = entry.is_atomic() ? natural : random_.below(natural + 1);
    instruction_.address_offset =
        random_.one_in(64) ? interesting_bits(random_, address) : random_.below(4) * entry.width;
  }
  if (entry.width != 0) instruction_.lane = random_.below(16 / entry.width);
  if (immediates == Immediates::kV128) instruction_.vector = interesting_vector(random_);
  if (immediates == Immediates::kShuffle) {
    for (std::uint8_t& lane : instruction_.vector) lane = random_.below(32);
  }
  if (immediates != Immediates::kNone && scope_.slips()) put_immediate_off(entry);
  for (int at = 0; at < entry.pop_count; ++at) {
    const bool is_address =
        at == 0 && entry.pops[0] == Operand::kAddress && entry.pop_count + entry.width > 1;
    const bool is_size = is_bulk && !(opcode_ == Opcode::kMemoryFill && at == 1);
    takes({{operand_type(entry.pops[at], address), is_address ? kAddress
                                                   : is_size  ? kSmall
                                                              : kAny}},
          {});
  }
  if (entry.push_count != 0) takes({}, {operand_type(entry.push, address)});
  if (immediates >= Immediates::kI32 && immediates <= Immediates::kF64) {
    instruction_.bits = interesting_bits(random_, plan_.results.front());
  }
  return true;
}

bool Planner::plan_variable() {
  std::uint32_t& index = instruction_.index;
  if (info(opcode_).immediates == Immediates::kLocal) {
    const std::vector<ValueType>& locals = scope_.locals;
    if (!choose(index, locals.size(), [&](auto local) { return fits(locals[local]); }))
      return false;
    if (opcode_ != Opcode::kLocalGet) takes({locals[index]}, {});
    return opcode_ == Opcode::kLocalSet || takes({}, {locals[index]});
  }
  const bool is_set = opcode_ == Opcode::kGlobalSet;
  const auto suits = [&](std::uint32_t candidate) {
    const Global& global = module_.globals[candidate];
    return fits(global.type) && (global.is_mutable ? !scope_.is_constant : !is_set);
  };
  if (!choose(index, module_.globals.size(), suits)) return false;
  const ValueType type = module_.globals[index].type;
  return is_set ? takes({type}, {}) : takes({}, {type});
}

bool Planner::plan_table() {
  const bool is_init = opcode_ == Opcode::kTableInit;
  std::uint32_t& index = is_init ? instruction_.second_index : instruction_.index;
  if (!choose(index, module_.tables.size())) return false;
  const Table& table = module_.tables[index];
  const ValueType address = table.limits.address_type();
  const Need place{address, kSmall};
  const auto can_fill = [&](const auto& sources, std::uint32_t& source) {
    return choose(source, sources.size(),
                  [&](auto each) { return module_.is_subtype(sources[each].type, table.type); });
  };
  switch (opcode_) {
    case Opcode::kTableGet:
      return takes({place}, {table.type});
    case Opcode::kTableSet:
      return takes({place, table.type}, {});
    case Opcode::kTableGrow:
      return takes({table.type, place}, {address});
    case Opcode::kTableSize:
      return takes({}, {address});
    case Opcode::kTableFill:
      return takes({place, table.type, place}, {});
    case Opcode::kTableInit:
      return can_fill(module_.elements, instruction_.index) &&
             takes({place, {kI32, kSmall}, {kI32, kSmall}}, {});
    default:
      if (!can_fill(module_.tables, instruction_.second_index)) return false;
      const ValueType source = module_.tables[instruction_.second_index].limits.address_type();
      return takes({place, {source, kSmall}, {source == kI64 ? address : kI32, kSmall}}, {});
  }
}

bool Planner::plan_memory_copy() {
  if (!choose(instruction_.memory, module_.memories.size())) return false;
  choose(instruction_.second_index, module_.memories.size());
  const ValueType to = module_.memories[instruction_.memory].limits.address_type();
  const ValueType from = module_.memories[instruction_.second_index].limits.address_type();
  return takes({{to, kAddress}, {from, kAddress}, {from == kI64 ? to : kI32, kAddress}}, {});
}

const Label& Planner::label(std::uint32_t depth) const {
  return scope_.labels[scope_.labels.size() - 1 - depth];
}

// Most branches to a loop would never end.
bool Planner::choose_label(bool ends_in_reference) {
  return choose(instruction_.index, scope_.labels.size(), [&](std::uint32_t depth) {
    const Label& target = label(depth);
    return (!target.is_loop || random_.one_in(16)) &&
           (!ends_in_reference || (!target.types.empty() && target.types.back().is_reference()));
  });
}

bool Planner::plan_call() {
  const bool is_tail = info(opcode_).text.starts_with("return");
  const std::vector<ValueType>& returned = module_.function_type(scope_.function).results;
  // Calls mostly go one way through the functions, so that they end.
  std::uint32_t callee = 0;
  const auto suits = [&](std::uint32_t function) {
    const std::vector<ValueType>& results = module_.function_type(function).results;
    return (function < scope_.function || random_.one_in(64)) && (!is_tail || results == returned);
  };
  if (!choose(callee, module_.functions.size(), suits)) return false;

  const Immediates immediates = info(opcode_).immediates;
  const std::uint32_t type_index = immediates != Immediates::kFunction && scope_.slips()
                                       ? random_.below(module_.types.size())
                                       : module_.functions[callee].type_index;
  const DefinedType& type = module_.types[type_index];
  instruction_.index = immediates == Immediates::kFunction ? callee : type_index;
  carries(type.params);
  plan_.leaves = is_tail;
  if (!is_tail) plan_.results = type.results;
  if (immediates == Immediates::kFunction) return true;
  if (immediates == Immediates::kType) {
    return takes({{ValueType::defined(instruction_.index, true), kNotNull}}, {});
  }
  const auto holds_functions = [&](std::uint32_t table) {
    return module_.is_subtype(module_.tables[table].type, kFuncRef);
  };
  return choose(instruction_.second_index, module_.tables.size(), holds_functions) &&
         takes({{module_.tables[instruction_.second_index].limits.address_type(), kSmall}}, {});
}

bool Planner::plan_control() {
  plan_.leaves = true;
  switch (opcode_) {
    case Opcode::kUnreachable:
      return random_.one_in(4);
    case Opcode::kThrow:
      if (!choose(instruction_.index, module_.tags.size())) return false;
      carries(module_.tag_type(instruction_.index).params);
      return true;
    case Opcode::kRethrow:
      return choose(instruction_.index, scope_.labels.size(),
                    [&](std::uint32_t depth) { return label(depth).is_catch; });
    case Opcode::kThrowRef:
      return takes({{kExnRef, kNotNull}}, {});
    case Opcode::kBr:
    case Opcode::kBrIf:
    case Opcode::kBrTable: {
      if (!choose_label(false)) return false;
      const std::vector<ValueType>& types = label(instruction_.index).types;
      carries(types);
      for (std::uint32_t depth = 0; depth < scope_.labels.size(); ++depth) {
        if (!label(depth).is_loop && label(depth).types == types)
          instruction_.labels.push_back(depth);
      }
      if (opcode_ == Opcode::kBrTable && scope_.slips()) {
        instruction_.labels.push_back(random_.below(scope_.labels.size() + 1));
      }
      plan_.leaves = opcode_ != Opcode::kBrIf;
      if (!plan_.leaves) plan_.results = types;
      return opcode_ == Opcode::kBr || takes({{kI32, kSmall}}, {});
    }
    case Opcode::kReturn:
      carries(module_.function_type(scope_.function).results);
      return true;
    case Opcode::kCall:
    case Opcode::kCallIndirect:
    case Opcode::kCallRef:
    case Opcode::kReturnCall:
    case Opcode::kReturnCallIndirect:
    case Opcode::kReturnCallRef:
      return plan_call();
    case Opcode::kDrop:
      plan_.leaves = false;
      return takes({scope_.storable_type()}, {});
    case Opcode::kSelect:
    case Opcode::kSelectTyped: {
      const ValueType type = instruction_.type =
          wanted_ == kBottom ? scope_.storable_type() : wanted_;
      plan_.leaves = false;
      return obeys(opcode_ == Opcode::kSelectTyped || !type.is_reference()) &&
             takes({type, type, kI32}, {type});
    }
    default:
      return false;
  }
}

bool Planner::plan() {
  const OpcodeInfo& entry = info(opcode_);
  if (entry.has_signature) return plan_signature();
  switch (entry.immediates) {
    case Immediates::kLocal:
    case Immediates::kGlobal:
      return plan_variable();
    case Immediates::kTable:
    case Immediates::kTwoTables:
    case Immediates::kElementAndTable:
      return plan_table();
    case Immediates::kTwoMemories:
      return plan_memory_copy();
    default:
      return opcode_ < Opcode::kRefNull ? plan_control() : plan_reference();
  }
}

std::optional<Plan> plan_instruction(Scope& scope, Opcode opcode, ValueType wanted) {
  if (scope.is_constant && !is_constant(opcode)) return std::nullopt;
  Plan plan{.instruction = {.opcode = opcode}};
  if (!Planner(scope, plan, wanted).plan()) return std::nullopt;
  return plan;
}

}  // namespace borescope::fuzz
