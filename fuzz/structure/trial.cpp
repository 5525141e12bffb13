#include <algorithm>
#include <ranges>

#include "core/wasm/decoder.h"
#include "core/wasm/encoder.h"
#include "fuzz/generator/code_generator.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/generator/plan.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;
using Types = std::vector<ValueType>;

bool has(Proposals lacking, Proposal proposal) {
  return !lacking[std::to_underlying(proposal)];
}

class Trial {
 public:
  Trial(const Module& module, Random& random, Proposals lacking)
      : module_(module),
        random_(random),
        scope_{module,
               random,
               {.floats = true,
                .simd = has(lacking, Proposal::kSimd),
                .gc = has(lacking, Proposal::kGc)},
               false,
               static_cast<std::uint32_t>(module.functions.size() - 1)},
        uses_legacy_exceptions_(random.one_in(2) || !has(lacking, Proposal::kExceptionReferences)),
        has_exceptions_(has(lacking, Proposal::kTags)) {
    scope_.features.exception_references = !uses_legacy_exceptions_;
  }

  std::string body() {
    const DefinedType& type = module_.function_type(scope_.function);
    locals_ = scope_.locals = type.params;
    scope_.labels = {{type.results}};
    const Opcode opcode = choose_opcode();
    if (info(opcode).immediates == Immediates::kLocal) add_locals();
    if (!info(opcode).has_signature) {
      for (auto left = random_.below(4); left > 0; --left) enter(choose_block());
    }
    // An engine's stacks are small at first, and any instruction may be the one that outgrows them.
    const bool nests = random_.one_in(4);
    for (auto left = random_.one_in(12) ? random_.below(36) : 0; left > 0; --left) {
      nests ? open(Opcode::kBlock, {}) : push(kI32);
    }
    code_.opcode(Opcode::kBlock).byte(0x40);
    scope_.labels.emplace_back();
    if (random_.one_in(3)) enter_dead_code();

    const bool opens_block = std::ranges::contains(kBlocks, opcode);
    scope_.choices_before_slip = random_.below(opens_block ? 10 : random_.pick({3, 3, 7}));
    opens_block ? try_block(opcode) : try_instruction(opcode);
    scope_.choices_before_slip.reset();

    // What follows asks nothing of the stack, so that a rule that was broken breaks no other.
    if (!checks_height_) code_.opcode(Opcode::kUnreachable);
    for (; scope_.labels.size() > 1; scope_.labels.pop_back()) {
      code_.opcode(Opcode::kEnd).opcode(Opcode::kUnreachable);
    }
    Encoder body;
    body.unsigned_integer(locals_.size() - type.params.size());
    for (const ValueType local : std::span(locals_).subspan(type.params.size())) {
      body.byte(1).type(local);
    }
    return body.raw(code_.opcode(Opcode::kEnd).bytes()).take();
  }

  // Where the instruction lies, in a module in which the body ends at `end`.
  ByteRange tried_within(std::uint32_t end) const {
    const auto start = static_cast<std::uint32_t>(end - code_.bytes().size());
    return {start + tried_.begin, start + tried_.end};
  }

  std::string subtype() {
    const auto super = random_.find(
        module_.types.size(), [&](std::uint32_t index) { return !module_.types[index].is_final; });
    DefinedType type = module_.types[super.value_or(0)];
    type.supertype = super.value_or(0);
    scope_.choices_before_slip =
        random_.below(3 + type.params.size() + type.results.size() + 2 * type.fields.size());
    const auto vary = [&](ValueType& part) {
      if (!scope_.slips()) return;
      part = part.is_reference() && random_.one_in(2) ? scope_.narrower(part) : near(part);
    };
    std::ranges::for_each(type.params, vary);
    std::ranges::for_each(type.results, vary);
    for (FieldType& field : type.fields) {
      vary(field.type);
      field.is_mutable ^= scope_.slips();
    }
    if (scope_.slips()) type.form = static_cast<TypeForm>(random_.below(3));
    if (scope_.slips()) {
      const auto resize = [&](auto& parts, auto part) {
        parts.resize(parts.empty() || random_.one_in(2) ? parts.size() + 1 : parts.size() - 1,
                     part);
      };
      resize(random_.one_in(2) ? type.params : type.results, kI32);
      resize(type.fields, FieldType{kI32});
    }
    if (type.form == TypeForm::kArray) type.fields.resize(1, {kI32});
    return Encoder().defined_type(type).take();
  }

