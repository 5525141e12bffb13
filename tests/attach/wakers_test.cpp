// A wait is not hung while a call that may yet be woken can reach its resolver.

#include <gmock/gmock.h>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Wakers, TheChainGoesOnInACallThatWasHandedTheResolver) {
  for (const char* shape : {"timer", "call", "operation", "stream"}) {
    for_each_look("wakers.mjs", {shape}, [](const Attached& attached) {
      EXPECT_EQ(attached.report["verdict"], "waiting");
      EXPECT_EQ(attached.first()["cause"], "external-wait");
      EXPECT_THAT(attached.chain(), Contains(marked("wakers.mjs", "waker")));
      EXPECT_THAT(attached.first()["culprit"], IsEmpty());
    });
  }
}

TEST(Wakers, ASharedScopeOrARejectionLeavesTheVerdictOpen) {
  for (const char* shape : {"sharedScope", "onlyRejects"}) {
    for_each_look("wakers.mjs", {shape}, [](const Attached& attached) {
      EXPECT_EQ(attached.report["verdict"], "waiting");
    });
  }
}

TEST(Wakers, ATimerThatTheWaiterAlsoAwaitsIsNeitherHopeNorACycle) {
  for_each_look("wakers.mjs", {"ownTimer"}, [](const Attached& attached) {
    EXPECT_EQ(attached.report["verdict"], "hung");
    EXPECT_EQ(attached.first()["cause"], "resolver-never-called");
  });
}

TEST(Wakers, AStageOfARunningProgramMayOnlyBeSlow) {
  for_each_look("wakers.mjs", {"slowWriter"}, [](const Attached& attached) {
    EXPECT_THAT(attached.first()["advice"].dump(), HasSubstr("only slow"));
  });
}

}  // namespace
}  // namespace borescope::testing
