// `borescope run --browser`, on the Chromium that is installed.

#include <filesystem>

#include "tests/recording/recorded_run.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using Words = std::vector<std::string>;

// The pages, in a folder whose name must be escaped, with the modules and packages that they load.
class Browser : public ::testing::Test {
 protected:
  void SetUp() override {
    if (run({"sh", "-c", "command -v chromium"}).status != 0)
      GTEST_SKIP() << "chromium is not on the PATH";
    fs::copy(source_path("tests/browser/programs"), site_);
    fs::copy(source_path("tests/wasm-real"), site_);
    fs::copy(source_path("traces/overrun/ledger.wasm"), site_);
    fs::create_directory_symlink(source_path("tests/node_modules"), site_ + "/node_modules");
  }

  Outcome open(const std::string& page, Words options, const Words& command = {}) {
    options.insert(options.begin(), {"run", "-o", trace_, "--browser", site_ + "/" + page});
    // Only so that a fault cannot hang the tests.
    if (!std::ranges::contains(options, "--timeout"))
      options.insert(options.end(), {"--timeout", "200"});
    options.append_range(command);
    return run_borescope(options, {.environment = environment_});
  }

  json ask(const std::string& command) const {
    const Outcome outcome = run_borescope({command, trace_, "--json"});
    EXPECT_THAT(outcome.out, ::testing::StartsWith("{")) << outcome.err;
    return json::parse(outcome.out);
  }

  json replay() const {
    json report = ask("replay");
    EXPECT_EQ(report["divergences"], 0) << report;
    EXPECT_THAT(report["skipped"], IsEmpty());
    return report;
  }

  std::string line_of(const json& place) const {
    std::istringstream text(contents(site_ + "/cases.js"));
    std::string line;
    for (int number = 0; number < place.at("line"); ++number) std::getline(text, line);
    return line;
  }

  Scratch scratch_;
  std::string site_ = scratch_.path("my sité");
  std::string trace_ = scratch_.path("trace.json");
  Words environment_;
};

TEST_F(Browser, StepOpensAtTheTrapOfAWorkerThatWasPostedItsModuleUnderAStrictPolicy) {
  const Outcome outcome = open("worker.html", {"--wasm", "--no-snapshot"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "EvalError\nUncaught RuntimeError: memory access out of bounds\n");
  EXPECT_EQ(replay()["calls"], 5);
  const Outcome stepped =
      run_borescope({"step", trace_, "--sources", source_path("traces/overrun"), "-e", "origin"});
  EXPECT_THAT(
      stepped.out,
      ContainsRegex(R"(Trap: out of bounds.*40 \|     report\(account.*22 \|     to\[index)"));

  std::set<std::string> names;
  const json document = json::parse(contents(trace_));
  for (const json& event : document["traceEvents"]) {
    names.insert(event["cat"] == "wasm.compile" ? event["cat"] : event["name"]);
  }
  EXPECT_THAT(names, IsSupersetOf({"task.run", "microtask.drain", "wasm.compile", "wasm.call",
                                   "console.message", "script.error"}));
  const Outcome checked = run({node_path(), source_path("tests/run/check_trace.mjs"), trace_});
  EXPECT_THAT(json::parse(checked.out)["errors"], IsEmpty()) << checked.err;
}

TEST_F(Browser, WhyFindsTheAwaitOfAPage) {
  EXPECT_EQ(open("cases.html?hung", {"--fail-on-hang"}).status, 1);
  const json finding = ask("why")["findings"].at(0);
  EXPECT_THAT(line_of(finding["chain"].back()), HasSubstr("// STUCK"));
  EXPECT_THAT(finding["held_by"].dump(), HasSubstr("onReady"));
}

TEST_F(Browser, RecordsFramesOfEitherSiteAndThePageThatComesNext) {
  const Outcome outcome = open("cases.html?frames", {"--wasm"});
  EXPECT_EQ(outcome.out, "done 1 [2, 3] {four: 4} null undefined\n") << outcome.err;
  const json report = replay();
  EXPECT_EQ(report["instances"], 4);
  EXPECT_GE(report["checked_memories"], 1);
  EXPECT_EQ(ask("why")["verdict"], "ok");
}

TEST_F(Browser, LeavesTheErrorsOfTheApiAsTheyAre) {
  const std::string plain = open("cases.html?errors", {"--no-snapshot"}).out;
  EXPECT_THAT(plain, HasSubstr("LinkError: WebAssembly.instantiate()"));
  EXPECT_EQ(open("cases.html?errors", {"--no-snapshot", "--wasm"}).out, plain);
}

TEST_F(Browser, CtrlCStopsAPageThatSpinsInWasmAndLeavesNoProfile) {
  const std::string temporary = scratch_.path("t");
  fs::create_directory(temporary);
  const Outcome outcome = run({"bash", "-c",
                               R"(set -m; coproc { exec "$0" run --wasm -o "$1" --browser "$2"; }
          pid=$COPROC_PID; read -r <&"${COPROC[0]}"; kill -INT $pid; wait $pid)",
                               build_path("bin/borescope"), trace_, site_ + "/cases.html?spinning"},
                              {.environment = {"TMPDIR=" + temporary}});
  EXPECT_EQ(outcome.status, 130) << outcome.err;
  EXPECT_THAT(replay()["notes"].dump(), HasSubstr("inside a call that never returned"));
  const json finding = ask("why")["findings"].at(0);
  EXPECT_EQ(finding["cause"], "thread-blocked");
  EXPECT_THAT(line_of(finding["chain"].back()), HasSubstr("// SPINS"));
  for (const auto& left : fs::directory_iterator(temporary)) {
    EXPECT_THAT(left.path().string(), ::testing::Not(HasSubstr("borescope-profile")));
  }
}

