// Past some thousands of promises, the probe folds like waits. No answer may change by it.

#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

std::string bench_program(const std::string& name) {
  return source_path("tests/bench/tracing/programs/" + name + ".mjs");
}

std::size_t promise_rows(const Traced& run) {
  return run.trace()["metadata"]["borescope"]["tables"]["promise"]["rows"].size();
}

TEST(Scale, ADeepChainIsOneRepeatedLink) {
  const Json report = Traced({bench_program("deep-chain"), "20000"}).why();
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_EQ(report["findings"][0]["cause"], "resolver-never-called");
  EXPECT_LT(report["findings"][0]["chain"].size(), 5);
}

TEST(Scale, ManyWaitersAreCountedAndNotListed) {
  const Traced run({bench_program("many-waiters"), "50000"});
  const Json report = run.why();
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_EQ(report["findings"][0]["count"], 50000);
  EXPECT_EQ(report["findings"][0]["held_by"], Json::array({"open"}));
  EXPECT_LT(promise_rows(run), 1000);
  EXPECT_THAT(run_borescope({"why", "--tree", run.path}).out, HasSubstr("50000 × pass"));
}

class Crowd : public ::testing::TestWithParam<std::string> {
 protected:
  static Words with(const std::string& how) {
    return {"--no-snapshot", "--", GetParam(), "--expose-gc", kProgram, how};
  }

  static inline const std::string kProgram = source_path("tests/hangs/scale/programs/crowd.mjs");
};

TEST_P(Crowd, ThatGetsThroughLeavesNothing) {
  const Traced run(with("healthy"));
  EXPECT_EQ(run.outcome.out, "30000\n");
  EXPECT_EQ(run.why()["verdict"], "ok");
  EXPECT_EQ(run.why({"--all"})["findings"], Json::array());
}

TEST_P(Crowd, GivesUpTheOneMemberThatIsStuckLater) {
  const Json findings = Traced(with("straggler")).why()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["count"], 1);
  EXPECT_THAT(places_of(findings[0]["chain"]), Contains(marked_places(kProgram, "STRAGGLER")[0]));
}

TEST_P(Crowd, CountsThoseThatAreLeft) {
  const Json findings = Traced(with("stops")).why()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["count"], 20000);
  EXPECT_THAT(places_of(findings[0]["chain"]), Contains(marked_places(kProgram, "QUEUED")[0]));
}

TEST_P(Crowd, ThatWasCollectedIsStillCounted) {
  const Json findings = Traced(with("dropped")).why()["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cause"], "resolver-dropped");
  EXPECT_EQ(findings[0]["count"], 30000);
}

INSTANTIATE_TEST_SUITE_P(, Crowd,
                         ::testing::Values(build_path("lib/borescope/node"),
                                           source_path(".deps/node20/bin/node")),
                         [](const auto& info) { return info.index == 0 ? "Newest" : "Oldest"; });

}  // namespace
}  // namespace borescope::testing
