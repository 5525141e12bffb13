// The bare V8 host, under each of its event loops.

#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

const std::string kSample = source_path("traces/instantiate.js");
const std::string kBadImport = source_path("traces/instantiate-bad-import.js");
constexpr const char* kSettled = "hello from the start function\nthen: instantiated\n";

TEST(Policy, NoneLeavesTheTaskThatFinishesTheCompileQueued) {
  const Traced run({"--loop", "none", kSample});
  EXPECT_EQ(run.outcome.status, 0);
  EXPECT_EQ(run.outcome.out, "");
  EXPECT_EQ(run.why()["findings"][0]["cause"], "loop-not-pumped");
  EXPECT_TRUE(run.events("loop.pump").empty());

  const Json job = run.events("wasm.job").at(0);
  EXPECT_EQ(job["args"]["outcome"], "pending");
  EXPECT_EQ(job["args"]["bytes"], 45);
  const Json decode = run.events("wasm.DecodeModule").at(0);
  EXPECT_NE(decode["tid"], decode["pid"]);
  EXPECT_EQ(decode["args"]["job"], job["args"]["job"]);
  Words stranded;
  for (const Json& task : run.events("task.queued")) {
    if (task["args"]["never_ran"] == true) stranded.push_back(task["args"]["label"]);
  }
  EXPECT_THAT(stranded, Contains("AsyncCompileJob::StartForegroundTask"));
}

TEST(Policy, DrainIsARaceWhoseOutcomeTheVerdictFollows) {
  const Traced run({"--loop", "drain", kSample});
  EXPECT_EQ(run.why()["verdict"], run.outcome.out == kSettled ? "ok" : "hung");
  EXPECT_EQ(run.events("loop.pump").at(0)["args"]["wait"], "kDoNotWait");
}

TEST(Policy, WaitSettlesAndNeverReturns) {
  const Traced run({"--loop", "wait", "--timeout", "1.5", kSample});
  EXPECT_EQ(run.outcome.status, 124);
  EXPECT_EQ(run.outcome.out, kSettled);
  EXPECT_EQ(run.why()["findings"][0]["cause"], "waiting-for-no-work");
  EXPECT_EQ(run.events("loop.pump").back()["args"]["wait"], "kWaitForWork");
}

TEST(Policy, TickAndCompleteSettleAndReturn) {
  for (const char* policy : {"tick", "complete"}) {
    const Traced run({"--loop", policy, kSample});
    EXPECT_EQ(run.outcome.status, 0);
    EXPECT_EQ(run.outcome.out, kSettled);
    EXPECT_EQ(run.why()["verdict"], "ok");
    EXPECT_EQ(run.events("wasm.job").at(0)["args"]["outcome"], "succeeded");
    EXPECT_GE(run.events("microtask.drain").back()["args"]["count"], 1);
    EXPECT_EQ(run.events("console.message").at(1)["args"]["text"], "then: instantiated");
  }
}

TEST(Policy, ASecondBugShowsOnlyOnceTheLoopIsPumped) {
  const Traced hidden({"--loop", "none", kBadImport});
  EXPECT_EQ(hidden.outcome.out, "");
  EXPECT_FALSE(hidden.events("wasm.job").at(0)["args"].contains("error"));
  const Traced shown({"--loop", "complete", kBadImport});
  EXPECT_THAT(shown.outcome.out, HasSubstr("catch: LinkError"));
  EXPECT_THAT(shown.events("wasm.job").at(0)["args"]["error"].get<std::string>(),
              HasSubstr("LinkError"));
}

TEST(Policy, TheHostHasTimersAndFilesAndReportsErrors) {
  const Scratch scratch;
  const Traced run({"--loop", "complete", scratch.write("main.js", R"(
    setTimeout(() => {
      console.log(readFile(scriptArgs[0], 'utf8'));
      Promise.reject(new RangeError('late'));
    }, 5);)"),
                    scratch.write("data", "from a file")});
  EXPECT_EQ(run.outcome.out, "from a file\n");
  EXPECT_EQ(run.outcome.status, 1);
  EXPECT_EQ(run.events("script.error").at(0)["args"]["kind"], "unhandled-rejection");
}

}  // namespace
}  // namespace borescope::testing
