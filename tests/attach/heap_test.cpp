// What a heap tells.

#include <gmock/gmock.h>

#include "tests/attach/subject.h"
#include "tests/support/server.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Heap, EachShapeOfWait) {
  struct Shape {
    std::string name, marker, cause;
  };
  const Shape shapes[] = {{"all", "ask", "resolver-never-called"},
                          {"race", "ask", "resolver-never-called"},
                          {"adoption", "ask", "resolver-never-called"},
                          {"generator", "generator", "resolver-never-called"},
                          {"event", "event", "resolver-never-called"},
                          {"processEvent", "process", "resolver-never-called"},
                          {"onlyFails", "fails", "resolver-never-called"},
                          {"module", "module", "resolver-never-called"},
                          {"timer", "timer", "external-wait"},
                          {"host", "host", "external-wait"},
                          {"dropped", "dropped", "resolver-dropped"}};
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    for (const auto& [name, marker, cause] : shapes) {
      const Subject subject(node_running("shapes.mjs", {name}, node));
      const Attached attached = subject.attach();
      SCOPED_TRACE(node + " " + name + "\n" + attached.outcome.err);
      ASSERT_EQ(attached.report["findings"].size(), 1);
      EXPECT_EQ(attached.chain().back(), marked("shapes.mjs", marker));
      EXPECT_EQ(attached.chain().size(), marker == "ask" || marker == "generator" ? 2 : 1);
      EXPECT_EQ(attached.first()["cause"], cause);
      if (marker == "ask")
        EXPECT_EQ(place_of(attached.first()["origin"]), marked("shapes.mjs", "made"));
      EXPECT_THAT(contents(subject.trace), Not(HasSubstr("s3cr3t")));
    }
  }
}

TEST(Heap, TheLoserOfARaceIsNoFinding) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Attached attached = Subject(node_running("shapes.mjs", {"lostRace"}, node)).attach();
    EXPECT_EQ(attached.report["verdict"], "ok") << attached.outcome.err;
  }
}

TEST(Heap, BackgroundTimersAndWaitsForTroubleAreNoFindings) {
  for (const char* shape : {"unreferenced", "polls", "signal", "trouble"}) {
    const Attached attached = Subject(node_running("shapes.mjs", {shape})).attach();
    EXPECT_EQ(attached.report["verdict"], "ok") << attached.outcome.err;
  }
}

TEST(Heap, TwoLooksLeaveOutWhatMoves) {
  const Subject subject(node_running("shapes.mjs", {"both"}));
  EXPECT_EQ(subject.attach().report["findings"].size(), 2);
  const Attached attached = subject.ask({"attach", subject.pid, "--for", "1"});
  ASSERT_EQ(attached.report["findings"].size(), 1) << attached.outcome.err;
  EXPECT_EQ(attached.chain().back(), marked("shapes.mjs", "ask"));
  EXPECT_GE(attached.first()["root"]["age_seconds"], 1);
  EXPECT_THAT(attached.report["parked"].dump(), HasSubstr("moved"));
}

TEST(Heap, TheTreeFoldsCallsThatAreAlike) {
  const Scratch scratch;
  const Words command = node_running("shapes.mjs", {"many"});
  for (const Words& each : {command, traced(scratch, "waits", command)}) {
    const Subject subject(each);
    subject.attach();
    std::vector<std::tuple<int, std::string, int>> calls;
    const Json report = why(subject.trace, {"--tree"});
    for (const Json& branch : report.at("tree")) {
      if (branch["what"] != "twice") continue;
      calls.emplace_back(branch["depth"], place_of(branch["at"]), branch["count"]);
    }
    EXPECT_THAT(calls, ElementsAre(std::tuple(1, marked("shapes.mjs", "late"), 500),
                                   std::tuple(1, marked("shapes.mjs", "early"), 1)));
    EXPECT_THAT(run_borescope({"why", "--tree", subject.trace}).out, HasSubstr("├─ 500 × twice"));
  }
}

TEST(Heap, TheTreeEndsACycle) {
  const Subject subject(node_running("host.mjs", {"cycle"}));
  subject.attach();
  EXPECT_THAT(run_borescope({"why", "--tree", subject.trace}).out, HasSubstr("└─ logIn, as above"));
}

TEST(Heap, ARunningTestIsARoot) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Attached attached = Subject(node_running("suite.test.mjs", {}, node)).attach();
    ASSERT_EQ(attached.report["findings"].size(), 1) << attached.outcome.err;
    EXPECT_EQ(attached.first()["root"]["name"], "the queue > drains");
    EXPECT_EQ(attached.chain().back(), marked("suite.test.mjs", "STUCK"));
  }
}