  std::string global() {
    Opcode opcode = choose_opcode();
    while (!is_constant(opcode) && !random_.one_in(40)) opcode = choose_opcode();
    const Scope surroundings = scope_;
    scope_.choices_before_slip = random_.below(5);
    const Plan plan =
        plan_instruction(scope_, opcode, kBottom)
            .value_or(Plan{{.opcode = opcode, .type = kAnyRef, .source_type = kAnyRef}});
    const auto push_constant = [&](ValueType type) {
      const std::string value = CodeGenerator(surroundings, 1).constant(type);
      code_.raw(std::string_view(value).substr(0, value.size() - 1));
    };
    if (random_.one_in(8) && scope_.slips()) push_constant(any_type());
    for (const Need& need : plan.operands) {
      if (random_.one_in(8) && scope_.slips()) continue;
      push_constant(scope_.slips() ? near(need.type) : need.type);
    }
    code_.instruction(plan.instruction).opcode(Opcode::kEnd);
    const ValueType result = plan.results.empty() ? any_type() : plan.results.back();
    return Encoder().type(scope_.slips() ? near(result) : result).byte(0).raw(code_.bytes()).take();
  }

 private:
  static constexpr std::array kBlocks = {Opcode::kBlock, Opcode::kLoop, Opcode::kIf, Opcode::kTry,
                                         Opcode::kTryTable};

  struct Signature {
    BlockType block;
    Types params;
    Types results;
  };

  // The instructions with a rule of their own are few, and have most of the ways to go wrong.
  Opcode choose_opcode() {
    static const auto by_kind = [] {
      std::array<std::vector<Opcode>, 3> kinds;
      for (std::size_t index = 0; index < kOpcodeCount; ++index) {
        const OpcodeInfo& entry = kOpcodeTable[index];
        const int kind = !entry.has_signature ? 0 : entry.immediates != Immediates::kNone ? 1 : 2;
        kinds[kind].push_back(static_cast<Opcode>(index));
      }
      return kinds;
    }();
    if (random_.one_in(8)) return choose_block();
    const Opcode opcode = random_.pick(by_kind[random_.pick({0, 0, 0, 1, 2})]);
    return opcode == Opcode::kTry || opcode == Opcode::kTryTable ? choose_block() : opcode;
  }

  Opcode choose_block() {
    const Opcode opcode = random_.pick(kBlocks);
    if (opcode != Opcode::kTry && opcode != Opcode::kTryTable) return opcode;
    if (!has_exceptions_) return Opcode::kBlock;
    return uses_legacy_exceptions_ ? Opcode::kTry : Opcode::kTryTable;
  }

  ValueType any_type() {
    if (random_.one_in(3)) return scope_.number_type();
    return scope_.storable_reference(module_.types.size())
        .with_nullable(!scope_.features.gc || !random_.one_in(3));
  }
  ValueType near(ValueType type) { return near_type(type, module_.types.size(), random_); }
  void emit(Opcode opcode, std::uint32_t index = 0) {
    code_.instruction({.opcode = opcode, .index = index});
  }

  void emit_tried(const Instruction& instruction) {
    tried_.begin = code_.bytes().size();
    tried_.end = code_.instruction(instruction).bytes().size();
  }

  // A local without a default may be read only if it was set, and not in a block that has ended.
  void add_locals() {
    for (auto left = 1 + random_.below(2); left > 0; --left) {
      const ValueType type = any_type();
      const std::uint32_t setting = random_.below(5);
      const Opcode block = random_.pick({Opcode::kBlock, Opcode::kIf});
      if (setting == 0) {
        if (block == Opcode::kIf) push(kI32);
        code_.instruction({.opcode = block});
      }
      locals_.push_back(type);
      if (setting == 1) continue;
      push(type);
      emit(Opcode::kLocalSet, locals_.size() - 1);
      if (setting != 0) continue;
      emit(block == Opcode::kIf ? Opcode::kElse : Opcode::kEnd);
      if (block == Opcode::kIf) scope_.labels.emplace_back();
    }
    scope_.locals = locals_;
  }

