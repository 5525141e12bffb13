// Real programs under real Nodes: they must not notice the recorder, and must replay.

#include "tests/recording/recorded_run.h"

namespace borescope::testing {
namespace {

using nlohmann::json;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Strings = std::vector<std::string>;

struct Case {
  Strings command;
  int calls = 0;  // At least.
  std::string skipped;
  std::string node;
  int status = 0;
};

std::ostream& operator<<(std::ostream& out, const Case& each) {
  return out << ::testing::PrintToString(each.command) << " on Node " << each.node;
}

class Program : public ::testing::TestWithParam<Case> {};

TEST_P(Program, BehavesAsUnrecordedAndReplays) {
  Strings command = GetParam().command;
  command[0] = program_path(command[0]);
  command.insert(command.begin(), node_path(GetParam().node));
  const RecordedRun run(command, {.environment = {"BORESCOPE_WASM_LOG_MIB=4"}});
  run.expect_as_unrecorded(GetParam().status);

  const json report = run.replay();
  EXPECT_EQ(report["divergences"], 0);
  EXPECT_GE(report["calls"], GetParam().calls);
  if (GetParam().skipped.empty()) {
    EXPECT_THAT(report["skipped"].get<Strings>(), IsEmpty());
  } else {
    EXPECT_THAT(report["skipped"].get<Strings>(), Contains(HasSubstr(GetParam().skipped)));
  }
}

const Case kCases[] = {
    {{"calls.mjs"}, 10000},
    {{"memory.mjs"}, 41},
    {{"memory64.mjs"}, 7},
    {{"failures.mjs"}, 2160},
    {{"linking.mjs"}, 77},
    {{"api.mjs"}, 21},
    {{"builtins.mjs"}, 7},
    {{"workers.mjs"}, 3},
    {{"threads.mjs"}, 7},
    {{"echoes.mjs"}, 30000},
    {{"contexts.mjs"}, 5},
    {{"realms.mjs"}, 6},
    {{"segments.mjs"}, 3},
    {{"imported.mjs"}, 2},
    {.command = {"uncaught.cjs"}, .calls = 1, .status = 1},
    {.command = {"uncaught.cjs", "trap"}, .calls = 2, .status = 1},
    {.command = {"killed.mjs", "exit"}, .calls = 2, .status = 3},
    {.command = {"killed.mjs", "kill"}, .calls = 2, .status = 137},
    {{"jspi.mjs", "recordable"}, 30},
    {{"jspi.mjs", "overtaken"}, 64},
    {{"jspi.mjs", "inside"}, 7},
    {{"jspi.mjs", "converted"}, 2, "an object for a number"},
    {{"jspi.mjs", "plainly"}, 1, "suspended"},
    {{"unrecordable.mjs", "deep"}, 703},
    {{"unrecordable.mjs", "deepInWasm"}, 3},
    {{"unrecordable.mjs", "halfWritten"}, 3},
    {{"unrecordable.mjs", "crowded"}, 2, "once it is rewritten"},
    {{"unrecordable.mjs", "foreignImport"}, 2, "shares the function \"add\""},
    {{"unrecordable.mjs", "foreignElement"}, 1, "given a function of an instance that is not"},
    {{"unrecordable.mjs", "grownUnseen"}, 1, "was linked to one that is"},
    {{"unrecordable.mjs", "otherRealm"}, 1, "shares the memory"},
    {{"unrecordable.mjs", "halfFilled"}, 1, "an instantiation failed"},
    {{"unrecordable.mjs", "overflow"}, 2, "the stack overflowed"},
    {{"unrecordable.mjs", "mutualOverflow"}, 900, "the stack overflowed"},
    {{"unrecordable.mjs", "timeout"}, 1, "terminated"},
    {{"unrecordable.mjs", "full"}, 60, "its log reached 4 MiB"},
    {{"calls.mjs"}, 10000, "", "22"},
    {{"failures.mjs"}, 2160, "", "22"},
    {{"api.mjs"}, 21, "", "22"},
    {{"contexts.mjs"}, 5, "", "22"},
    {{"threads.mjs"}, 7, "", "22"},
    {{"memory.mjs"}, 41, "", "24"},
    {{"builtins.mjs"}, 7, "", "24"},
    {{"api.mjs"}, 0, "lacks multi-memory", "20"},
    {{"linking.mjs"}, 0, "lacks multi-memory", "20"},
};
INSTANTIATE_TEST_SUITE_P(Node, Program, ::testing::ValuesIn(kCases));

TEST(BareHost, Records) {
  const RecordedRun run({program_path("bare.js")}, {.folder = source_path("traces/overrun")},
                        {"--loop", "complete"});
  EXPECT_EQ(run.outcome.out, "0 12\n") << run.outcome.err;
  const json report = run.replay();
  EXPECT_EQ(report["calls"], 4);
  EXPECT_EQ(report["checked_memories"], 1);
}

TEST(BareHost, IsStillToldWhyItsInstantiationHung) {
  const RecordedRun run({source_path("traces/instantiate.js")}, {}, {"--loop", "none"});
  const json findings = json::parse(run_borescope({"why", run.trace, "--json"}).out)["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cause"], "loop-not-pumped");
}

class Package : public ::testing::TestWithParam<const char*> {
 protected:
  RecordedRun run_{{node_path(), source_path(fmt::format("tests/wasm-real/{}.mjs", GetParam()))}};
  void SetUp() override {
    ASSERT_EQ(run_.outcome.out,
              contents(source_path(fmt::format("tests/wasm-real/expected/{}.txt", GetParam()))))
        << run_.outcome.err;
  }
};

TEST_P(Package, PrintsItsOutputAndReplays) {
  const json report = run_.replay();
  EXPECT_EQ(report["divergences"], 0);
  EXPECT_THAT(report["skipped"], IsEmpty());
  EXPECT_GT(report["steps"], 500'000);
}

INSTANTIATE_TEST_SUITE_P(Real, Package,
                         ::testing::Values("as-sha256", "sqljs", "resvg", "dart-fmt", "pyodide",
                                           "vips"));

TEST(SpecSuite, BehavesAsUnrecordedAndReplaysButForEngineDependence) {
  const std::optional<std::string> suite = corpus_path("wasm-spec");
  if (!suite) GTEST_SKIP() << kNoCorpora;
  const RecordedRun run({node_path(), program_path("spec.mjs"), *suite});
  run.expect_as_unrecorded();
  EXPECT_GT(std::ranges::count(run.outcome.out, '\n'), 250);

  const json report = json::parse(run_borescope({"replay", run.trace, "--json"}).out);
  EXPECT_GT(report["calls"], 50'000);
  for (const json& divergence : report["diverged"]) {
    // The scripts on relaxed SIMD and on NaNs in vectors, which return such bits at once.
    const std::string message = divergence["message"];
    std::smatch last;
    ASSERT_TRUE(std::regex_search(message, last, std::regex(R"((\d+) made a NaN)"))) << message;
    EXPECT_LT(divergence["step"].get<std::uint64_t>() - std::stoull(last[1]), 10) << message;
  }
}

TEST(Trace, GrowsWithWhatCrossesAndNotWithSteps) {
  const auto record = [](const char* rounds) {
    const RecordedRun run({node_path(), program_path("busy.mjs"), rounds});
    const json attachments =
        json::parse(contents(run.trace))["metadata"]["borescope"]["attachments"];
    return std::pair(run.replay()["steps"].get<std::uint64_t>(), attachments.dump().size());
  };
  const auto [few_steps, small] = record("10");
  const auto [many_steps, large] = record("3000000");
  EXPECT_GT(many_steps, 100'000 * few_steps);
  EXPECT_NEAR(large, small, 100);
}

TEST(Trace, NamesBytesThatTheHostOnlyMoves) {
  const RecordedRun run({node_path(), program_path("echoes.mjs")});
  const json attachments = json::parse(contents(run.trace))["metadata"]["borescope"]["attachments"];
  // 30,000 calls get 256 random bytes each.
  EXPECT_LT(attachments.dump().size(), 30'000 * 256 / 10);
}

TEST(Trace, FoldsShortCallsPastTenThousandAndCountsThemAll) {
  const RecordedRun run({node_path(), program_path("echoes.mjs")});
  const json document = json::parse(contents(run.trace));
  std::uint64_t next = 0;
  int slices = 0;
  for (const json& event : document["traceEvents"]) {
    if (event["cat"] != "wasm.call") continue;
    ASSERT_EQ(event["args"]["call"], next);
    ASSERT_TRUE(next >= 10'000 || event["args"]["label"] == "stir") << event;
    next += event["args"].value("calls", 1);
    ++slices;
  }
  EXPECT_EQ(next, 30'000);
  EXPECT_LT(slices, 15'000);
}

}  // namespace
}  // namespace borescope::testing