TEST(Heap, CompiledAwaitsAreMappedToTheirSource) {
  const Scratch scratch;
  run({source_path("tests/node_modules/.bin/tsc"), "--target", "es2015", "--sourceMap", "--noCheck",
       "--outDir", scratch.folder(), program("uploader.ts")});
  const Attached attached =
      Subject({all_nodes()[0], "--inspect-port=0", scratch.path("uploader.js")}).attach();
  ASSERT_EQ(attached.outcome.status, 1) << attached.outcome.err;
  EXPECT_THAT(attached.chain(), ElementsAre(marked("uploader.ts", "STUCK")));
}

TEST(Heap, AnUnansweredRequestIsARoot) {
  const Words node = {all_nodes()[0], "--inspect-port=0"};
  const std::string stuck =
      marked_places(source_path("tests/suites/programs/server.mjs"), "STUCK").at(0);
  for (const std::string framework : {"http", "express", "fastify"}) {
    for (const std::string command : {"attach", "dump"}) {
      const Scratch scratch;
      const Server server(command == "dump" ? traced(scratch, "off", node) : node, framework);
      const Connection client(server.port);
      const Connection other(server.port);
      client.ask("/export?token=s3cr3t");
      other.ask("/user");
      other.await_answers();
      sleep(1);
      const std::string trace = scratch.path("now.json");
      const Outcome outcome = run_borescope({command, std::to_string(server.pid), "-o", trace});
      SCOPED_TRACE(framework + " " + command + "\n" + outcome.err);
      const Json findings = why(trace)["findings"];
      ASSERT_EQ(findings.size(), 1);
      EXPECT_EQ(findings[0]["root"]["name"], "GET /export");
      EXPECT_EQ(findings[0]["root"]["age_seconds"] >= 1, command == "dump");
      EXPECT_EQ(places_of(findings[0]["chain"]).back(), stuck);
      EXPECT_THAT(findings[0]["held_by"].get<Words>(), ElementsAre("exportJobs", "[…]", "resolve"));
      other.ask("/user");
      other.await_answers();
    }
  }
}

TEST(Heap, ARequestIsAsOldAsItselfAndNotAsItsConnection) {
  const Scratch scratch;
  const Server server(traced(scratch, "off", {all_nodes()[0], "--inspect-port=0"}), "http");
  const Connection client(server.port);
  // Enough for a service, and all but the first wait behind another.
  client.ask("/user", 1200);
  client.await_answers(1200);
  sleep(2);
  const auto asked = std::chrono::steady_clock::now();
  client.ask("/export");
  const Connection other(server.port);
  other.ask("/user");
  other.await_answers();
  const std::string trace = scratch.path("now.json");
  run_borescope({"dump", std::to_string(server.pid), "-o", trace});
  const std::chrono::duration<double> since = std::chrono::steady_clock::now() - asked;
  const Json report = why(trace);
  const double age = report.at("findings").at(0)["root"]["age_seconds"];
  EXPECT_GT(age, 0);
  EXPECT_LT(age, since.count());
  EXPECT_THAT(report["limits"].get<Words>(), Contains(HasSubstr("microtask drains")));
}

TEST(Heap, HoldersNearTheirWaitersNeedNoSnapshot) {
  for (const std::string& node : all_nodes()) {
    const Scratch scratch;
    const Subject subject(traced(scratch, "waits", {node, program("holders.mjs")}));
    const Attached dumped = subject.ask({"dump", subject.pid, "--snapshot-limit", "1"});
    SCOPED_TRACE(node + "\n" + dumped.outcome.err);
    std::vector<Words> paths;
    const Json report = why(subject.trace, {"--all"});
    for (const Json& finding : report["findings"]) paths.push_back(finding["held_by"]);
    EXPECT_THAT(paths, Contains(ElementsAre("ledgerLock", "queue", "[0]", "resolve")));
    EXPECT_THAT(paths, Contains(ElementsAre("Gate", "#waiting", "[…]", "resolve")));
    EXPECT_THAT(paths, Contains(ElementsAre("sessions", "[…]")));
    EXPECT_THAT(paths, Contains(ElementsAre("ledgerLock", "shutDown")));
    EXPECT_TRUE(subject.still_beats());
  }
}

}  // namespace
}  // namespace borescope::testing
