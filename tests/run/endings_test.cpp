// The ways in which a run ends, or cannot begin.

#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

// Prints 1,000 lines, and then does `ending` while a promise is stuck.
std::string stuck_then(const Scratch& scratch, const std::string& ending) {
  return scratch.write("main.mjs",
                       "for (let line = 0; line < 1000; line++) console.log(line);\n"
                       "setTimeout(() => { " +
                           ending +
                           " });\n"
                           "const alive = setTimeout(() => {}, 100_000);\n"
                           "await new Promise((resolve) => (globalThis.gate = { resolve }));\n");
}

TEST(Ending, ACrashOrSigkillLosesNoEvent) {
  const Scratch scratch;
  for (const auto& [name, number] :
       {std::pair("SIGKILL", SIGKILL), std::pair("SIGABRT", SIGABRT)}) {
    const Traced run(
        {stuck_then(scratch, std::string("process.kill(process.pid, '") + name + "')")},
        {.folder = scratch.folder()});
    EXPECT_EQ(run.outcome.status, 128 + number);
    EXPECT_EQ(run.events("console.message").size(), 1000);
    EXPECT_THAT(places_of(run.why()["findings"][0]["chain"]), Contains("main.mjs:4"));
  }
}

TEST(Ending, CtrlCAndSigtermCaptureTheStateFirst) {
  const Scratch scratch;
  for (const auto& [name, number] : {std::pair("SIGINT", SIGINT), std::pair("SIGTERM", SIGTERM)}) {
    std::signal(number, SIG_DFL);
    const Traced run(
        {stuck_then(scratch, std::string("process.kill(process.ppid, '") + name + "')")});
    EXPECT_EQ(run.outcome.status, 128 + number);
    // The signal must be passed on in time, so a busy machine may not get to search the heap.
    if (run.why()["findings"][0]["held_by"] != Json({"gate", "resolve"})) {
      EXPECT_THAT(run.outcome.err, HasSubstr("`held_by` is unknown"));
    }
    EXPECT_THAT(run.outcome.err, HasSubstr("stuck here"));
  }
}

TEST(Ending, AnyCommandOpensTheSpoolOfARunThatWasKilled) {
  const Scratch scratch;
  const std::string trace = scratch.write("trace.json", "an earlier trace");
  const std::string script =
      stuck_then(scratch, "process.kill(process.ppid, 'SIGKILL'); process.abort()");
  EXPECT_EQ(run_borescope({"run", "-o", trace, script}, {.folder = scratch.folder()}).status,
            128 + SIGKILL);
  EXPECT_EQ(contents(trace), "an earlier trace");

  std::string spool;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch.folder())) {
    if (entry.path().extension() == ".spool") spool = entry.path();
  }
  EXPECT_EQ(Json::parse(run_borescope({"info", "--json", spool}).out)["categories"]["console"],
            1000);
  EXPECT_THAT(places_of(why(spool)["findings"][0]["chain"]), Contains("main.mjs:4"));
  EXPECT_EQ(run_borescope({"dump", spool, "-o", trace}).status, 1);
  EXPECT_EQ(events_named(Json::parse(contents(trace)), "console.message").size(), 1000);
}

TEST(Ending, ATimeoutStopsTheWholeProcessGroup) {
  const Scratch scratch;
  const Traced run({"--timeout", "0.5", "--", "sh", "-c",
                    R"(trap '' TERM; sleep 100 & echo $! >"$0"; wait)", scratch.path("pid")});
  EXPECT_EQ(run.outcome.status, 124);
  const std::string state =
      testing::run({"ps", "-o", "stat=", await_line(scratch.path("pid"))}).out;
  EXPECT_TRUE(state.empty() || state.starts_with('Z')) << state;
}

TEST(Ending, FailOnHangTurnsOnlyASilentExitIntoAFailure) {
  const std::string silent = source_path("tests/hangs/programs/bare-main.cjs");
  EXPECT_EQ(Traced({silent}).outcome.status, 0);
  EXPECT_EQ(Traced({"--fail-on-hang", silent}).outcome.status, 1);
  EXPECT_EQ(Traced({"--fail-on-hang", "--", "node", "-e", "1"}).outcome.status, 0);
}

TEST(Ending, RepeatStopsAtTheFirstFindingAndKeepsThatTrace) {
  const Scratch scratch;
  const Traced run({"--repeat", "10", scratch.write("flaky.mjs", R"(
    import fs from 'node:fs';
    fs.appendFileSync('runs', '.');
    if (fs.statSync('runs').size === 3) await new Promise((resolve) => resolve);)")},
                   {.folder = scratch.folder()});
  EXPECT_EQ(contents(scratch.path("runs")), "...");
  EXPECT_THAT(run.outcome.err, HasSubstr("run 3 of 10 has a finding"));
  EXPECT_EQ(run.why()["verdict"], "hung");
}

TEST(Ending, AFullDiskStopsTheRecordingAndNotTheProgram) {
  const Scratch scratch;
  const std::string script = scratch.write("main.mjs", R"(
    for (let round = 0; round < 20_000; round++) await new Promise(setImmediate);
    console.log('finished');)");
  const Traced run({"--", "prlimit", "--fsize=2097152", "node", script});
  EXPECT_EQ(run.outcome.status, 0);
  EXPECT_EQ(run.outcome.out, "finished\n");
  EXPECT_THAT(run.outcome.err, HasSubstr("recording stopped, and the program goes on"));
  EXPECT_EQ(run.why()["verdict"], "unknown");
}

TEST(Ending, OnlyAPrivateTraceIsLeft) {
  const Traced run({"--", "node", "-e", "1"});
  EXPECT_EQ(fs::status(run.path).permissions(), fs::perms{0600});
  EXPECT_EQ(std::distance(fs::directory_iterator(run.scratch.folder()), {}), 1);
}

TEST(Refusal, IsOneLineAndLeavesAnEarlierTraceAlone) {
  const Scratch scratch;
  const std::string earlier = scratch.write("earlier.json", "an earlier trace");
  const std::string script = scratch.write("main.js", "console.log('ran')");
  const std::pair<Words, const char*> refusals[] = {
      {{"run", "-o", earlier, scratch.path("missing.js")}, "missing.js: No such file"},
      {{"run", "-o", earlier, "--", "no-such-program"}, "no-such-program"},
      {{"run", "-o", scratch.path("nowhere/trace.json"), script}, "nowhere/trace.json"},
      {{"run", "-o", scratch.folder(), script}, "directory"},
      {{"run", "-o", script, script}, "would replace"},
      {{"run", "--timeout", "0", script}, "--timeout"},
      {{"why", script}, "main.js"},
      {{"info", script}, "main.js"},
      {{"why", scratch.path("missing.json")}, "missing.json"},
      {{"dump", "999999999"}, "no process"},
      {{"dump", std::to_string(getpid())}, "not traced"}};
  for (const auto& [arguments, cause] : refusals) {
    const Outcome outcome = run_borescope(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_EQ(outcome.out, "") << cause;
    EXPECT_THAT(outcome.err, MatchesRegex("borescope: [^\n]+\n"));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(contents(earlier), "an earlier trace");
}

}  // namespace
}  // namespace borescope::testing
