#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;

// Each suite waits for `save()` on its second line, which finishes only under FIXED.
struct Timeout {
  const char* name;
  const char* runner;
  const char* suite;
  const char* root;
  bool has_a_promise = true;
};

void PrintTo(const Timeout& timeout, std::ostream* out) {
  *out << timeout.name;
}

constexpr const char* kPrelude =
    "const queue = (globalThis.queue = []), later = (f) => (process.env.FIXED ? setTimeout(f, 5) "
    ": queue.push(f)), save = () => new Promise(later);";
constexpr const char* kTest =
    "describe('db', () => { it('saves', async () => { await save(); }); });";
constexpr const char* kHook =
    "describe('db', () => { beforeEach(async () => { await save(); }); it('saves', () => {}); });";
constexpr const char* kDone = "describe('db', () => { it('saves', (done) => { later(done); }); });";
constexpr const char* kThenDone = "it('saves', (done) => { save().then(() => done()); });";
constexpr const char* kFlushed =
    "afterEach(() => queue.forEach((f) => f())); it('saves', async () => { await save(); });";
constexpr const char* kLoading = "await save(); it('saves', () => {});";

constexpr Timeout kTimeouts[] = {
    {"mocha", "mocha", kTest, "db > saves"},
    {"mocha_hook", "mocha", kHook, "\"before each\" hook for \"saves\""},
    {"mocha_done", "mocha", kDone, "db > saves", false},
    {"mocha_then_done", "mocha", kThenDone, "saves"},
    {"mocha_teardown", "mocha", kFlushed, "saves"},
    {"mocha_loading", "mocha", kLoading, "suite.mjs"},
    {"jasmine", "jasmine", kTest, "db > saves"},
    {"jasmine_hook", "jasmine", kHook, "db > beforeEach"},
    {"jasmine_done", "jasmine", kDone, "db saves", false},
    {"jasmine_then_done", "jasmine", kThenDone, "saves"},
    {"jasmine_teardown", "jasmine", kFlushed, "saves"},
    {"jasmine_loading", "jasmine", kLoading, "suite.mjs"},
    {"ava", "ava", "test('saves', async (t) => { t.timeout(900); await save(); t.pass(); });",
     "saves"},
    {"ava_hook", "ava",
     "test.beforeEach(async (t) => { t.timeout(900); await save(); }); test('a', (t) => t.pass());",
     "beforeEach"},
    {"tap", "tap", "t.test('saves', {timeout: 900}, async () => { await save(); });", "saves"}};

class OtherRunner : public ::testing::TestWithParam<Timeout> {
 protected:
  OtherRunner() {
    std::filesystem::create_symlink(source_path("tests/node_modules"),
                                    project_.path("node_modules"));
    const std::map<std::string, std::string> set_up = {
        {"mocha", ""},
        {"jasmine", "jasmine.DEFAULT_TIMEOUT_INTERVAL = 900;"},
        {"ava", "import test from 'ava';"},
        {"tap", "import t from 'tap';"}};
    project_.write("package.json", R"({"ava": {"cache": false}, "mocha": {"timeout": 900}})");
    project_.write("suite.mjs", set_up.at(GetParam().runner) + kPrelude + "\n" + GetParam().suite);
  }

  Words command(const std::string& node) const {
    // A file of tap's is a program, and its launcher takes long to start.
    if (GetParam().runner == std::string("tap")) return {"--", node, "suite.mjs"};
    return {"--", node, std::string("node_modules/.bin/") + GetParam().runner, "suite.mjs"};
  }

  Scratch project_;
};

TEST_P(OtherRunner, ATimeoutIsAFindingUntilItIsFixed) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Traced broken(command(node), {.folder = project_.folder()});
    const Json findings = broken.why()["findings"];
    ASSERT_EQ(findings.size(), 1) << node << broken.outcome.out << broken.outcome.err;
    EXPECT_THAT(findings[0]["root"]["name"].get<std::string>(), EndsWith(GetParam().root));
    if (GetParam().has_a_promise) {
      EXPECT_THAT(places_of(findings[0]["chain"]), Contains("suite.mjs:2")) << broken.outcome.err;
    }
  }
  const Traced healthy(command(all_nodes().front()),
                       {.folder = project_.folder(), .environment = {"FIXED=1"}});
  EXPECT_EQ(healthy.outcome.status, 0) << healthy.outcome.out;
  EXPECT_EQ(healthy.why()["verdict"], "ok") << healthy.outcome.err;
}

INSTANTIATE_TEST_SUITE_P(, OtherRunner, ::testing::ValuesIn(kTimeouts),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace borescope::testing
