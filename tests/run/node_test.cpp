// What is recorded of Node, and that the program does not notice.

#include <gmock/gmock.h>

#include <set>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

std::string program(const std::string& name) {
  return source_path("tests/run/programs/" + name);
}

class RealPackage : public ::testing::TestWithParam<std::string> {};

TEST_P(RealPackage, PrintsWhatItDoesUntraced) {
  const Traced run({source_path("tests/wasm-real/" + GetParam() + ".mjs")});
  EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
  EXPECT_EQ(run.outcome.out,
            contents(source_path("tests/wasm-real/expected/" + GetParam() + ".txt")));
  EXPECT_EQ(run.why()["verdict"], "ok") << run.outcome.err;
  EXPECT_THAT(Json::parse(run_borescope({"info", "--json", run.path}).out)["categories"].value(
                  "wasm.compile", 0),
              ::testing::Gt(0));
}

INSTANTIATE_TEST_SUITE_P(Drivers, RealPackage,
                         ::testing::Values("as-sha256", "dart-fmt", "pyodide", "resvg", "sqljs",
                                           "vips"));

TEST(Node, ProcessesAndWorkersLandInOneTraceOnOneClock) {
  const Traced run({program("every-lane.mjs")});
  ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
  const Json trace = run.trace();
  Words lines;
  std::set<Json> threads;
  for (const Json& message : events_named(trace, "console.message")) {
    lines.push_back(message["args"]["text"]);
    threads.insert(message["tid"]);
  }
  EXPECT_EQ(lines, (Words{"main", "worker", "child", "main again"}));
  EXPECT_EQ(threads.size(), 3);

  std::set<std::string> modes;
  for (const Json& job : events_named(trace, "wasm.job"))
    modes.insert(job["args"]["mode"].get<std::string>());
  EXPECT_EQ(modes, (std::set<std::string>{"async", "streaming", "sync"}));
  for (const char* name :
       {"loop.turn", "loop.wait", "task.post", "task.run", "microtask.drain", "promise",
        "wasm.CompileLazy", "gc.pause", "script.run", "script.error"}) {
    EXPECT_FALSE(events_named(trace, name).empty()) << name;
  }
  EXPECT_GT(events_named(trace, "gc.pause").at(0)["args"]["freed_bytes"], 0);
}

TEST(Node, EveryVersionBehavesAsItDoesUntraced) {
  for (const std::string& node : all_nodes()) {
    const Outcome plain = run({node, program("introspects.cjs")}, {.input = "typed\n"});
    const Traced traced({"--", node, program("introspects.cjs")}, {.input = "typed\n"});
    EXPECT_EQ(plain.status, 1);
    EXPECT_EQ(traced.outcome.status, plain.status) << node;
    EXPECT_EQ(traced.outcome.out, plain.out) << node;
    EXPECT_EQ(traced.outcome.err.substr(0, traced.outcome.err.find("borescope: ")), plain.err)
        << node;
    EXPECT_EQ(traced.events("script.error").back()["args"]["kind"], "uncaught") << node;
  }
}

TEST(Node, TheUsersOwnOptionsKeepWorking) {
  const Scratch scratch;
  const Traced run(
      {scratch.write("main.cjs", "console.log(globalThis.preloaded)")},
      {.environment = {"NODE_OPTIONS=--require " + scratch.write("own.cjs", "preloaded = 'yes'")}});
  EXPECT_EQ(run.outcome.out, "yes\n");
  EXPECT_EQ(run.events("console.message").size(), 1);
}

TEST(Node, OddButLawfulProgramsRunAsTheyDoUntraced) {
  constexpr const char* kPrograms[] = {
      R"(new (require('worker_threads').Worker)('console.log(process.env.NODE_OPTIONS)',
                                                { eval: true, env: { ...process.env } });
         console.log(process.env.NODE_OPTIONS);)",
      R"(const { writeSync } = require('fs');
         const emitter = new (require('events'))();
         Array.prototype[Symbol.iterator] = () => writeSync(1, 'iterated');
         emitter.on('ready', () => writeSync(1, 'ready')).emit('ready');)"};
  const Launch titled{.environment = {"NODE_OPTIONS=--title=app"}};
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    for (const char* program : kPrograms) {
      const Outcome plain = run({node, "-e", program}, titled);
      const Traced traced({"--", node, "-e", program}, titled);
      EXPECT_EQ(plain.status, 0) << plain.err;
      EXPECT_EQ(traced.outcome.status, 0) << traced.outcome.err;
      EXPECT_EQ(traced.outcome.out, plain.out) << node << program;
    }
  }
}

TEST(Node, AStaticBuildSaysWhichLanesItLacks) {
  const std::string node = all_nodes().back();
  if (run({"ldd", node}).out.contains("libnode"))
    GTEST_SKIP() << "no statically linked Node is installed";
  const Traced traced({"--", node, "-e", "setTimeout(() => {}, 1)"});
  EXPECT_THAT(traced.why()["limits"].get<Words>(), Contains(HasSubstr("no platform tasks")));
  EXPECT_FALSE(traced.events("loop.turn").empty());
}

TEST(Node, AVersionWithNoProbeRunsUntraced) {
  const Scratch scratch;
  for (const char* file : {"bin/borescope", "lib/borescope/preload.so", "lib/borescope/untraced.so",
                           "lib/borescope/register.cjs"}) {
    std::filesystem::create_directories(std::filesystem::path(scratch.path(file)).parent_path());
    std::filesystem::copy(build_path(file), scratch.path(file));
  }
  const std::string trace = scratch.path("trace.json");
  const Outcome outcome = run(
      {scratch.path("bin/borescope"), "run", "-o", trace, "--", all_nodes().back(), "-p", "6*7"});
  EXPECT_EQ(outcome.out, "42\n");
  EXPECT_THAT(outcome.err, HasSubstr("untraced"));
  EXPECT_THAT(outcome.err, HasSubstr("Node 20, 22, 24 and 26"));
  EXPECT_EQ(why(trace)["verdict"], "unknown");
}

TEST(Node, ACommandWithoutV8RunsUnharmedAndIsToldSo) {
  const Traced run({"--", "sh", "-c", "echo plain; exit 3"}, {.environment = {"LD_BIND_NOW=1"}});
  EXPECT_EQ(run.outcome.status, 3);
  EXPECT_EQ(run.outcome.out, "plain\n");
  EXPECT_THAT(run.outcome.err, HasSubstr("No probe attached"));
}

TEST(Node, OnlyPromisesAllWritesThoseOfOneDrain) {
  const std::string loop = source_path("tests/bench/tracing/programs/await-loop.mjs");
  const Traced waits({loop, "1000"});
  EXPECT_LT(waits.events("promise").size(), 100);
  int counted = 0;
  for (const Json& drain : waits.events("microtask.drain"))
    counted += drain["args"]["promises_made"].get<int>();
  EXPECT_GE(counted, 3000);
  EXPECT_GE(Traced({"--promises", "all", loop, "1000"}).events("promise").size(), 3000);
}

}  // namespace
}  // namespace borescope::testing
