#include <gmock/gmock.h>

#include <regex>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsSupersetOf;

struct Runner {
  const char* name;
  const char* command;
  const char* prelude;  // On one line, so that the suite's lines stay where they are.
  const char* results;  // What is compared of the output.
};

constexpr Runner kRunners[] = {
    {"jest", "jest --maxWorkers=2",
     "const slowTest = (name, body) => test(name, body, 500), fakeTimers = { start: "
     "jest.useFakeTimers, "
     "advance: jest.advanceTimersByTime, stop: jest.useRealTimers };",
     "Tests: .*"},
    {"vitest", "vitest run --no-color",
     "import { describe, test, vi } from 'vitest'; const slowTest = (name, body) => test(name, "
     "body, 500), "
     "fakeTimers = { start: vi.useFakeTimers, advance: vi.advanceTimersByTime, stop: "
     "vi.useRealTimers };",
     "Tests  .*"},
    {"node", "node --test --test-reporter=tap",
     "import { describe, test, mock } from 'node:test'; const slowTest = (name, body) => "
     "test(name, { "
     "timeout: 500 }, body), fakeTimers = { start: () => mock.timers.enable(), advance: (ms) => "
     "mock.timers.tick(ms), stop: () => mock.timers.reset() };",
     "# pass [0-9]+\n# fail [0-9]+\n# cancelled [0-9]+"}};

void PrintTo(const Runner& runner, std::ostream* out) {
  *out << runner.name;
}

// A project as a user has it: two test files, so that a runner starts its workers.
class Suite : public ::testing::TestWithParam<std::tuple<Runner, std::string>> {
 protected:
  Suite() {
    std::filesystem::create_symlink(source_path("tests/node_modules"),
                                    project_.path("node_modules"));
    const Json babel = {{"presets", {"@babel/preset-typescript"}},
                        {"plugins", {"@babel/plugin-transform-modules-commonjs"}}};
    const Json package = {{"type", runner_.name == std::string("jest") ? "commonjs" : "module"},
                          {"scripts", {{"test", runner_.command}}},
                          {"babel", babel},
                          {"jest", {{"cacheDirectory", project_.path(".cache")}}}};
    project_.write("package.json", package.dump());
    project_.write("vitest.config.mjs", "export default { cacheDir: '.cache' };");
    add("pool", contents(source_path("tests/suites/programs/pool.ts")));
    add("pool.test", runner_.prelude + contents(source_path("tests/suites/programs/pool.test.ts")));
    add("other.test", runner_.prelude + std::string("test('passes', () => {});"));
  }

  void add(const std::string& name, std::string source) {
    if (extension_ == "js") {
      source = run({"node", "-p",
                    "require('module').stripTypeScriptTypes(fs.readFileSync(0, "
                    "'utf8')).replace('.ts', '.js')"},
                   {.input = source})
                   .out;
    }
    project_.write(name + "." + extension_, source);
  }

  std::string results_in(const Outcome& outcome) const {
    const std::string printed = outcome.out + outcome.err;
    std::smatch found;
    EXPECT_TRUE(std::regex_search(printed, found, std::regex(runner_.results))) << printed;
    return found.str();
  }

  Runner runner_ = std::get<0>(GetParam());
  std::string extension_ = std::get<1>(GetParam());
  Scratch project_;
};

TEST_P(Suite, TheTestThatHangsIsTheOnlyFindingUntilItIsFixed) {
  const Traced broken({"--", "npm", "test"}, {.folder = project_.folder()});
  EXPECT_EQ(broken.outcome.status, 1);
  const Json findings = broken.why()["findings"];
  ASSERT_EQ(findings.size(), 1) << broken.outcome.out << broken.outcome.err;
  EXPECT_THAT(findings[0]["root"]["name"].get<std::string>(),
              EndsWith("is released after a failure"));
  EXPECT_THAT(places_of(findings[0]["chain"]),
              IsSupersetOf({marked_places(project_.path("pool.test." + extension_), "STUCK").at(0),
                            marked_places(project_.path("pool." + extension_), "STUCK").at(0)}));
  EXPECT_THAT(findings[0]["held_by"].get<Words>(), ElementsAre(::testing::_, "waiting", "[0]"));

  const Launch fixed{.folder = project_.folder(), .environment = {"FIXED=1"}};
  const Traced healthy({"--", "npm", "test"}, fixed);
  EXPECT_EQ(healthy.outcome.status, 0);
  EXPECT_EQ(healthy.why()["verdict"], "ok") << healthy.outcome.err;
  EXPECT_EQ(results_in(healthy.outcome), results_in(run({"npm", "test"}, fixed)));
}

INSTANTIATE_TEST_SUITE_P(Runners, Suite,
                         ::testing::Combine(::testing::ValuesIn(kRunners),
                                            ::testing::Values("js", "ts")));

}  // namespace
}  // namespace borescope::testing