  void push(ValueType type) {
    if (!random_.one_in(8)) {
      code_.raw(plain_value(type));
    } else {
      // What follows has the rules of live code, though an engine knows that it is dead.
      code_.opcode(Opcode::kBlock).type(type).opcode(Opcode::kUnreachable).opcode(Opcode::kEnd);
    }
  }

  // Dead code may take values that are not there, and make values whose type is unknown.
  void supply(const Types& types) {
    std::size_t first = is_dead_ && random_.one_in(2) ? random_.below(types.size() + 1) : 0;
    if (is_dead_ && first < types.size() && random_.one_in(3) &&
        (types[first].is_reference() || scope_.slips())) {
      emit(random_.pick({Opcode::kRefAsNonNull, Opcode::kBrOnNull}), empty_label());
      ++first;
    } else if (is_dead_ && first < types.size() && random_.one_in(4)) {
      emit(Opcode::kSelect);
      ++first;
    } else if (!is_dead_ && !types.empty() && random_.one_in(3) && scope_.slips()) {
      ++first;
    }
    for (const ValueType type : std::span(types).subspan(first)) {
      const bool narrows = type.is_reference() && scope_.features.gc && random_.one_in(2);
      supplied_.push_back(scope_.slips() ? near(type) : narrows ? scope_.narrower(type) : type);
      push(supplied_.back());
    }
  }

  std::uint32_t empty_label() const {
    const auto found = std::ranges::find_if(std::views::reverse(scope_.labels),
                                            [](const Label& label) { return label.types.empty(); });
    return found - scope_.labels.rbegin();
  }

  // An engine may keep the type of an operand where the rule gives a wider one.
  void demand(const Types& types) {
    for (ValueType type : std::views::reverse(types)) {
      if (scope_.slips()) {
        type = !supplied_.empty() && random_.one_in(2) ? random_.pick(supplied_) : near(type);
      }
      emit(Opcode::kLocalSet, locals_.size());
      locals_.push_back(type);
    }
  }

  void enter_dead_code() {
    emit(random_.pick({Opcode::kUnreachable, Opcode::kUnreachable, Opcode::kBr}));
    is_dead_ = !random_.one_in(4);
    if (is_dead_) return;
    // A block there is never run either, but has the rules of live code.
    code_.opcode(Opcode::kBlock).byte(0x40);
    scope_.labels.emplace_back();
  }

  Signature choose_signature() {
    if (random_.one_in(6)) return {};
    const std::optional<std::uint32_t> index = scope_.find_type(TypeForm::kFunction);
    if (index && random_.one_in(3)) {
      return {{.type_index = index}, module_.types[*index].params, module_.types[*index].results};
    }
    const ValueType result = any_type();
    return {{.result = result}, {}, {result}};
  }

  void open(Opcode opcode, const Signature& signature, std::vector<CatchClause> catches = {}) {
    code_.instruction({.opcode = opcode, .block = signature.block, .catches = std::move(catches)});
    scope_.labels.push_back({opcode == Opcode::kLoop ? signature.params : signature.results});
  }

  // Opens a block for the trial to branch to.
  void enter(Opcode opcode) {
    const Signature signature = choose_signature();
    for (const ValueType param : signature.params) push(param);
    if (opcode == Opcode::kIf) push(kI32);
    open(opcode, signature);
    if (opcode != Opcode::kIf && (opcode != Opcode::kTry || random_.one_in(3))) return;
    emit(Opcode::kUnreachable);
    scope_.labels.back().is_catch = opcode == Opcode::kTry;
    const bool has_tag = !module_.tags.empty() && random_.one_in(2);
    emit(opcode == Opcode::kIf ? Opcode::kElse : has_tag ? Opcode::kCatch : Opcode::kCatchAll);
  }

