// Variables, types and lines from damaged DWARF. An input is a module that exports `run`, and only
// its debug sections are mutated.

#include "core/debug/state_json.h"
#include "core/prompt/prompt.h"
#include "core/wasm/decoder.h"
#include "fuzz/generator/random.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

constexpr std::uint64_t kStepLimit = 2000;
constexpr int kStops = 4;
constexpr int kUnfoldedLevels = 3;
constexpr std::uint64_t kUnfoldedParts = 4;

void unfold(const replay::DatumReader& reader, const replay::NamedDatum& named, int levels) {
  check_terminal_text(named.name + datum_text(reader, named.datum), "a value");
  check_terminal_text(replay::definition_text(reader.types(), *named.datum.type), "a type");
  const replay::Parts parts = levels > 0 ? parts_of(reader, named.datum) : replay::Parts();
  for (std::uint64_t index = 0; index < std::min(parts.count, kUnfoldedParts); ++index) {
    unfold(reader, parts.at(index), levels - 1);
  }
}

void check(std::string_view bytes) {
  announce(bytes, "step FILE --invoke run");
  const auto module = wasm::decode_module(std::string(bytes));
  if (!module) return tally("invalid modules");
  auto program = replay::open_module(std::make_shared<replay::ModuleSymbols>(*module, ""),
                                     {.function = "run", .output = -1, .error = -1});
  if (!program) return tally("modules without `run`");
  replay::Session session(std::move(*program));
  session.go_to(kStepLimit);
  const std::optional<std::uint64_t> length = session.debugger().total_steps();
  if (!length) return tally("long runs");

  replay::Prompt prompt(session, [](std::string_view text) {
    check_terminal_text(std::string(text), "the prompt's answer");
  });
  for (int stop = 1; stop <= kStops; ++stop) {
    session.go_to(*length * stop / (kStops + 1));
    const replay::Scope scope = session.scope();
    for (const auto& variable : scope.variables())
      unfold(scope.reader(), variable, kUnfoldedLevels);
    if (!nlohmann::json::accept(state_json(session))) fail({"the state is not JSON"});
    for (const char* command :
         {"bt", "info globals", "p same.next->level + row[1] + numbers[1][1] + kBlue",
          "p *(Node *)&node", "p pair.second", "tbreak sum if pair.first > 1",
          "tbreak variables.cpp:46", "next", "reverse-step", "origin index", "finish", "delete"}) {
      tally(prompt.execute(command) ? "commands obeyed" : "commands refused");
    }
  }
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

// It changes a few bytes in place, since DWARF is full of offsets.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t,
                                    unsigned seed) {
  using namespace borescope;
  constexpr std::uint32_t kMostBytes = 8;
  const auto module = wasm::inspect_module(std::string(fuzz::as_text(data, size))).module;
  std::vector<wasm::ByteRange> ranges;
  for (const wasm::Section& section : module->sections) {
    if (!section.name.starts_with(".debug_") || section.payload.empty()) continue;
    ranges.insert(ranges.end(), section.name == ".debug_info" ? 4 : 1, section.payload);
  }
  if (ranges.empty()) return size;
  fuzz::Random random(seed);
  const wasm::ByteRange range = ranges[random.below(ranges.size())];
  const std::uint32_t first = range.begin + random.below(range.size());
  const std::uint32_t count = std::min(1 + random.below(kMostBytes), range.end - first);
  LLVMFuzzerMutate(data + first, count, count);
  return size;
}
