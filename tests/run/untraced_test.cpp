// A Node or a worker that cannot be traced is named, even beside others that are.

#include <gmock/gmock.h>

#include "tests/run/project.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

void expect_named(const std::string& script, const std::string& words) {
  for (const std::string& node : newest_and_oldest_node()) {
    SCOPED_TRACE(node);
    const Project project(node);
    project.scratch.write("start.sh", "node -e 0\n" + script);
    const Outcome outcome = project.run_script("$RUN sh start.sh 2>errors; cat errors >&2");
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_THAT(why(project.trace)["limits"].get<Words>(), Contains(HasSubstr(words)));
  }
}

TEST(Untraced, ANodeWhoseOptionsForbidTheProbe) {
  expect_named("node --no-addons hung.cjs secret", "`node --no-addons hung.cjs` ran untraced");
}

TEST(Untraced, AWorkerWhoseOptionsForbidTheProbe) {
  expect_named(
      R"sh(node -e "new worker_threads.Worker('./hung.cjs', {execArgv: ['--no-addons']})")sh",
      "The worker `./hung.cjs` ran untraced");
}

TEST(Untraced, ANodeThatLostOurVariables) {
  expect_named("LD_PRELOAD= BORESCOPE_SPOOL= env -i $(command -v node) -e 'setTimeout(Date,2000)'",
               "`node -e setTimeout(Date,2000)` ran untraced");
}

}  // namespace
}  // namespace borescope::testing