  void try_instruction(Opcode opcode) {
    const std::optional<Plan> plan = plan_instruction(scope_, opcode, kBottom);
    // With nothing to work on, its index is what is off.
    if (!plan) {
      emit(Opcode::kUnreachable);
      return emit_tried({.opcode = opcode, .type = kAnyRef, .source_type = kAnyRef});
    }
    Types operands;
    for (const Need& need : plan->operands) operands.push_back(need.type);
    const Immediates immediates = info(opcode).immediates;
    const bool has_labels =
        immediates >= Immediates::kLabel && immediates <= Immediates::kBranchCast;
    if (!operands.empty() && !has_labels && !is_dead_ && random_.one_in(4) && scope_.slips()) {
      // The first operands are there, but outside the block.
      const auto inside = operands.begin() + 1 + random_.below(operands.size());
      supply({operands.begin(), inside});
      operands.erase(operands.begin(), inside);
      open(Opcode::kBlock, {});
    }
    supply(operands);
    emit_tried(plan->instruction);
    finish(plan->results);
  }

  void finish(const Types& results) {
    if (random_.one_in(4)) return;
    demand(results);
    if (random_.one_in(4) && scope_.slips()) emit(Opcode::kDrop);
    checks_height_ = random_.one_in(2) && scope_.labels.back().types.empty();
  }

  std::vector<CatchClause> choose_catches() {
    std::vector<CatchClause> catches;
    for (auto left = random_.below(3); left > 0; --left) {
      CatchClause clause{static_cast<CatchKind>(random_.below(4)),
                         random_.below(module_.tags.size())};
      if (clause.has_tag() && module_.tags.empty()) continue;
      Types carried = clause.has_tag() ? module_.tag_type(clause.tag).params : Types();
      if (clause.has_reference()) carried.push_back(kExnRef.with_nullable(false));
      const auto fits = [&](ValueType sub, ValueType super) {
        return module_.is_subtype(sub, super);
      };
      const bool slips = scope_.slips();
      const auto label = random_.find(scope_.labels.size(), [&](std::uint32_t depth) {
        return std::ranges::equal(carried, scope_.labels.rbegin()[depth].types, fits) != slips;
      });
      clause.label = label.value_or(0);
      if (carried.size() < 2 && scope_.slips()) clause.tag = module_.tags.size();
      if (label) catches.push_back(clause);
    }
    return catches;
  }

  void fill_part(const Types& given, const Types& results) {
    demand(given);
    is_dead_ = random_.one_in(4);
    if (is_dead_) emit(Opcode::kUnreachable);
    if (random_.one_in(3) && scope_.slips()) push(any_type());
    supply(results);
  }

  void try_block(Opcode opcode) {
    const Signature signature = choose_signature();
    Types operands = signature.params;
    if (opcode == Opcode::kIf) operands.push_back(kI32);
    supply(operands);
    tried_.begin = code_.bytes().size();
    open(opcode, signature,
         opcode == Opcode::kTryTable ? choose_catches() : std::vector<CatchClause>());
    tried_.end = code_.bytes().size();
    fill_part(signature.params, signature.results);

    // The parts that follow may be those of another kind of block.
    if (random_.one_in(3) && scope_.slips()) opcode = random_.pick({Opcode::kIf, Opcode::kTry});
    if (opcode == Opcode::kIf &&
        (signature.params != signature.results ? !scope_.slips() : random_.one_in(2))) {
      emit(Opcode::kElse);
      fill_part(signature.params, signature.results);
    }
    bool may_delegate = opcode == Opcode::kTry;
    for (auto left = opcode == Opcode::kTry ? random_.below(3) : 0; left > 0; --left) {
      const std::uint32_t tag = random_.below(module_.tags.size());
      const bool catches_all = module_.tags.empty() || random_.one_in(2);
      emit(catches_all ? Opcode::kCatchAll : Opcode::kCatch, tag);
      fill_part(catches_all ? Types() : module_.tag_type(tag).params, signature.results);
      may_delegate = scope_.slips();
      if (catches_all && !scope_.slips()) break;
    }
    scope_.labels.pop_back();
    const bool delegates = may_delegate && random_.one_in(2);
    emit(delegates ? Opcode::kDelegate : Opcode::kEnd,
         delegates && scope_.slips() ? scope_.labels.size() : random_.below(scope_.labels.size()));
    finish(signature.results);
  }

  const Module& module_;
  Random& random_;
  Scope scope_;
  const bool uses_legacy_exceptions_;
  const bool has_exceptions_;
  Encoder code_;
  ByteRange tried_;  // In code_.
  Types locals_;
  Types supplied_;
  bool is_dead_ = false;
  bool checks_height_ = false;
};

}  // namespace

