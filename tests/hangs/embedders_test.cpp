#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

struct Mistake {
  const char* name;
  bool ends;
  const char* cause;
  const char* advice;
  const char* native_frame = nullptr;
};

void PrintTo(const Mistake& mistake, std::ostream* out) {
  *out << mistake.name;
}

const std::string kHost = build_path("tests/bin/mistaken_host");

class Embedder : public ::testing::TestWithParam<Mistake> {};

TEST_P(Embedder, IsToldItsMistake) {
  const Mistake& mistake = GetParam();
  const Traced run({"--timeout", mistake.ends ? "60" : "1.5", "--", kHost, mistake.name});
  EXPECT_EQ(run.outcome.status, mistake.ends ? 0 : 124);
  const Json report = run.why();
  EXPECT_EQ(report["verdict"], "hung");
  ASSERT_EQ(report["findings"].size(), 1) << run.outcome.err;
  const Json& finding = report["findings"][0];
  EXPECT_EQ(finding["cause"], mistake.cause);
  EXPECT_THAT(finding["advice"].get<std::string>(), HasSubstr(mistake.advice));
  EXPECT_THAT(places_of(finding["chain"]), Contains("embedded.js:2"));
  // The script was a C string.
  EXPECT_THAT(run.outcome.err, ::testing::ContainsRegex("2 \\| .*await "));
  if (mistake.native_frame) {
    EXPECT_THAT(finding["native_stack"].get<Words>(), Contains(HasSubstr(mistake.native_frame)));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Mistakes, Embedder,
    ::testing::Values(
        Mistake{"never-pumps", true, "loop-not-pumped", "PumpMessageLoop"},
        Mistake{"sleeps-in-its-own-loop", false, "loop-not-pumped", "wakes no loop",
                "sleeps_in_its_own_loop"},
        Mistake{"exits-early", true, "loop-not-pumped", "HasPendingBackgroundTasks"},
        Mistake{"skips-the-checkpoint", true, "microtasks-not-drained", "MicrotaskCheckpoint"},
        Mistake{"idles-without-a-checkpoint", false, "microtasks-not-drained",
                "MicrotaskCheckpoint"},
        Mistake{"pumps-without-a-checkpoint", true, "microtasks-not-drained", "after each task"},
        Mistake{"sleeps-in-a-callback", false, "thread-blocked", "call depth",
                "sleep_until_settled"},
        Mistake{"pumps-in-a-callback", false, "thread-blocked", "call depth", "pump_until_settled"},
        Mistake{"waits-with-the-lock", false, "thread-blocked", "Unlocker", "waits_with_the_lock"},
        Mistake{"parks", false, "waiting-for-no-work", "HasPendingBackgroundTasks"}));

TEST(Embedders, ACorrectHostIsOk) {
  const Traced run({"--", kHost, "makes-no-mistake"});
  EXPECT_EQ(run.outcome.out, "instantiated\n");
  EXPECT_EQ(run.why()["verdict"], "ok");
  EXPECT_EQ(run.events("wasm.job").at(0)["args"]["outcome"], "succeeded");
}

TEST(Embedders, ACopyOfARunningHostsSpoolIsEnough) {
  const Scratch scratch;
  for (const auto& [mistake, cause] :
       {std::pair("sleeps-in-its-own-loop", "loop-not-pumped"),
        std::pair("sleeps-in-a-callback", "thread-blocked"),
        std::pair("idles-without-a-checkpoint", "microtasks-not-drained"),
        std::pair("parks", "waiting-for-no-work")}) {
    const Traced run({"--", "sh", "-c",
                      R"("$0" "$1" & sleep 1.5; cp "$BORESCOPE_SPOOL" "$2"; kill $!)", kHost,
                      mistake, scratch.path("copy")});
    EXPECT_EQ(why(scratch.path("copy"))["findings"][0]["cause"], cause) << mistake;
  }
}

}  // namespace
}  // namespace borescope::testing
