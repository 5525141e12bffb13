// `why --format sarif` and `--format github`.

#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kLeakedLock = R"(const lock = { held: false, queue: [] };
async function acquire() {
  if (lock.held) await new Promise((resolve) => lock.queue.push(resolve));
  lock.held = true;
}
function release() { lock.held = false; lock.queue.shift()?.(); }
async function withdraw(amount) {
  await acquire();
  if (amount > 100) throw new Error('overdrawn');
  release();
}
await withdraw(500).catch(() => {});
await withdraw(5);
)";

// A program that ran in a folder of a repository, whose name needs escaping in both formats.
class PullRequest : public ::testing::Test {
 protected:
  static constexpr const char* kFolder = "a,b: 100% é";

  Outcome report_on(const std::string& source, const std::string& format) const {
    std::filesystem::create_directories(checkout.path(".git"));
    std::filesystem::create_directories(checkout.path(kFolder));
    checkout.write(std::string(kFolder) + "/app.mjs", source);
    const Traced run({"app.mjs"}, {.folder = checkout.path(kFolder)});
    return run_borescope({"why", run.path, "--format", format});
  }

  Json checked_sarif(const Outcome& report) const {
    const Outcome check = run({"node", source_path("tests/hangs/check_sarif.mjs"),
                               checkout.write("report.sarif", report.out)});
    EXPECT_EQ(check.out, "[]\n") << check.err;
    return Json::parse(report.out)["runs"][0];
  }

  Scratch checkout;
};

TEST_F(PullRequest, SarifPutsAFindingOnItsCulprit) {
  const Outcome report = report_on(kLeakedLock, "sarif");
  EXPECT_EQ(report.status, 1);
  const Json results = checked_sarif(report)["results"];
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0]["ruleId"], "resolver-never-called");
  EXPECT_EQ(results[0]["level"], "error");
  const Json at = results[0]["locations"][0]["physicalLocation"];
  EXPECT_EQ(at["artifactLocation"]["uri"], "a%2Cb%3A%20100%25%20%C3%A9/app.mjs");
  EXPECT_EQ(at["region"]["startLine"], 8);
  EXPECT_EQ(results[0]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 9);
}

TEST_F(PullRequest, AHealthyRunClearsEarlierFindings) {
  const Outcome report = report_on("await null;", "sarif");
  EXPECT_EQ(report.status, 0);
  EXPECT_EQ(checked_sarif(report)["results"], Json::array());
}

TEST_F(PullRequest, GithubGetsOneCommandForAFinding) {
  const Outcome report = report_on(kLeakedLock, "github");
  EXPECT_EQ(report.status, 1);
  EXPECT_THAT(report.out, StartsWith("::error title=hung[resolver-never-called],"
                                     "file=a%2Cb%3A 100%25 é/app.mjs,line=8,col=9::"));
  EXPECT_EQ(std::ranges::count(report.out, '\n'), 1);
}

TEST_F(PullRequest, ATestsNameCannotStartACommand) {
  const Outcome report = report_on(R"(import { test } from 'node:test';
test('a\r\n::stop-commands::x', { timeout: 10 }, () => new Promise((go) => (globalThis.go = go)));)",
                                   "github");
  EXPECT_THAT(report.out, HasSubstr("::stop-commands::x"));
  EXPECT_EQ(report.out.find_first_of("\r\n"), report.out.size() - 1);
}

}  // namespace
}  // namespace borescope::testing