std::string plain_value(ValueType type) {
  using enum Opcode;
  constexpr std::array kConstants = {kI32Const, kI64Const, kF32Const, kF64Const, kV128Const};
  const Opcode opcode =
      type.is_reference() ? kRefNull : kConstants.at(std::to_underlying(type.kind()) - 1);
  Encoder code;
  code.instruction({.opcode = opcode, .type = type});
  return type.is_defaultable() ? code.take() : code.opcode(kRefAsNonNull).take();
}

ValueType near_type(ValueType type, std::uint32_t type_count, Random& random) {
  if (type.is_reference() && random.one_in(4)) return type.with_nullable(!type.is_nullable());
  if ((type == kI32 || type == kI64) && random.one_in(3)) return type == kI32 ? kI64 : kI32;
  if (random.one_in(type.is_reference() ? 4 : 2)) {
    const ValueType number = random.pick({kI32, kI64, kI32, kI64, kF32, kF64, kV128});
    if (number != type) return number;
  }
  const bool is_nullable = type.is_reference() ? type.is_nullable() : random.one_in(2);
  if (type_count != 0 && random.one_in(2)) {
    return ValueType::defined(random.below(type_count), is_nullable);
  }
  constexpr int kFirst = std::to_underlying(HeapKind::kExn);
  const auto heap = kFirst + random.below(std::to_underlying(HeapKind::kNoExn) + 1 - kFirst);
  return ValueType::reference(static_cast<HeapKind>(heap), is_nullable);
}

const Module& TrialMaker::surroundings(Random& random) {
  constexpr std::uint32_t kTrialsInEach = 24;
  constexpr int kAttempts = 20;
  if (surroundings_ && !random.one_in(kTrialsInEach)) return *surroundings_;
  for (int attempt = 1;; ++attempt) {
    Features features = Features::choose(random);
    features.gc = has(lacking_, Proposal::kGc) && !random.one_in(4);
    features.atomics &= has(lacking_, Proposal::kThreads);
    features.legacy_exceptions &= has(lacking_, Proposal::kLegacyExceptions);
    features.exception_references &= has(lacking_, Proposal::kExceptionReferences);
    features.several_memories = has(lacking_, Proposal::kMultiMemory);
    features.wide_addresses = has(lacking_, Proposal::kMemory64);
    std::string bytes = generate_surroundings(random, features);
    if (attempt < kAttempts && (proposals_used(Outline(bytes)) & lacking_).any()) continue;
    if (auto module = decode_module(std::move(bytes))) return *(surroundings_ = *module);
  }
}

std::string TrialMaker::next_declaration(Random& random) {
  const Module& module = surroundings(random);
  Sections sections(module.bytes);
  const auto add = [&](SectionId id, const std::string& entry) {
    Entries entries;
    entries.add_all(sections.payload(id));
    entries.add(entry);
    sections.payload(id) = entries.encode();
  };
  if (random.one_in(12)) {
    sections.payload(SectionId::kStart) =
        Encoder().byte(random.below(module.functions.size())).take();
  } else if (random.one_in(2)) {
    add(SectionId::kType, Trial(module, random, lacking_).subtype());
  } else {
    add(SectionId::kGlobal, Trial(module, random, lacking_).global());
  }
  return sections.encode();
}

std::string TrialMaker::next(Random& random) {
  const Module& module = surroundings(random);
  const Section& section = *module.find_section(SectionId::kCode);
  Trial trial(module, random, lacking_);
  const std::string body = trial.body();
  Encoder code;
  code.unsigned_integer(module.functions.size() - module.imported_function_count);
  for (auto index = module.imported_function_count; index + 1 < module.functions.size(); ++index) {
    code.sized(module.view(module.functions[index].body));
  }
  Encoder whole;
  whole.raw(module.view({0, section.whole.begin}))
      .section(SectionId::kCode, code.sized(body).bytes());
  const auto end = static_cast<std::uint32_t>(whole.bytes().size());
  const ByteRange range = random.one_in(3)
                              ? ByteRange{static_cast<std::uint32_t>(end - body.size()), end}
                              : trial.tried_within(end);
  whole.raw(std::string_view(module.bytes).substr(section.whole.end));
  return random.one_in(3) ? put_field_off(whole.bytes(), random, range) : whole.take();
}

}  // namespace borescope::fuzz
