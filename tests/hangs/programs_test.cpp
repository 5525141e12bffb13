// The programs of index.tsv. Their STUCK and CULPRIT marks are model-labelled.

#include <gmock/gmock.h>

#include <atomic>
#include <sstream>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AnyOfArray;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

const Launch kInPrograms{.folder = source_path("tests/hangs/programs")};

struct Program {
  std::string name;
  std::string ends;
  std::string cause;
};

std::vector<Program> listed_programs() {
  std::istringstream index(contents(source_path("tests/hangs/index.tsv")));
  index.ignore(100, '\n');
  std::vector<Program> programs;
  for (Program row; index >> row.name >> row.ends >> row.cause;) programs.push_back(row);
  return programs;
}

// A file in lib/ belongs to the program that it is named after.
Words marks_of(const std::string& program, const std::string& marker) {
  const fs::path folder = kInPrograms.folder;
  Words places = marked_places(folder / program, marker);
  const fs::path plugin = folder / "lib" / (fs::path(program).stem().string() + "-plugin.mjs");
  if (fs::exists(plugin)) places.append_range(marked_places(plugin, marker));
  return places;
}

Words blamed_places(const Json& finding) {
  Words places = places_of(finding["chain"]);
  places.push_back(place_of(finding["origin"]));
  for (const Json& item : finding["evidence"]) places.push_back(place_of(item["at"]));
  return places;
}

void check(const std::string& node, const Program& program) {
  SCOPED_TRACE(node + " " + program.name);
  const bool stopped = program.ends == "never";
  const Traced run({"--timeout", stopped ? "2.5" : "100", "--", node, program.name}, kInPrograms);
  const Json report = run.why();
  if (program.cause == "-") {
    EXPECT_EQ(report["verdict"], "ok") << run.outcome.err;
    EXPECT_EQ(run.outcome.out, "done\n");
    return;
  }
  EXPECT_TRUE(report["verdict"] == "hung" || (stopped && report["verdict"] == "waiting"));
  ASSERT_EQ(report["findings"].size(), 1) << run.outcome.err;
  const Json& finding = report["findings"][0];
  // A holder that is itself garbage is gone if a collection happened to come before the end.
  const bool holder_is_gone =
      (program.cause == "resolver-never-called" || program.cause == "await-cycle") &&
      finding["summary"].get<std::string>().contains("garbage-collected");
  EXPECT_EQ(finding["cause"], holder_is_gone ? "resolver-dropped" : program.cause);
  EXPECT_THAT(places_of(finding["chain"]), Contains(AnyOfArray(marks_of(program.name, "STUCK"))));
  if (const Words culprits = marks_of(program.name, "CULPRIT"); !culprits.empty()) {
    EXPECT_THAT(blamed_places(finding), Contains(AnyOfArray(culprits)));
  }
}

void check_all(const std::string& node, const std::vector<Program>& programs) {
  // Most of the time goes by in waiting for timeouts.
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < 3) {
    workers.emplace_back([&] {
      for (std::size_t at = 0; (at = next++) < programs.size();) check(node, programs[at]);
    });
  }
}

// Builds differ in where their builtins run, in their frame pointers and in V8's own faults.
TEST(Programs, AreDiagnosedOnEveryNode) {
  const std::vector<Program> programs = listed_programs();
  ASSERT_GT(programs.size(), 40);
  for (const std::string& node : all_nodes()) check_all(node, programs);
}

TEST(Programs, TypeScriptOutputIsReportedInItsSource) {
  const std::string source = kInPrograms.folder + "/typescript/uploader.ts";
  const Scratch output;
  const Outcome compiled =
      run({"node", source_path("tests/hangs/compile.mjs"), source, output.folder()});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  for (const char* target : {"ES5", "ES2016", "ES2022"}) {
    const Json report = Traced({output.path(std::string(target) + ".js")}).why();
    ASSERT_EQ(report["findings"].size(), 1) << target;
    const Json& finding = report["findings"][0];
    EXPECT_THAT(places_of(finding["chain"]), Contains(marked_places(source, "STUCK")[0])) << target;
    EXPECT_EQ(place_of(finding["origin"]), marked_places(source, "CULPRIT")[0]) << target;
    EXPECT_EQ(finding["held_by"], Json({"waiting", "[0]"})) << target;
  }
}

TEST(Report, ReadsLikeACompilersError) {
  // With room to spare, no collection takes a stuck promise before the end.
  for (const char* program : {"async-mutex-leaked.mjs", "refresh-awaits-itself.mjs",
                              "thousand-waiters.mjs", "throttle-drops-earlier-caller.mjs"}) {
    const Traced run({"--", all_nodes().front(), "--min-semi-space-size=64", program}, kInPrograms);
    const Outcome report = run_borescope({"why", run.path});
    EXPECT_EQ(report.status, 1);
    EXPECT_EQ(report.out, golden(std::string("hangs/golden/") + program + ".txt", report.out));
    EXPECT_THAT(run.outcome.err, HasSubstr(report.out));
  }
}

