#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/debug/stop_points.h"
#include "core/interp/thread.h"
#include "core/replay/checkpoints.h"
#include "core/replay/program.h"

namespace borescope::replay {

enum class Direction : std::uint8_t { kForward, kBackward };

// Why a movement ended. A watchpoint stops after the write going forwards, and before it going
// backwards. A throw, or a trap that the host caught, stops on its instruction.
struct Stop {
  interp::StopReason reason = interp::StopReason::kArrived;
  std::uint32_t point = 0;               // The id of the breakpoint or watchpoint.
  std::optional<interp::Place> written;  // What the watched write covered.
  std::string problem;                   // With the point's condition.
};

// Moves through a program's run in both directions, by restoring checkpoints and executing again.
// One thread at a time may use it, and only interrupt() and progress() are for other threads.
class Debugger {
 public:
  // Starts at step 0.
  explicit Debugger(Program program, const CheckpointPolicy& policy = {});

  const Program& program() const { return program_; }
  const Symbols& symbols() const { return program_.symbols; }
  // Frames, locals and stacks; and memories, tables, globals and objects. Nothing is copied.
  const interp::Thread& thread() const { return thread_; }
  const interp::Store& store() const { return store_; }

  // The state is that before this step, counted from 0.
  std::uint64_t step() const { return thread_.steps(); }
  // The thread's, except that it is also trapped on an instruction whose trap the host caught.
  interp::State state() const;
  const interp::Trap* trap() const;  // Null unless trapped.
  std::uint64_t furthest_step() const { return furthest_step_; }
  std::optional<std::uint64_t> total_steps() const { return total_steps_; }  // Once it has ended.
  // What the step before this one did. Null at step 0. It may have to execute that step again.
  const interp::StepEffect* last_effect();

  // These stop early at breakpoints, watchpoints and traps. `frame` 0 is the innermost.
  Stop step_into(Direction direction, std::uint64_t count = 1);
  Stop step_over(Direction direction);
  Stop step_out(Direction direction, std::uint32_t frame = 0);
  Stop resume(Direction direction);
  // Forwards, but a breakpoint on the instruction that it starts from counts too.
  Stop start();
  Stop run_to(Direction direction, std::span<const interp::CodeLocation> any_of);
  Stop run_to(Direction direction, interp::CodeLocation location) {
    return run_to(direction, std::span(&location, 1));
  }

  // To one of `any_of` in this very frame, with the reason kBreakpoint and no point. Failing that,
  // past the frame's end, or back to its first step.
  Stop run_in_frame(Direction direction, std::uint32_t frame,
                    std::vector<interp::CodeLocation> any_of, bool heeds_points);

  // These pass over them.
  Stop go_to(std::uint64_t step);  // Or to the end, if that comes first.
  // To a step that has been visited. It cannot be interrupted.
  void return_to(std::uint64_t target);
  // To the failure that a recording is about; or else the trap that ends the run, or the last that
  // the host caught. If there is none it stays where it is, with the reason kBeginning.
  Stop go_to_trap();
  // To the instruction that last wrote there, or that called the host which did, with the reason
  // kWatchpoint. If nothing has since step 0, it stays where it is, with the reason kBeginning.
  Stop go_to_last_write(const interp::Place& place);

  // Lets `work` change the store, by running Wasm on a thread of its own say, and undoes that.
  void experiment(const std::function<void(interp::Store&)>& work);

  StopPoints& points() { return points_; }
  const StopPoints& points() const { return points_; }
  // Takes the messages of log points, in the order in which a movement passes them.
  void log_to(std::function<void(const std::string&)> log) { log_ = std::move(log); }

  // Ends the movement in progress within milliseconds, at some step, with kInterrupted. Safe in a
  // signal handler. The next movement clears the request.
  void interrupt() { interrupt_ = true; }
  bool is_interrupted() const { return interrupt_; }
  // Counts all the movements that `work` makes as one, so that none of them clears the request.
  template <typename Work>
  auto as_one_movement(Work work) {
    if (nesting_++ == 0) interrupt_ = false;
    const auto leave = [](int* nesting) { --*nesting; };
    const std::unique_ptr<int, decltype(leave)> guard(&nesting_);
    return work();
  }
  // The step that the movement in progress has reached.
  std::uint64_t progress() const { return progress_; }

  const Checkpoints& checkpoints() const { return checkpoints_; }

 private:
  // What a run stops for.
  struct Triggers {
    std::vector<interp::CodeLocation> breakpoints;
    std::vector<interp::Place> watchpoints;
    bool are_users = false;  // The points are among them, and so are traps.
    bool throws = false;
    std::vector<interp::CodeLocation> goals;  // Sorted. They are breakpoints too.
    std::optional<Activation> goal_frame;
  };
  struct Hit {
    std::uint64_t step = 0;
    Stop stop;
    std::optional<std::string> message;  // Of a log point.
  };

  Triggers begin_movement();
  static void add_goals(Triggers& triggers, std::vector<interp::CodeLocation> goals);
  void arm(const Triggers& triggers);
  void run_towards(std::uint64_t target, std::uint32_t least_depth);
  bool has_left_frame(std::uint32_t depth, std::uint64_t since) const;
  Stop advance(std::uint64_t target, const Triggers& triggers, std::uint32_t least_depth = 0);
  Stop seek(std::uint64_t target);
  Stop retreat(std::uint64_t from, std::uint64_t target, const Triggers& triggers);
  std::optional<Hit> last_hit(std::uint64_t from, std::uint64_t to, const Triggers& triggers);
  Stop move_into(Direction direction, std::uint64_t count, const Triggers& triggers);
  Stop move_over(Direction direction, const Triggers& triggers);
  Stop move_out(Direction direction, std::uint32_t frame, const Triggers& triggers);

  // debugger_stops.cpp
  void add_if_met(Hit hit, const StopPoint& point, std::size_t location,
                  std::vector<Hit>& hits) const;
  void add_breakpoint_hits(const Triggers& triggers, std::vector<Hit>& hits) const;
  void add_effect_hits(const Triggers& triggers, std::vector<Hit>& hits) const;
  std::optional<Hit> take_first(std::span<const Hit> hits);

  Program program_;
  interp::Store store_;
  interp::Thread thread_;
  Checkpoints checkpoints_;
  StopPoints points_;
  std::function<void(const std::string&)> log_ = [](const std::string&) {};
  Triggers armed_;
  std::map<std::uint64_t, interp::Trap> caught_traps_;  // By step.
  std::optional<interp::StepEffect> last_effect_;
  std::uint64_t furthest_step_ = 0;
  std::optional<std::uint64_t> total_steps_;
  std::atomic<bool> interrupt_ = false;
  bool is_interruptible_ = true;
  int nesting_ = 0;
  std::atomic<std::uint64_t> progress_ = 0;
};

}  // namespace borescope::replay
