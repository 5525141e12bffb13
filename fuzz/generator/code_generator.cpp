#include "fuzz/generator/code_generator.h"

#include <algorithm>
#include <ranges>

#include "core/wasm/typing_rules.h"

namespace borescope::fuzz {

using namespace wasm;

namespace {

constexpr int kDeepestExpression = 6;
// Only a struct that must hold itself is deeper than this.
constexpr int kDeepestObject = 24;
constexpr int kAttempts = 12;

bool opens_block(Opcode opcode) {
  return info(opcode).immediates == Immediates::kBlock || opcode == Opcode::kTryTable;
}

// Choosing a family first keeps the hundreds of arithmetic opcodes from crowding out the rest.
struct Families {
  Families() {
    for (std::size_t index = 0; index < kOpcodeCount; ++index) {
      const auto opcode = static_cast<Opcode>(index);
      const OpcodeInfo& entry = info(opcode);
      if (!entry.has_signature) {
        (entry.prefix == kGcPrefix ? gc : opens_block(opcode) ? blocks : special).push_back(opcode);
      } else if (entry.push_count == 0 || entry.push == Operand::kAddress) {
        effects.push_back(opcode);
      } else {
        by_result[static_cast<int>(operand_type(entry.push, kI32).kind())].push_back(opcode);
      }
    }
  }

