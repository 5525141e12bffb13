#include <algorithm>

#include "core/wasm/decoder.h"
#include "core/wasm/function_validator.h"
#include "fuzz/generator/code_generator.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;

constexpr int kInsertedBudget = 8;
constexpr std::uint32_t kMostLocalsUsed = 64;

// Where an instruction starts, and what the validator has there.
struct Point {
  std::uint32_t offset = 0;
  std::uint32_t depth = 0;
  std::uint32_t height = 0;
};

class CodeMutator {
 public:
  CodeMutator(const Module& module, std::uint32_t function, Random& random)
      : module_(module),
        body_(module.functions[function].body),
        random_(random),
        scope_{module, random, Features::choose(random), false, function} {
    FunctionValidator validator(module);
    validator.start(function);
    const auto locals = validator.locals();
    const auto usable_end = std::ranges::find_if_not(locals, &ValueType::is_defaultable);
    scope_.locals.assign(locals.begin(), usable_end);
    if (scope_.locals.size() > kMostLocalsUsed) scope_.locals.resize(kMostLocalsUsed);
    Features& features = scope_.features;
    features.legacy_exceptions = features.exception_references = false;
    while (const Instruction* instruction = validator.read()) {
      features.legacy_exceptions |= instruction->opcode == Opcode::kTry;
      features.exception_references |= instruction->opcode == Opcode::kTryTable;
      points_.push_back({instruction->offset,
                         static_cast<std::uint32_t>(validator.controls().size()),
                         static_cast<std::uint32_t>(validator.stack().size())});
      validator.apply();
    }
  }

  std::string mutate(const MutationPolicy& policy) {
    if (points_.empty() || random_.one_in(10)) {
      return CodeGenerator(scope_, random_.below(policy.largest_budget / 2)).body();
    }
    const std::size_t at = random_.below(points_.size());
    const ByteRange here{points_[at].offset, points_[at].offset};
    switch (random_.below(8)) {
      case 0:
      case 1:
        return replace(here, CodeGenerator(scope_, kInsertedBudget).statements());
      case 2:
        if (!policy.wants_valid) return replace(here, encode(any_instruction()));
        [[fallthrough]];
      case 3:
      case 4:
        return replace({here.begin, end_of_balanced_run(at)}, "");
      default:
        return alter(here.begin, policy);
    }
  }

 private:
  static std::string encode(const Instruction& instruction) {
    return Encoder().instruction(instruction).take();
  }

  std::string replace(ByteRange range, std::string_view code) const {
    return std::string(module_.view(body_)).replace(range.begin - body_.begin, range.size(), code);
  }

  // Code that leaves the stack as high as it found it can usually go.
  std::uint32_t end_of_balanced_run(std::size_t first) {
    const Point& start = points_[first];
    std::uint32_t end = start.offset;
    const std::uint32_t eagerness = random_.pick({1, 2, 20});
    for (const Point& point : std::span(points_).subspan(first + 1)) {
      if (point.depth < start.depth) break;
      if (point.depth != start.depth || point.height != start.height) continue;
      end = point.offset;
      if (random_.one_in(eagerness)) break;
    }
    return end;
  }

  // Well formed, though it need not be valid here.
  Instruction any_instruction() {
    Instruction instruction{.opcode = static_cast<Opcode>(random_.below(kOpcodeCount))};
    vary_immediates(instruction);
    return instruction;
  }

  void vary_immediates(Instruction& instruction) {
    const OpcodeInfo& entry = info(instruction.opcode);
    (random_.one_in(3) ? instruction.second_index : instruction.index) = random_.below(6);
    if (random_.one_in(4)) instruction.memory = random_.below(3);
    if (random_.one_in(4)) instruction.alignment_log2 = random_.below(6);
    instruction.lane = random_.below(random_.pick({2, 17}));
    instruction.address_offset =
        random_.one_in(2) ? kPageSize - random_.below(80) : interesting_bits(random_, kI64);
    const bool is_float =
        entry.immediates == Immediates::kF32 || entry.immediates == Immediates::kF64;
    const ValueType real = entry.immediates == Immediates::kF32 ? kF32 : kF64;
    instruction.bits = interesting_bits(random_, is_float ? real : random_.pick({kI32, kI64}));
    if (entry.immediates == Immediates::kV128) instruction.vector = interesting_vector(random_);
    instruction.type = scope_.storable_reference(module_.types.size());
    if (!instruction.source_type.is_reference()) instruction.source_type = kAnyRef;
    if (random_.one_in(2)) instruction.block = {.result = scope_.storable_type()};
  }

  std::string alter(std::uint32_t offset, const MutationPolicy& policy) {
    InstructionReader reader(module_, ByteRange{offset, body_.end});
    Instruction instruction = *reader.next();
    const OpcodeInfo& old = info(instruction.opcode);
    const bool keeps_types = policy.wants_valid || random_.one_in(2);
    const auto is_alike = [&](std::size_t index) {
      const OpcodeInfo& entry = kOpcodeTable[index];
      return entry.immediates == old.immediates &&
             (!keeps_types || (entry.pops == old.pops && entry.push == old.push));
    };
    if (!policy.wants_valid && random_.one_in(4)) {
      // Neighbours in the table have nearly the same typing rule, such as the two forms of
      // `select`.
      const std::size_t index = static_cast<std::size_t>(instruction.opcode) + kOpcodeCount;
      instruction.opcode =
          static_cast<Opcode>((index + random_.pick({-2, -1, 1, 2})) % kOpcodeCount);
      if (info(instruction.opcode).immediates != old.immediates) vary_immediates(instruction);
    } else if (old.immediates != Immediates::kNone && !random_.one_in(3)) {
      vary_immediates(instruction);
    } else {
      std::size_t index = random_.below(kOpcodeCount);
      while (!is_alike(index)) index = (index + 1) % kOpcodeCount;
      instruction.opcode = static_cast<Opcode>(index);
    }
    return replace({offset, offset + instruction.size}, encode(instruction));
  }

  const Module& module_;
  const ByteRange body_;
  Random& random_;
  Scope scope_;
  std::vector<Point> points_;
};

}  // namespace

bool mutate_code(std::string& bytes, Random& random, const MutationPolicy& policy) {
  const auto [module, error] = inspect_module(bytes);
  const std::size_t count = module->functions.size() - module->imported_function_count;
  if (count == 0 || (error && !error->function)) return false;
  const std::uint32_t chosen = random.below(count);
  Sections sections(bytes);
  std::string& code = sections.payload(SectionId::kCode);
  std::vector<std::string> bodies = split_bodies(code);
  bodies[chosen] =
      CodeMutator(*module, module->imported_function_count + chosen, random).mutate(policy);
  code = join_bodies(bodies);
  bytes = sections.encode();
  return true;
}

}  // namespace borescope::fuzz
