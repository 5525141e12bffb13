#include <gtest/gtest.h>

#include <thread>

#include "core/debug/locations.h"
#include "core/debug/session.h"
#include "tests/debugger/programs.h"

namespace borescope::replay {
namespace {

using enum Direction;
using interp::State;
using interp::StopReason;

std::string instruction(const Debugger& debugger) {
  const interp::FrameInfo frame = debugger.thread().frame(0);
  return debugger.symbols().instruction(*frame.function, frame.offset);
}

TEST(Debugger, StopsOnATrapThatTheHostCatches) {
  Debugger debugger(BusyHost::program());
  EXPECT_EQ(debugger.resume(kForward).reason, StopReason::kTrapCaught);
  const std::uint64_t trap = debugger.step();
  EXPECT_EQ(debugger.state(), State::kTrapped);
  EXPECT_EQ(instruction(debugger), "i32.div_u");
  EXPECT_EQ(debugger.symbols().name(*debugger.thread().frame(1).function), "host.visit");
  EXPECT_EQ(debugger.resume(kForward).reason, StopReason::kEnded);
  EXPECT_EQ(debugger.state(), State::kFinished);
  EXPECT_EQ(debugger.resume(kBackward).reason, StopReason::kTrapCaught);
  EXPECT_EQ(debugger.step(), trap);
  EXPECT_EQ(debugger.resume(kBackward).reason, StopReason::kBeginning);
  debugger.go_to_trap();
  EXPECT_EQ(debugger.step(), trap);
}

TEST(Debugger, AWriteByTheHostBelongsToTheCallThatLedToIt) {
  Debugger debugger(BusyHost::program());
  debugger.go_to(UINT64_MAX);
  EXPECT_EQ(debugger.go_to_last_write({.address = 2, .range = {17, 1}}).reason,
            StopReason::kWatchpoint);
  EXPECT_EQ(instruction(debugger), "call $visit");
  EXPECT_EQ(debugger.thread().locals(0)[0].bits, 2U);
}

TEST(Debugger, StepsOverAndOutThroughTheHost) {
  Debugger debugger(BusyHost::program());
  debugger.go_to(1);
  debugger.step_over(kForward);
  EXPECT_EQ(debugger.thread().depth(), 1U);
  EXPECT_EQ(debugger.step(), 13U);
  debugger.step_over(kBackward);
  EXPECT_EQ(debugger.step(), 1U);
  debugger.go_to(5);
  debugger.step_out(kBackward);
  EXPECT_EQ(debugger.step(), 1U);
}

TEST(Debugger, ABreakpointHoldsInEveryInstance) {
  Debugger debugger(BusyHost::program());
  debugger.go_to(UINT64_MAX);
  debugger.go_to(0);
  debugger.points().add({.locations = find_locations(debugger.symbols(), "inner").value()});
  std::vector<std::uint64_t> rounds;
  while (!debugger.thread().has_ended()) {
    if (debugger.resume(kForward).point != 0) rounds.push_back(debugger.thread().locals(0)[0].bits);
  }
  EXPECT_EQ(rounds, (std::vector<std::uint64_t>{0, 1, 2, 3}));
}

TEST(Debugger, KnowsTheLastEffectAtACheckpoint) {
  Debugger debugger(mixed_program("fib", 5), {.first_interval = 4});
  debugger.go_to(20);
  debugger.go_to(4);
  EXPECT_EQ(debugger.last_effect()->opcode, wasm::Opcode::kIf);
  EXPECT_EQ(debugger.last_effect()->step, 3U);
  EXPECT_EQ(debugger.step(), 4U);
}

TEST(Debugger, WatchesAGlobal) {
  Debugger debugger(mixed_program("loops", 3));
  debugger.points().add({.place = {{interp::Place::Kind::kGlobal}}});
  EXPECT_EQ(debugger.resume(kForward).reason, StopReason::kWatchpoint);
  EXPECT_EQ(debugger.last_effect()->opcode, wasm::Opcode::kGlobalSet);
  EXPECT_EQ(debugger.resume(kBackward).reason, StopReason::kWatchpoint);
  EXPECT_EQ(instruction(debugger), "global.set $sum");
}

TEST(Debugger, ALongJumpLeavesACheckpointJustBeforeItsTarget) {
  constexpr std::uint64_t kTarget = 5'000'000;
  const auto symbols = symbols_of(wasm::assembled("(module (func (loop (br 0))))"));
  Debugger debugger(open_module(symbols, {}).value(), {.first_interval = 1 << 30});
  debugger.go_to(kTarget);
  EXPECT_EQ(debugger.step(), kTarget);
  EXPECT_GT(debugger.checkpoints().at_or_before(kTarget - 1), kTarget - 10'000);
}

TEST(Debugger, AnEndlessRunCanBeInterrupted) {
  for (const std::string work :
       {"", "(memory.fill (i32.const 0) (i32.const 1) (i32.const 16000000))"}) {
    const auto symbols =
        symbols_of(wasm::assembled("(module (memory 256) (func (loop " + work + " (br 0))))"));
    Debugger debugger(open_module(symbols, {}).value());
    std::jthread user([&](const std::stop_token& has_stopped) {
      while (!has_stopped.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        debugger.interrupt();
      }
    });
    EXPECT_EQ(debugger.resume(kForward).reason, StopReason::kInterrupted);
    EXPECT_EQ(debugger.state(), debugger.step() == 0 ? State::kStopped : State::kPaused);
  }
}

TEST(Session, StepsByLineInBothDirections) {
  const testing::Scratch scratch;
  Session session(open_program(compile(scratch, "tests/interp/programs/sort.c"),
                               {.function = "median", .arguments = {"3"}})
                      .value());
  const auto lines = [&](Direction direction, bool enters_calls, int count) {
    std::vector<std::uint32_t> visited;
    while (count-- > 0) {
      enters_calls ? session.step_line(direction) : session.next_line(direction);
      visited.push_back(session.frame()->source()->line);
    }
    return visited;
  };
  using Lines = std::vector<std::uint32_t>;
  EXPECT_EQ(lines(kForward, false, 6), (Lines{13, 14, 15, 16, 14, 15}));
  const std::uint64_t start_of_line = session.debugger().step();
  EXPECT_EQ(lines(kForward, true, 3), (Lines{16, 4, 5}));
  EXPECT_EQ(lines(kBackward, true, 3), (Lines{4, 16, 15}));
  EXPECT_EQ(session.debugger().step(), start_of_line);
  EXPECT_EQ(lines(kBackward, false, 3), (Lines{14, 16, 15}));
}

}  // namespace
}  // namespace borescope::replay