TEST(Report, HoldsNoValueOfTheProgramsStrings) {
  const Scratch scratch;
  const Traced run({scratch.write("main.mjs", R"(
    globalThis.sessions = { [process.env.KEY]: new Map() };
    await new Promise((resolve) => sessions[process.env.KEY].set(process.env.SECRET, { resolve }));
  )")},
                   {.environment = {"KEY=hunter2", "SECRET=swordfish"}});
  EXPECT_EQ(run.why()["findings"][0]["held_by"].back(), "resolve");
  EXPECT_THAT(contents(run.path), Not(HasSubstr("hunter2")));
  EXPECT_THAT(contents(run.path), Not(HasSubstr("swordfish")));
}

TEST(Report, ShowsControlCharactersOfTheSourceAsText) {
  const Scratch scratch;
  const Traced run({scratch.write("\x1b[2J.mjs", "await new Promise(() => '\x1b[31m');")});
  const std::string report = run_borescope({"why", run.path}).out;
  EXPECT_THAT(report, HasSubstr("[31m"));
  EXPECT_THAT(report, Not(HasSubstr("\x1b")));
}

TEST(Report, IsTheSameForASourceWithABomAndCrlf) {
  const Scratch scratch;
  const auto report_for = [&](const std::string& source) {
    return run_borescope({"why", Traced({scratch.write("main.cjs", source)}).path}).out;
  };
  const std::string clean =
      report_for("async function f() { await new Promise((r) => r);\n}\nf();\n");
  EXPECT_THAT(clean, HasSubstr("main.cjs:1:22"));
  EXPECT_EQ(report_for("\xef\xbb\xbf"
                       "async function f() { await new Promise((r) => r);\r\n}\r\nf();\r\n"),
            clean);
}

TEST(Limits, WithoutASnapshotTheHooksAloneGiveTheVerdict) {
  for (const Words& option : {Words{"--no-snapshot"}, Words{"--snapshot-limit", "1"}}) {
    Words arguments = option;
    arguments.emplace_back("async-mutex-leaked.mjs");
    const Json report = Traced(arguments, kInPrograms).why();
    EXPECT_EQ(report["verdict"], "hung");
    EXPECT_EQ(report["findings"][0]["held_by"], Json::array());
    EXPECT_THAT(report["limits"].get<Words>(), Contains(HasSubstr("`held_by` is unknown")));
  }
}

TEST(Limits, LackOfDataIsNeverOk) {
  const Traced off({"--promises", "off", "bare-main.cjs"}, kInPrograms);
  EXPECT_EQ(off.why()["verdict"], "unknown");
  EXPECT_EQ(run_borescope({"why", off.path}).status, 2);
  const Scratch scratch;
  EXPECT_EQ(why(scratch.write("foreign.json", R"({"traceEvents":[]})"))["verdict"], "unknown");
}

TEST(Noise, AllListsWhatBlocksNoRoot) {
  const Traced run({"idle-queue-consumer.mjs"}, kInPrograms);
  const Json report = run.why({"--all"});
  EXPECT_EQ(report["verdict"], "ok");
  ASSERT_FALSE(report["findings"].empty());
  EXPECT_EQ(report["findings"][0]["blocks_root"], false);
}

TEST(Noise, AHealthyExitTakesNoSnapshot) {
  const Json captures = Traced({"race-loser.mjs"}, kInPrograms)
                            .trace()["metadata"]["borescope"]["tables"]["captures"];
  const auto column =
      std::ranges::find(captures["fields"], "snapshot") - captures["fields"].begin();
  EXPECT_EQ(captures["rows"].at(0).at(column), "unneeded");
}

TEST(Scale, ADeepChainIsFoldedAndManyWaitersAreCounted) {
  const Scratch scratch;
  const Json deep =
      Traced({source_path("tests/bench/tracing/programs/deep-chain.mjs"), "20000"}).why();
  ASSERT_EQ(deep["findings"].size(), 1);
  EXPECT_LT(deep["findings"][0]["chain"].size(), 5);
  const Json wide =
      Traced({source_path("tests/bench/tracing/programs/many-waiters.mjs"), "20000"}).why();
  ASSERT_EQ(wide["findings"].size(), 1);
  EXPECT_EQ(wide["findings"][0]["count"], 20000);
}

}  // namespace
}  // namespace borescope::testing
