#include <gmock/gmock.h>

#include <semaphore>

#include "tests/hangs/programs.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AnyOfArray;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

const Launch kInPrograms{.folder = source_path("tests/hangs/programs")};

// A file in lib/ belongs to the program that it is named after.
Words marks_of(const std::string& program, const std::string& marker) {
  const fs::path folder = kInPrograms.folder;
  Words places = marked_places(folder / program, marker);
  for (const fs::path& file : fs::directory_iterator(folder / "lib")) {
    if (file.stem() == fs::path(program).stem().string() + "-plugin") {
      places.append_range(marked_places(file, marker));
    }
  }
  return places;
}

void check(const std::string& node, const Program& program) {
  SCOPED_TRACE(node + " " + program.name);
  const bool stopped = program.is_stopped();
  const Traced run({"--timeout", program.patience(), "--", node, program.name}, kInPrograms);
  const Json report = run.why();
  if (program.is_healthy()) {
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
  const Words culprits = marks_of(program.name, "CULPRIT");
  if (!culprits.empty() && !holder_is_gone) {
    EXPECT_THAT(places_of_clues(finding["culprit"]), Contains(AnyOfArray(culprits)))
        << run.outcome.err;
  }
}

using Listed = ::testing::TestWithParam<Program>;

// Builds differ in where their builtins run, in their frame pointers and in V8's own faults.
TEST_P(Listed, IsDiagnosedOnEveryNode) {
  // One that must be stopped spends its time waiting, and another would only share the cores.
  std::counting_semaphore<> room(GetParam().is_stopped() ? 3 : 2);
  std::vector<std::jthread> runs;
  for (const std::string& node : all_nodes()) {
    room.acquire();
    runs.emplace_back([&, node] {
      check(node, GetParam());
      room.release();
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, Listed, ::testing::ValuesIn(listed_programs()), name_of_program);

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

TEST(Report, IsTheSameOnEveryNode) {
  // With room to spare, no collection takes a stuck promise before the end.
  for (const char* program : {"async-mutex-leaked.mjs", "refresh-awaits-itself.mjs",
                              "event-behind-a-flag.mjs", "main-reads-to-the-end.cjs"}) {
    std::string first;
    for (const std::string& node : all_nodes()) {
      const Traced run({"--", node, "--min-semi-space-size=64", program}, kInPrograms);
      const Outcome report = run_borescope({"why", run.path});
      EXPECT_EQ(report.status, 1);
      EXPECT_THAT(run.outcome.err, HasSubstr(report.out));
      // What the recording lacks, and the way through Node's own objects, depend on the build.
      const std::string told = report.out.substr(
          0, std::min(report.out.find("  held by:"), report.out.find("  limit:")));
      if (first.empty()) first = told;
      EXPECT_EQ(told, first) << node;
    }
  }
}

TEST(Report, WithoutCountsGivesNoAdviceAndSaysHowToGetThem) {
  const Json finding =
      Traced({"--no-counts", "event-behind-a-flag.mjs"}, kInPrograms).why()["findings"][0];
  EXPECT_EQ(finding["culprit"], Json::array());
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr("run --explain"));
}

TEST(Report, CallsALineInALibraryALead) {
  const Scratch scratch;
  fs::create_directory(scratch.path("node_modules"));
  scratch.write("node_modules/gate.cjs",
                "module.exports = (open) => new Promise((resolve) => {\n"
                "  if (open) resolve();\n"
                "});\n");
  const Traced run(
      {scratch.write("main.cjs", "(async () => { await require('gate.cjs')(false); })();")});
  const Json finding = run.why()["findings"][0];
  EXPECT_EQ(places_of_clues(finding["culprit"]), Words{"gate.cjs:2"});
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr("may be only a symptom"));
}

TEST(Report, BlamesTheLineThatQueuesMicrotasksWhereverTheLoopIsCaught) {
  const Scratch scratch;
  const Traced run({"--timeout", "2.5", scratch.write("main.mjs", R"(function isIdle() {
      for (let step = 0; step < 10_000; step++) globalThis.step = step;
    }
    while (!isIdle())
      await null;)")});
  EXPECT_EQ(places_of_clues(run.why()["findings"].at(0)["culprit"]), Words{"main.mjs:5"});
}

TEST(Report, DoesNotAskAWaitForAllSlotsToGiveThemBack) {
  const Scratch scratch;
  scratch.write("node_modules/slots.mjs", R"(
    let free = 2;
    export const waiting = [];
    export const slots = {
      acquire: () => new Promise((resolve) => (free-- > 0 ? resolve() : waiting.push(resolve))),
      release() {},
      drain: () => Promise.all([slots.acquire(), slots.acquire()]),
    };)");
  const Traced run({scratch.write("main.mjs", R"(import { slots } from './node_modules/slots.mjs';
    async function work() { await slots.acquire(); slots.release(); }
    await work();
    await slots.drain();)")});
  EXPECT_THAT(places_of_clues(run.why()["findings"].at(0)["culprit"]), Not(Contains("main.mjs:4")));
}

TEST(Counts, ExplainTakesThemUnderALauncherToo) {
  const Scratch scratch;
  fs::create_directory(scratch.path("node_modules"));
  const std::string launcher =
      scratch.write("node_modules/launch.mjs", "await import(process.argv[2]);");
  const std::string program = kInPrograms.folder + "/event-behind-a-flag.mjs";
  EXPECT_EQ(places_of_clues(Traced({launcher, program}).why()["findings"][0]["culprit"]), Words());
  EXPECT_THAT(
      places_of_clues(Traced({"--explain", launcher, program}).why()["findings"][0]["culprit"]),
      Contains(marked_places(program, "CULPRIT")[0]));
}

TEST(Counts, LeaveTheProgramsOwnCoverageAsItIs) {
  const auto coverage = [](Words command) {
    const Scratch scratch;
    command.insert(command.end(), {"node", "event-behind-a-flag.mjs"});
    run(command,
        {.folder = kInPrograms.folder, .environment = {"NODE_V8_COVERAGE=" + scratch.folder()}});
    const Json written = Json::parse(contents(fs::directory_iterator(scratch.folder())->path()));
    return std::ranges::find_if(
               written["result"],
               [](const Json& script) {
                 return script["url"].get<std::string>().ends_with("event-behind-a-flag.mjs");
               })
        ->at("functions");
  };
  const Scratch output;
  EXPECT_EQ(coverage({build_path("bin/borescope"), "run", "--explain", "-o", output.path("t.json"),
                      "--"}),
            coverage({}));
}

TEST(Parked, CallsAreListedByWhyAndNotByRun) {
  const Traced run({"unreferenced-watchdog.cjs"}, kInPrograms);
  const Json parked = run.why()["parked"];
  ASSERT_EQ(parked.size(), 1);
  EXPECT_EQ(place_of(parked[0]["at"]), "unreferenced-watchdog.cjs:2");
  EXPECT_THAT(run_borescope({"why", run.path}).out,
              HasSubstr(parked[0]["what"].get<std::string>()));
  EXPECT_THAT(run.outcome.err, Not(HasSubstr("watchdog()")));
}

TEST(Roots, AHangInCodeFromTheCommandLineIsFound) {
  for (const std::string& node : all_nodes()) {
    const Traced run({"--", node, "-e", "(async () => { await new Promise((r) => r); })()"});
    EXPECT_EQ(run.why()["verdict"], "hung") << node;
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
  const Json report = Traced({"--no-snapshot", "async-mutex-leaked.mjs"}, kInPrograms).why();
  EXPECT_EQ(report["verdict"], "hung");
  EXPECT_EQ(report["findings"][0]["held_by"], Json::array());
  EXPECT_THAT(report["limits"].get<Words>(), Contains(HasSubstr("`held_by` is unknown")));
}

TEST(Limits, ALargeHeapIsSearchedOnlyNearTheWaiters) {
  const Json near = Traced({"--snapshot-limit", "1", "async-mutex-leaked.mjs"}, kInPrograms).why();
  EXPECT_THAT(near["findings"][0]["held_by"].get<Words>(),
              ::testing::ElementsAre(::testing::_, "_queue", "[0]", "resolve"));
  const Json dropped = Traced({"--snapshot-limit", "1", "bare-main.cjs"}, kInPrograms).why();
  EXPECT_EQ(dropped["verdict"], "hung");
  EXPECT_EQ(dropped["findings"][0]["held_by"], Json::array());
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

}  // namespace
}  // namespace borescope::testing
