#pragma once

#include <optional>
#include <vector>

#include "core/wasm/instruction.h"
#include "fuzz/generator/scope.h"

namespace borescope::fuzz {

// What an operand should usually be, if its instruction is not to trap.
enum class Role : std::uint8_t { kAny, kSmall, kLength, kAddress, kNotNull };

struct Need {
  Need(wasm::ValueType type, Role role = Role::kAny) : type(type), role(role) {}

  wasm::ValueType type;
  Role role;
};

// One valid use of an opcode.
struct Plan {
  wasm::Instruction instruction;
  std::vector<Need> operands;
  std::vector<wasm::ValueType> results;
  bool leaves = false;  // The code after it is unreachable.
};

// Empty when the scope has nothing for the opcode to work on, and for blocks and their markers.
// Where the choice is free, the result is `wanted`.
std::optional<Plan> plan_instruction(Scope& scope, wasm::Opcode opcode, wasm::ValueType wanted);

}  // namespace borescope::fuzz
