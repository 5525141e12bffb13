// The part of CodeGenerator that writes blocks, loops and handlers.

#include "fuzz/generator/code_generator.h"

namespace borescope::fuzz {

using namespace wasm;

// Together, enough to make the interpreter collect.
constexpr int kGarbageRounds = 150;
constexpr int kLargeArrayLength = 16'000;

std::optional<CodeGenerator::Signature> CodeGenerator::signature_leaving(
    std::vector<ValueType> results) {
  if (results.empty()) return Signature();
  if (results.size() == 1) return Signature{{.result = results[0]}, {}, results};
  const std::vector<DefinedType>& types = scope_.module.types;
  const auto index = scope_.random.find(types.size(), [&](std::uint32_t each) {
    return types[each].params.empty() && types[each].results == results;
  });
  if (!index) return std::nullopt;
  return Signature{{.type_index = index}, {}, results};
}

void CodeGenerator::open(Opcode opcode, const Signature& signature,
                         std::vector<CatchClause> catches) {
  code_.instruction({.opcode = opcode, .block = signature.block, .catches = std::move(catches)});
  const bool is_loop = opcode == Opcode::kLoop;
  scope_.labels.push_back({is_loop ? signature.params : signature.results, is_loop});
  --budget_;
}

void CodeGenerator::close() {
  code_.opcode(Opcode::kEnd);
  scope_.labels.pop_back();
}

void CodeGenerator::block_statement(Opcode opcode) {
  Signature signature;
  const std::optional<std::uint32_t> index = scope_.find_type(TypeForm::kFunction);
  if (index && scope_.random.one_in(4)) {
    const DefinedType& type = scope_.module.types[*index];
    signature = {{.type_index = index}, type.params, type.results};
  } else if (scope_.random.one_in(3)) {
    signature = *signature_leaving({scope_.storable_type()});
  }
  for (const ValueType param : signature.params) value(param);
  block(opcode, signature);
  consume(signature.results);
}

// The parameters are on the stack.
void CodeGenerator::block(Opcode opcode, const Signature& signature) {
  if (opcode == Opcode::kLoop) return loop(signature);
  if (opcode == Opcode::kTry) return legacy_try(signature);
  if (opcode == Opcode::kTryTable) return try_table(signature);
  if (opcode == Opcode::kIf) operand({kI32, scope_.random.pick({Role::kAny, Role::kSmall})});
  open(opcode, signature);
  consume(signature.params);
  sequence(signature.results);
  if (opcode == Opcode::kIf && (signature.params != signature.results || scope_.random.one_in(2))) {
    code_.opcode(Opcode::kElse);
    consume(signature.params);
    sequence(signature.results);
  }
  close();
}

void CodeGenerator::large_array() {
  std::optional<Plan> plan = plan_instruction(scope_, Opcode::kArrayNewDefault, kBottom);
  if (!plan) return;
  emit_integer(kI32, kLargeArrayLength);
  code_.instruction(plan->instruction);
  consume(plan->results);
}

void CodeGenerator::loop(const Signature& signature) {
  open(Opcode::kLoop, signature);
  consume(signature.params);
  sequence({});
  const bool makes_garbage = scope_.features.gc && scope_.random.one_in(4);
  if (makes_garbage) large_array();
  if (loop_counter_) {
    for (const ValueType param : signature.params) value(param);
    emit(Opcode::kLocalGet, *loop_counter_);
    emit_integer(kI32, 1);
    emit(Opcode::kI32Add);
    emit(Opcode::kLocalTee, *loop_counter_);
    // Nested loops share the counter, which only grows.
    emit_integer(kI32, makes_garbage ? kGarbageRounds : scope_.random.pick({3, 3, 10, 200}));
    emit(Opcode::kI32LtU);
    emit(Opcode::kBrIf, 0);
    consume(signature.params);
  }
  for (const ValueType result : signature.results) value(result);
  close();
}

void CodeGenerator::throwing_sequence(const Signature& signature) {
  consume(signature.params);
  sequence({});
  if (budget_ > 0) statement(scope_.random.pick({Opcode::kThrow, Opcode::kThrow, Opcode::kCall}));
  for (const ValueType result : signature.results) value(result);
}

void CodeGenerator::legacy_try(const Signature& signature) {
  Random& random = scope_.random;
  open(Opcode::kTry, signature);
  throwing_sequence(signature);
  if (scope_.labels.size() > 1 && random.one_in(5)) {
    scope_.labels.pop_back();
    return emit(Opcode::kDelegate, random.below(scope_.labels.size()));
  }
  scope_.labels.back().is_catch = true;
  const auto handler = [&] {
    if (random.one_in(4)) statement(Opcode::kRethrow);
    sequence(signature.results);
  };
  for (auto left = random.below(scope_.module.tags.size() + 1); left > 0 && budget_ > 0; --left) {
    const std::uint32_t tag = random.below(scope_.module.tags.size());
    emit(Opcode::kCatch, tag);
    consume(scope_.module.tag_type(tag).params);
    handler();
  }
  if (!random.one_in(4)) {
    emit(Opcode::kCatchAll);
    handler();
  }
  close();
}

// block (block (try_table (catch 0) ...) (br 1)) handler
void CodeGenerator::try_table(const Signature& signature) {
  Random& random = scope_.random;
  const std::size_t tag_count = scope_.module.tags.size();
  CatchClause clause{static_cast<CatchKind>(random.below(4)), random.below(tag_count)};
  if (tag_count == 0) clause.kind = CatchKind::kCatchAllRef;
  std::vector<ValueType> carried;
  if (clause.has_tag()) carried = scope_.module.tag_type(clause.tag).params;
  if (clause.has_reference()) carried.push_back(kExnRef);
  const std::optional<Signature> handler = signature_leaving(carried);
  if (!handler) clause.kind = CatchKind::kCatchAll;

  open(Opcode::kBlock, signature);
  consume(signature.params);
  open(Opcode::kBlock, handler.value_or(Signature()));
  std::vector<CatchClause> catches = {clause};
  if (signature.results.empty() && random.one_in(2))
    catches.push_back({CatchKind::kCatchAll, 0, 1});
  for (const ValueType param : signature.params) value(param);
  open(Opcode::kTryTable, signature, std::move(catches));
  throwing_sequence(signature);
  close();
  emit(Opcode::kBr, 1);
  close();
  if (handler) consume(carried);
  sequence(signature.results);
  close();
}

void CodeGenerator::caught_exception() {
  open(Opcode::kBlock, *signature_leaving({kExnRef.with_nullable(false)}));
  open(Opcode::kTryTable, {}, {{CatchKind::kCatchAllRef}});
  emit(*plan_instruction(scope_, Opcode::kThrow, kBottom));
  close();
  emit(Opcode::kUnreachable);
  close();
}

}  // namespace borescope::fuzz