  std::vector<Opcode> special, blocks, gc, effects;
  std::array<std::vector<Opcode>, static_cast<int>(ValueKind::kV128) + 1> by_result;
};

}  // namespace

Opcode CodeGenerator::choose_opcode(ValueType wanted) {
  static const Families families;
  Random& random = scope_.random;
  const std::uint32_t roll = random.below(16);
  if (roll < 1) return random.pick(families.blocks);
  if (roll < 3 && scope_.features.gc) return random.pick(families.gc);
  if (roll < 7) return random.pick(families.special);
  if (wanted.is_reference()) return random.pick(roll < 11 ? families.special : families.gc);
  if (wanted == kBottom && roll < 11)
    return random.pick(roll < 9 ? families.effects : families.blocks);
  const ValueType type = wanted == kBottom ? scope_.number_type() : wanted;
  return random.pick(families.by_result[static_cast<int>(type.kind())]);
}

void CodeGenerator::emit(Opcode opcode, std::uint32_t index) {
  code_.instruction({.opcode = opcode, .index = index});
}

void CodeGenerator::emit_integer(ValueType type, std::uint64_t value) {
  code_.instruction(
      {.opcode = type == kI32 ? Opcode::kI32Const : Opcode::kI64Const, .bits = value});
}

void CodeGenerator::emit(const Plan& plan) {
  --budget_;
  ++depth_;
  for (const Need& need : plan.operands) operand(need);
  --depth_;
  code_.instruction(plan.instruction);
}

void CodeGenerator::operand(const Need& need) {
  Random& random = scope_.random;
  if (need.role == Role::kAny || (!scope_.is_constant && random.one_in(48)))
    return value(need.type);
  if (need.role == Role::kNotNull) return value(need.type.with_nullable(false));
  if (need.role == Role::kLength) return emit_integer(kI32, random.pick({4, 7, 7, 300, 1000}));
  if (need.role == Role::kAddress && random.one_in(24)) {
    // Across the end of a page of checkpoints, or of the memory.
    return emit_integer(need.type,
                        random.pick<std::uint64_t>({4096, kPageSize}) - random.below(18));
  }
  const std::uint64_t mask = need.role == Role::kSmall ? 1 : random.pick({0x38, 0x38, 0x7038});
  if (random.one_in(2)) return emit_integer(need.type, random.bits() & mask);
  value(need.type);
  emit_integer(need.type, mask);
  emit(need.type == kI32 ? Opcode::kI32And : Opcode::kI64And);
}

bool CodeGenerator::try_value(Opcode opcode, ValueType type) {
  const std::optional<Plan> plan = plan_instruction(scope_, opcode, type);
  if (!plan || plan->results.size() != 1 || !scope_.module.is_subtype(plan->results[0], type)) {
    return false;
  }
  emit(*plan);
  return true;
}

void CodeGenerator::value(ValueType type) {
  const bool may_grow =
      budget_ > 0 && std::cmp_greater(scope_.random.below(kDeepestExpression), depth_ / 2);
  for (int attempt = 0; may_grow && attempt < kAttempts; ++attempt) {
    const Opcode opcode = choose_opcode(type);
    if (!scope_.features.allows(opcode)) continue;
    if (opens_block(opcode) && !scope_.is_constant)
      return block(opcode, *signature_leaving({type}));
    if (try_value(opcode, type)) return;
  }
  simple_value(type);
}

void CodeGenerator::simple_value(ValueType type) {
  using enum Opcode;
  Random& random = scope_.random;
  if (random.one_in(2) && try_value(random.pick({kLocalGet, kLocalGet, kGlobalGet}), type)) return;
  if (!type.is_reference()) {
    for (const Opcode opcode : {kI32Const, kI64Const, kF32Const, kF64Const, kV128Const}) {
      if (operand_type(info(opcode).push, kI32) == type) try_value(opcode, type);
    }
    return;
  }
  if (type.is_nullable() ? depth_ < kDeepestExpression && budget_ > 0 && !random.one_in(3)
                         : depth_ < kDeepestObject && budget_ > -kDeepestObject * kAttempts) {
    constexpr std::array kMakers = {kRefI31, kRefFunc, kStructNew, kArrayNew, kExternConvertAny};
    const bool is_abstract = !type.has_type_index();
    // An object that is not yet needed could ask for itself.
    if (is_abstract && budget_ <= 0 && try_value(kRefI31, type)) return;
    if (random.find(kMakers.size(), [&](auto at) { return try_value(kMakers[at], type); })) return;
    if (type.heap() == HeapKind::kExn && !scope_.is_constant && !scope_.module.tags.empty()) {
      return caught_exception();
    }
  }
  code_.instruction({.opcode = kRefNull, .type = type});
  if (!type.is_nullable()) emit(kRefAsNonNull);
}

// Integers and vectors are mixed into a global, so that no later value hides a wrong one.
void CodeGenerator::consume(std::span<const ValueType> types) {
  const Module& module = scope_.module;
  for (const ValueType type : std::views::reverse(types)) {
    const auto global = scope_.random.find(module.globals.size(), [&](std::uint32_t index) {
      return module.globals[index].is_mutable &&
             module.is_subtype(type, module.globals[index].type);
    });
    const auto local = scope_.random.find(scope_.locals.size(), [&](std::uint32_t index) {
      return module.is_subtype(type, scope_.locals[index]);
    });
    if (local && (!global || scope_.random.one_in(3))) {
      emit(Opcode::kLocalSet, *local);
    } else if (!global) {
      emit(Opcode::kDrop);
    } else {
      if (type == kI32 || type == kI64 || type == kV128) {
        emit(Opcode::kGlobalGet, *global);
        emit(type == kI32 ? Opcode::kI32Add : type == kI64 ? Opcode::kI64Add : Opcode::kV128Xor);
      }
      emit(Opcode::kGlobalSet, *global);
    }
  }
}

void CodeGenerator::statement(Opcode opcode) {
  if (!scope_.features.allows(opcode)) return;
  if (opens_block(opcode)) return block_statement(opcode);
  std::optional<Plan> plan = plan_instruction(scope_, opcode, kBottom);
  if (!plan) return;
  if (!plan->leaves || scope_.random.one_in(12)) {
    emit(*plan);
    return consume(plan->results);
  }
  // Planned again inside the `if`, where the labels have other numbers.
  operand({kI32, Role::kSmall});
  open(Opcode::kIf, {});
  if ((plan = plan_instruction(scope_, opcode, kBottom))) emit(*plan);
  close();
}

void CodeGenerator::sequence(std::span<const ValueType> results) {
  constexpr std::uint32_t kMostStatements = 6;
  for (auto left = scope_.random.below(kMostStatements); left > 0 && budget_ > 0; --left) {
    statement(choose_opcode(kBottom));
  }
  for (const ValueType result : results) value(result);
}

std::string CodeGenerator::statements() {
  for (; budget_ > 0; --budget_) statement(choose_opcode(kBottom));
  return code_.take();
}

std::string CodeGenerator::body() {
  constexpr std::uint32_t kMostLocals = 6;
  const DefinedType& type = scope_.module.function_type(scope_.function);
  std::vector<ValueType> declared(scope_.random.below(kMostLocals + 1));
  for (ValueType& local : declared) local = scope_.storable_type();
  code_.unsigned_integer(declared.size() + 1);
  for (const ValueType local : declared) code_.byte(1).type(local);
  code_.byte(1).type(kI32);
  loop_counter_ = type.params.size() + declared.size();

  scope_.locals = type.params;
  scope_.labels = {{type.results}};
  for (const ValueType local : declared) {
    if (!local.is_defaultable() || scope_.random.one_in(2)) {
      simple_value(local);
      emit(Opcode::kLocalSet, scope_.locals.size());
    }
    scope_.locals.push_back(local);
  }
  const int kept_for_results = budget_ / 8;
  budget_ -= kept_for_results;
  code_.raw(statements());
  budget_ = kept_for_results;
  for (const ValueType result : type.results) value(result);
  return code_.opcode(Opcode::kEnd).take();
}

std::string CodeGenerator::constant(ValueType type) {
  scope_.is_constant = true;
  value(type);
  return code_.opcode(Opcode::kEnd).take();
}

}  // namespace borescope::fuzz
