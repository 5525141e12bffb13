// What `attach` does to a process, and what it says when it cannot ask.

#include <gmock/gmock.h>

#include "tests/attach/subject.h"

namespace borescope::testing {
namespace {

using ::testing::HasSubstr;

void expect_refusal(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

TEST(Process, CanBeAskedAgain) {
  const Subject idle(node_running("awkward.cjs", {"idle"}));
  for (int round = 0; round < 2; ++round) EXPECT_EQ(idle.attach().outcome.status, 0);
  EXPECT_FALSE(idle.listens());
}

TEST(Process, AnInspectorThatWasOpenStaysOpen) {
  const Subject opened(node_running("awkward.cjs", {"opened"}));
  EXPECT_EQ(opened.attach().outcome.status, 0);
  EXPECT_EQ(opened.ask({"attach", "http://" + opened.address() + "/"}).outcome.status, 0);
  expect_refusal(opened.ask({"attach", "ws://" + opened.address() + "/none"}).outcome, "no target");
}

TEST(Process, AnotherProgramGetsNoSignal) {
  const Subject shell({"sh", "-c", "while echo beat; do sleep 0.1; done"});
  expect_refusal(shell.attach().outcome, "not Node");
  EXPECT_TRUE(shell.still_beats());
}

TEST(Process, ATakenPort) {
  const Subject owner(node_running("awkward.cjs", {"listens"}));
  const std::string port = await_line(owner.scratch.path("port"));
  const Subject late({all_nodes()[0], "--inspect-port", port, program("awkward.cjs"), "idle"});
  expect_refusal(late.attach().outcome, "port " + port + ", which another process has taken");
  expect_refusal(late.ask({"attach", "127.0.0.1:" + port}).outcome, "is not an inspector");
}

TEST(Process, AHandlerOfItsOwn) {
  const Subject handler(node_running("awkward.cjs", {"handler"}));
  expect_refusal(handler.attach().outcome, "SIGUSR1 handler of its own");
}

TEST(Process, SignalDisabled) {
  const Subject deaf(
      {all_nodes()[0], "--disable-sigusr1", "--inspect-port=0", program("awkward.cjs"), "idle"});
  expect_refusal(deaf.attach().outcome, "--disable-sigusr1");
  EXPECT_TRUE(deaf.still_beats());
}

TEST(Process, ABusyLoopIsTheFinding) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Subject busy(node_running("awkward.cjs", {"spins"}, node));
    const Attached attached = busy.attach();
    ASSERT_EQ(attached.outcome.status, 1) << attached.outcome.err;
    EXPECT_EQ(attached.first()["cause"], "thread-blocked");
    EXPECT_EQ(attached.chain().back(), marked("awkward.cjs", "SPINS"));
    EXPECT_FALSE(busy.listens());
  }
}

TEST(Process, WhatOnlyLooksBusyIsHealthy) {
  for (const char* how : {"parksAWorker", "fakesTimers", "breaks"}) {
    const Subject subject(node_running("awkward.cjs", {how}));
    const Attached attached = subject.attach();
    EXPECT_EQ(attached.outcome.status, 0) << how << attached.outcome.err;
    EXPECT_TRUE(subject.still_beats());
  }
}

TEST(Process, AMicrotaskIsNotStrandedInTheMiddleOfATurn) {
  const Attached attached = Subject(node_running("awkward.cjs", {"runsItsOwnTimers"})).attach();
  EXPECT_NE(attached.report.at("verdict"), "hung") << attached.outcome.err;
}

TEST(Process, AnInspectorThatOpensLateIsClosed) {
  const Subject blocked(node_running("awkward.cjs", {"blocks"}));
  expect_refusal(blocked.attach().outcome, "execSync of its child");
  blocked.scratch.write("go", "");
  EXPECT_TRUE(eventually([&] { return blocked.output().contains("Debugger listening"); }));
  EXPECT_TRUE(eventually([&] { return !blocked.listens(); }));
  EXPECT_TRUE(blocked.still_beats());
}

TEST(Process, CtrlCClosesTheInspector) {
  const Subject idle(node_running("awkward.cjs", {"idle"}));
  const std::string interrupt =
      R"("$@" 2>log & until grep -qs stopping log; do sleep 0.02; done; kill -INT $!; wait $!)";
  const Outcome outcome = run({"sh", "-c", interrupt, "sh", build_path("bin/borescope"), "attach",
                               idle.pid, "--for", "600", "-o", idle.trace},
                              {.folder = idle.scratch.folder()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(contents(idle.scratch.path("log")), HasSubstr("interrupted"));
  EXPECT_TRUE(eventually([&] { return !idle.listens(); }));
  EXPECT_TRUE(idle.still_beats());
}

TEST(Process, ALargeHeapNeedsLeave) {
  const Subject idle(node_running("awkward.cjs", {"idle"}));
  expect_refusal(idle.ask({"attach", idle.pid, "--snapshot-limit", "1"}).outcome,
                 "allow it with --snapshot-limit");
  EXPECT_FALSE(idle.listens());
}

TEST(Process, ASnapshotThatMightNotFitIsNotBegun) {
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    // Its heap is small, and a snapshot of it takes over a gigabyte.
    Words command = {"sh", "-c", R"(ulimit -d 1000000; exec "$@")", "sh"};
    command.append_range(node_running("awkward.cjs", {"keepsALongArray"}, node));
    const Subject confined(command);
    expect_refusal(confined.attach().outcome, "--ignore-memory");
    EXPECT_TRUE(confined.still_beats());
    EXPECT_FALSE(confined.listens());
  }
}

TEST(Process, TheUserMayKnowThatASnapshotFits) {
  Words command = {"sh", "-c", R"(ulimit -d 1000000; exec "$@")", "sh"};
  command.append_range(node_running("awkward.cjs", {"keepsALongString"}));
  const Subject confined(command);
  expect_refusal(confined.attach().outcome, "--ignore-memory");
  EXPECT_EQ(confined.ask({"attach", confined.pid, "--ignore-memory"}).outcome.status, 0);
}

TEST(Process, BadArguments) {
  const Scratch scratch;
  const auto attach = [&](Words arguments) {
    arguments.insert(arguments.begin(), "attach");
    return run_borescope(arguments, {.folder = scratch.folder()});
  };
  expect_refusal(attach({"99999999999"}), "there is no process");
  expect_refusal(attach({"0"}), "there is no process");
  expect_refusal(attach({"server.js"}), "neither a pid nor an address");
  expect_refusal(attach({"127.0.0.1:70000"}), "neither a pid nor an address");
  expect_refusal(attach({"99999999999", "--for", "0"}), "--for needs");
  EXPECT_TRUE(std::filesystem::is_empty(scratch.folder()));
}

}  // namespace
}  // namespace borescope::testing
