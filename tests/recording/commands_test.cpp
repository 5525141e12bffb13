// `step`, `replay --steps` and `wasm extract` on recorded traces.

#include <filesystem>

#include "tests/recording/recorded_run.h"

namespace borescope::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<json> events_named(const std::string& trace, const std::string& name) {
  std::vector<json> found;
  const json document = json::parse(contents(trace));
  std::ranges::copy_if(document["traceEvents"], std::back_inserter(found),
                       [&](const json& event) { return event["name"] == name; });
  return found;
}

const RecordedRun& ledger() {
  static const RecordedRun run({node_path(), source_path("traces/overrun/ledger.mjs")});
  return run;
}

TEST(Walk, IsAsTheDocsShowIt) {
  const std::string docs = contents(source_path("docs/first-steps.md"));
  std::vector<std::string> arguments = {"--sources", source_path("traces/overrun")};
  const std::regex prompt(R"(\(borescope\) ([^\n]*)\n)");
  for (std::sregex_iterator match(docs.begin(), docs.end(), prompt), end; match != end; ++match) {
    arguments.insert(arguments.end(), {"-e", (*match)[1]});
  }
  ASSERT_EQ(arguments.size(), 2 + 2 * 2);
  const Outcome walk = ledger().step(arguments);
  EXPECT_THAT(walk.out, HasSubstr("22 |     to[index] = from[index];"));
  EXPECT_THAT(std::regex_replace(docs, prompt, ""), HasSubstr(walk.out));
}

TEST(Step, OpensAtTheTrapAndReadsNoFileUnasked) {
  EXPECT_EQ(ledger().outcome.status, 1);
  const Outcome opened = run_borescope({"step", ledger().trace, "-e", "bt"},
                                       {.folder = source_path("traces/overrun")});
  EXPECT_EQ(opened.status, 1);
  EXPECT_THAT(opened.out, HasSubstr("Trap: out of bounds memory access"));
  EXPECT_THAT(opened.out, HasSubstr("ledger.c:40"));
  EXPECT_THAT(opened.out, Not(HasSubstr("report(account")));
}

TEST(Step, ShowsTheOffsetThatV8GivesUnrecorded) {
  const Outcome plain = run({node_path(), source_path("traces/overrun/ledger.mjs")});
  const std::uint32_t offset = ledger().state({})["offset"];
  EXPECT_THAT(plain.err, HasSubstr(fmt::format("]:{:#x})", offset)));
}

TEST(Step, FindsTheCallOfASlice) {
  const std::vector<json> slices = events_named(ledger().trace, "wasm.call");
  ASSERT_EQ(slices.size(), 5009);
  const auto slice =
      std::ranges::find_if(slices, [](const json& each) { return each["args"]["call"] == 20; });
  const json& args = (*slice)["args"];
  EXPECT_EQ(args["label"], "deposit");
  const json state = ledger().state({"--instance", args["instance"].dump(), "--call", "20"});
  EXPECT_EQ(state["name"], "deposit");
  EXPECT_EQ(state["locals"][1]["value"], "5");  // Day 12, after eight calls to open the accounts.

  EXPECT_THAT(ledger().step({"--call", "5009"}).err, HasSubstr("there is no call 5009"));
  EXPECT_THAT(ledger().step({"--instance", "999999"}).err, HasSubstr("no recorded instance"));
}

TEST(Step, GoesBackOverHostWritesToTheSameState) {
  const json direct = ledger().state({"--at", "900"});
  EXPECT_EQ(ledger().state({"-e", "goto 900"}), direct);
  EXPECT_EQ(ledger().state({"-e", "goto 3", "-e", "goto 900"}), direct);
}

TEST(Step, ChoosesTheThreadThatTrapped) {
  const RecordedRun run({node_path(), program_path("workers.mjs")});
  const Outcome opened = run.step({"-e", "bt"});
  EXPECT_THAT(opened.out, HasSubstr("integer divide by zero"));
  EXPECT_THAT(opened.err, HasSubstr("--instance"));
}

TEST(Step, LeadsToAnExceptionThatEndedTheProgram) {
  const RecordedRun run({node_path(), program_path("uncaught.cjs")});
  EXPECT_THAT(run.step({"-e", "bt"}).out,
              HasSubstr("Uncaught exception: Error: from an import\nstep 0: outer"));
  EXPECT_THAT(ledger().step({"-e", "bt"}).err, Not(HasSubstr("exception")));
}

TEST(Step, EntersACallThatNeverReturned) {
  const RecordedRun run({node_path(), program_path("killed.mjs")}, {}, {"--timeout", "2", "--"});
  EXPECT_EQ(run.outcome.status, 124);
  EXPECT_THAT(run.replay()["notes"].dump(), HasSubstr("inside a call that never returned"));
  const json state = run.state({"--call", "1", "-e", "si 500003"});
  EXPECT_EQ(state["name"], "spin");
  EXPECT_EQ(state["stack"][0]["value"], "1234");
}

TEST(Replay, WritesARangeOfStepsThatCanBeSteppedToo) {
  const std::string output = ledger().scratch.path("steps.json");
  EXPECT_EQ(run_borescope({"replay", ledger().trace, "--steps", "100:250", "-o", output}).status,
            0);
  const std::vector<json> steps = events_named(output, "wasm.step");
  ASSERT_EQ(steps.size(), 150);
  EXPECT_EQ(steps[7]["args"]["offset"], ledger().state({"--at", "107"})["offset"]);
  EXPECT_EQ(json::parse(run_borescope({"step", output, "--json"}).out), ledger().state({}));
}

TEST(Replay, RefusesRangesThatMakeNoSenseAndLosesNothing) {
  const std::string kept = ledger().scratch.write("kept.json", "kept");
  for (const char* range : {"5", "9:3", "10:", "900000:900001"}) {
    EXPECT_EQ(run_borescope({"replay", ledger().trace, "--steps", range, "-o", kept}).status, 2);
  }
  EXPECT_EQ(contents(kept), "kept");
  EXPECT_EQ(
      run_borescope({"replay", ledger().trace, "--steps", "0:9", "-o", ledger().trace}).status, 2);
  EXPECT_EQ(run_borescope({"replay", ledger().trace, "--max-steps", "50"}).status, 2);
}

TEST(Extract, WritesTheOriginalModule) {
  const Outcome extracted =
      run_borescope({"wasm", "extract", ledger().trace, "-o", ledger().scratch.path("a/b")});
  ASSERT_EQ(extracted.status, 0) << extracted.err;
  EXPECT_EQ(contents(extracted.out.substr(0, extracted.out.size() - 1)),
            contents(source_path("traces/overrun/ledger.wasm")));
}

TEST(Extract, WritesNothingOutsideItsFolder) {
  const Scratch scratch;
  const std::string trace =
      scratch.write("trace.json", R"({"traceEvents":[],"metadata":{"borescope":
    {"format_version":1,"attachments":[{"name":"module-/../../out.wasm","base64":"AA=="},
                                       {"name":"../out.wasm","base64":"AA=="}]}}})");
  std::filesystem::create_directories(scratch.path("in/module-"));
  EXPECT_EQ(run_borescope({"wasm", "extract", trace, "-o", scratch.path("in")}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out.wasm")));
}

}  // namespace
}  // namespace borescope::testing
