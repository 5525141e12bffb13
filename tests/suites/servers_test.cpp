#include <gmock/gmock.h>

#include "tests/support/server.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kBorescope = build_path("bin/borescope");

std::string parent_of(const std::string& pid) {
  return std::to_string(std::stoi(run({"ps", "-o", "ppid=", pid}).out));
}

class Framework : public ::testing::TestWithParam<std::string> {};

TEST_P(Framework, OneStuckRequestIsFoundAfterTheSpoolHasWrapped) {
  const Server server({kBorescope, "run", "--max-size", "2", "--", "node"}, GetParam());
  const Connection stuck(server.port);
  stuck.ask("/export?token=hunter2");
  const Connection healthy(server.port);
  for (int round = 0; round < 5000; ++round) {
    healthy.ask("/user", 20);
    healthy.await_answers(20);
  }

  const std::string trace = server.scratch.path("dump.json");
  const Outcome dump = run_borescope({"dump", std::to_string(server.pid), "-o", trace});
  EXPECT_EQ(dump.status, 1);
  const Json report = why(trace);
  ASSERT_EQ(report["findings"].size(), 1) << dump.err;
  const Json& finding = report["findings"][0];
  EXPECT_EQ(finding["root"]["name"], "GET /export");
  const std::string line =
      marked_places(source_path("tests/suites/programs/server.mjs"), "STUCK")[0];
  EXPECT_THAT(places_of(finding["chain"]), Contains(line));
  EXPECT_EQ(place_of(finding["origin"]), line);
  EXPECT_EQ(finding["held_by"].at(0), "exportJobs");
  EXPECT_THAT(report["limits"].get<Words>(), Contains(HasSubstr("were dropped")));
  EXPECT_THAT(contents(trace), Not(HasSubstr("hunter2")));
  EXPECT_EQ(why(trace, {"--older-than", "3600"})["verdict"], "ok");

  healthy.ask("/user");
  healthy.await_answers();
}

INSTANTIATE_TEST_SUITE_P(Servers, Framework, ::testing::Values("http", "express", "fastify"));

TEST(Requests, AreRootsHoweverTheyArriveAndWhileTheirAnswerStalls) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Traced run(
        {"--timeout", "4", "--", node, source_path("tests/suites/programs/responses.cjs")});
    const Json report = run.why();
    Words names;
    for (const Json& finding : report["findings"]) names.push_back(finding["root"]["name"]);
    EXPECT_THAT(names, ::testing::UnorderedElementsAre("GET /stuck/written", "GET /stuck/dropped",
                                                       "GET /stuck/head-only", "GET /stuck/upgrade",
                                                       "CONNECT stuck:1", "PUT /stuck/continue",
                                                       "PUT /stuck/expectation"))
        << run.outcome.err;
    EXPECT_THAT(run.outcome.err, HasSubstr("the answer to GET /stuck/written stopped"));
  }
}

TEST(Dump, TakesThePidOfTheServerOrOfAnythingAboveIt) {
  const Scratch project;
  project.write("package.json", R"({"scripts": {"start": "node"}})");
  const Server server({kBorescope, "run", "--", "npm", "start", "--prefix", project.folder(), "--"},
                      "http");
  const std::string trace = project.path("dump.json");
  EXPECT_EQ(run_borescope({"dump", std::to_string(server.pid), "-o", trace}).status, 0);

  const Connection stuck(server.port);
  stuck.ask("/export");
  const Connection healthy(server.port);
  healthy.ask("/user");
  healthy.await_answers();
  int dumps = 0;
  for (std::string pid = std::to_string(server.pid); std::stoi(pid) != getpid();
       pid = parent_of(pid)) {
    const Outcome dump = run_borescope({"dump", pid, "-o", trace});
    EXPECT_EQ(why(trace)["findings"].size(), 1) << dump.err;
    EXPECT_THAT(dump.err, HasSubstr("GET /export has had no answer"));
    ++dumps;
  }
  EXPECT_GE(dumps, 3);
}

TEST(PromisesOff, AServicesDrainsAreLeftOutAndNodesOwnTraceStillGetsThem) {
  for (const std::string& node : all_nodes()) {
    SCOPED_TRACE(node);
    const Scratch scratch;
    const Traced run(
        {"--promises", "off", "--", node, source_path("tests/suites/programs/traces-itself.cjs")},
        {.folder = scratch.folder()});
    EXPECT_THAT(contents(scratch.path("node_trace.1.log")), HasSubstr(R"("cat":"v8.execute")"));
    const Words limits = run.why()["limits"];
    const auto says = [&](const char* part) {
      return std::ranges::any_of(limits,
                                 [&](const std::string& limit) { return limit.contains(part); });
    };
    EXPECT_NE(says("microtask drains"), says("could not be wrapped"));
    EXPECT_LT(run.events("microtask.drain").size(), 3000);
  }
}

}  // namespace
}  // namespace borescope::testing
