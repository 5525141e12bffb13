#include "core/wasm/decoder.h"
#include "core/wasm/source/assembler.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/structure/minimiser.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/structure/proposals.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

std::string valid_module(int seed) {
  Random random(seed);
  return generate_module(random, 1 + seed % 100);
}

std::string text_module(const std::string& fields) {
  return wasm::assemble("(module " + fields + ")").value();
}

TEST(Outline, SpansEveryByteOnceAndCountsAsTheDecoderDoes) {
  for (int seed = 0; seed < 300; ++seed) {
    const std::string bytes = valid_module(seed);
    const auto module = wasm::decode_module(bytes).value();
    const Outline outline(bytes);
    EXPECT_EQ(outline.count(Space::kType), module->types.size());
    EXPECT_EQ(outline.count(Space::kFunction), module->functions.size());
    EXPECT_EQ(outline.count(Space::kGlobal), module->globals.size());
    EXPECT_EQ(outline.count(Space::kData), module->data.size());

    Random random(seed);
    for (const std::string& input : {bytes, put_field_off(bytes, random), bytes.substr(0, seed)}) {
      const Outline parts(input);
      std::vector<Edit> unchanged;
      std::string leaves;
      for (std::uint32_t index = 0; index < parts.parts().size(); ++index) {
        if (parts.parts()[index].kind < PartKind::kLength) continue;
        unchanged.push_back({index, std::string(parts.view(parts.parts()[index]))});
        leaves += unchanged.back().bytes;
      }
      EXPECT_EQ(leaves, input) << seed;
      EXPECT_EQ(parts.rewrite(unchanged), input) << seed;
    }
  }
}

TEST(Minimiser, RemovesAndRenumbersWhatTheFaultDoesNotNeed) {
  const auto has_fault = [](const std::string& bytes) {
    const auto error = wasm::inspect_module(bytes).error;
    return error && error->message.starts_with("global.set expected a mutable global");
  };
  const std::string bytes = text_module(R"(
      (import "m" "f" (func (param f32))) (memory 1) (data "abc")
      (global (mut i32) (i32.const 1)) (global i64 (i64.const 77))
      (func (export "g") (result i32) (i32.load (i32.const 4)))
      (func (param f64) (call 0 (f32.const 1))
        (loop (if (global.get 0) (then (global.set 1 (i64.const 5)))))))");
  const std::string smallest =
      minimise_module(bytes, has_fault, std::chrono::steady_clock::time_point::max());
  Sections expected(text_module("(global i32 (i32.const 0)) (func (global.set 0))"));
  expected.erase(wasm::SectionId::kCustom);
  EXPECT_EQ(smallest, expected.encode());
}

TEST(Proposals, EachProbeIsValidAndNeedsItsProposal) {
  ASSERT_EQ(proposal_probes().size(), Proposals().size());
  for (std::size_t index = 0; const FeatureProbe& probe : proposal_probes()) {
    EXPECT_TRUE(wasm::decode_module(probe.module)) << probe.name;
    EXPECT_TRUE(proposals_used(Outline(probe.module))[index++]) << probe.name;
  }
  for (const FeatureProbe& probe : later_proposal_probes()) {
    const auto error = wasm::inspect_module(probe.module).error;
    ASSERT_TRUE(error) << probe.name;
    EXPECT_TRUE(std::ranges::any_of(
        probe.refusals, [&](std::string_view part) { return error->message.contains(part); }))
        << probe.name << ": " << error->message;
  }
  EXPECT_FALSE(wasm::decode_module(dead_code_probe()));
}

TEST(Proposals, TheFirstVersionNeedsNone) {
  const std::string bytes = text_module(R"(
      (import "m" "g" (global i32)) (import "m" "t" (table 1 funcref)) (memory 1 2)
      (global i32 (global.get 0)) (elem (i32.const 0) 0) (data (i32.const 0) "a")
      (func (param i32 f64) (result i32)
        (call_indirect (type 0) (memory.size) (f64.load (i32.const 0)) (i32.const 0))))");
  EXPECT_EQ(proposals_used(Outline(bytes)), Proposals());
}

TEST(Trials, AreValidOrBreakATypingRule) {
  Random random(1);
  TrialMaker trials;
  int valid = 0;
  int ill_typed = 0;
  std::set<std::string> instructions_at_fault;
  for (int left = 20'000; left > 0; --left) {
    const auto error = wasm::inspect_module(trials.next(random)).error;
    if (!error) ++valid;
    if (!error || error->fault != wasm::Fault::kInvalid) continue;
    ++ill_typed;
    instructions_at_fault.insert(error->message.substr(0, error->message.find(' ')));
  }
  EXPECT_GT(valid, 5000);
  EXPECT_GT(ill_typed, 5000);
  EXPECT_GT(instructions_at_fault.size(), wasm::kOpcodeCount * 3 / 4);
}

TEST(Limits, AreReachedAndPassedByOne) {
  // The rest take a second each.
  constexpr std::size_t kSmallOnes = 18;
  for (std::size_t number = 0; number < kSmallOnes; ++number) {
    const auto error = wasm::inspect_module(limit_module(number).value()).error;
    EXPECT_EQ(error.transform([](const wasm::ModuleError& each) { return each.fault; }),
              number % 2 == 0 ? std::nullopt : std::optional(wasm::Fault::kOverLimit))
        << number;
  }
}

}  // namespace
}  // namespace borescope::fuzz