TEST_F(Browser, ACrashedTabKeepsWhatWasLogged) {
  const std::string small = scratch_.write(
      "small", "#!/bin/sh\nexec chromium --js-flags=--max-old-space-size=32 \"$@\"\n");
  fs::permissions(small, fs::perms::owner_all);
  environment_ = {"BORESCOPE_BROWSER=" + small};
  const Outcome outcome = open("cases.html?crashing", {"--wasm"});
  EXPECT_GT(outcome.status, 128);
  EXPECT_THAT(outcome.err, HasSubstr("crashed"));
  EXPECT_EQ(replay()["calls"], 51);
}

TEST_F(Browser, RecordsATestOfPlaywright) {
  const Outcome outcome = open("cases.html?healthy", {"--wasm", "--no-snapshot"},
                               {"--", node_path(), site_ + "/playwright.mjs"});
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("the test saw: memory access out of bounds"));
  EXPECT_EQ(replay()["instances"], 3);
}

TEST_F(Browser, SaysWhatItCannotOpenAndWritesNothing) {
  EXPECT_THAT(open("missing.html", {}).err, HasSubstr("is neither a file nor a URL"));
  EXPECT_THAT(open("cases.html", {}, {"--", "no-such-command"}).err, HasSubstr("no such program"));
  EXPECT_THAT(open("cases.html", {"--loop", "none"}).err, HasSubstr("need probes"));
  const Outcome unknown = run_borescope({"run", "-o", trace_, "--browser", "file:///no/such/page"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("ERR_FILE_NOT_FOUND"));
  environment_ = {"BORESCOPE_BROWSER=false"};
  EXPECT_THAT(open("cases.html", {}).err, HasSubstr("false did not start"));
  EXPECT_FALSE(fs::exists(trace_));
}

TEST_F(Browser, ServesItsFolderAndNothingAboveIt) {
  scratch_.write("secret", "secret");
  const Outcome outcome =
      open("cases.html?clicked", {"--no-snapshot"}, {"--", node_path(), "-e", R"(
    const { port } = new URL(process.env.BORESCOPE_PAGE_URL);
    const status = (path, host = `127.0.0.1:${port}`) => new Promise((resolve) =>
      http.get({ host: '127.0.0.1', port, path, headers: { host } }, (it) => resolve(it.resume().statusCode)));
    Promise.all([status('/cases.js'), status('/../secret'), status('/%2e%2e/secret'),
      status('/cases.js', 'elsewhere')]).then((all) => console.log(all.join()));)"});
  EXPECT_EQ(outcome.out, "200,404,404,404\n") << outcome.err;
}

class PageWith : public Browser, public ::testing::WithParamInterface<std::string> {};

TEST_P(PageWith, PrintsWhatItDoesOnNodeAndReplays) {
  const Outcome outcome = open("packages.html?" + GetParam(), {"--wasm", "--no-snapshot"});
  EXPECT_EQ(outcome.out, contents(source_path("tests/wasm-real/expected/" + GetParam() + ".txt")))
      << outcome.err;
  const json report = replay();
  EXPECT_GT(report["steps"], 500'000);
  EXPECT_GE(report["checked_memories"], GetParam() == "dart-fmt" ? 0 : 1);
}

INSTANTIATE_TEST_SUITE_P(Real, PageWith, ::testing::Values("sqljs", "dart-fmt", "vips"));

}  // namespace
}  // namespace borescope::testing
