#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/interp/thread.h"
#include "core/replay/checkpoints.h"
#include "core/replay/program.h"

namespace borescope::replay {

enum class Direction : std::uint8_t { kForward, kBackward };

// A breakpoint, which has locations, or a watchpoint, which has a place.
struct StopPoint {
  std::uint32_t id = 0;
  std::string label;
  std::vector<interp::CodeLocation> locations;
  std::optional<interp::Place> place;
};

// Why a movement ended. A watchpoint stops after the write going forwards, and before it going
// backwards. A trap that the host caught stops on its instruction.
struct Stop {
  interp::StopReason reason = interp::StopReason::kArrived;
  std::uint32_t point = 0;               // The id of the breakpoint or watchpoint.
  std::optional<interp::Place> written;  // What the watched write covered.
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
  // To the start of another source line. Code without lines is stepped by instruction.
  Stop step_line(Direction direction, bool enters_calls);
  Stop resume(Direction direction);
  Stop run_to(Direction direction, std::span<const interp::CodeLocation> any_of);
  Stop run_to(Direction direction, interp::CodeLocation location) {
    return run_to(direction, std::span(&location, 1));
  }

  // These pass over them.
  Stop go_to(std::uint64_t step);  // Or to the end, if that comes first.
  // To the trap that ends the run, or else the last that the host caught, or else step 0.
  Stop go_to_trap();
  // To the instruction that last wrote there, or that called the host which did, with the reason
  // kWatchpoint. If nothing has since step 0, it stays where it is, with the reason kBeginning.
  Stop go_to_last_write(const interp::Place& place);

  std::uint32_t add_breakpoint(std::vector<interp::CodeLocation> locations, std::string label);
  std::uint32_t add_watchpoint(const interp::Place& place, std::string label);
  bool remove(std::uint32_t id);
  const std::vector<StopPoint>& points() const { return points_; }

  // Ends the movement in progress within milliseconds, at some step, with kInterrupted. Safe in a
  // signal handler. The next movement clears the request.
  void interrupt() { interrupt_ = true; }
  // The step that the movement in progress has reached.
  std::uint64_t progress() const { return progress_; }

  const Checkpoints& checkpoints() const { return checkpoints_; }

 private:
  // What a run stops for.
  struct Triggers {
    std::vector<interp::CodeLocation> breakpoints;
    std::vector<interp::Place> watchpoints;
    bool traps = false;
    bool operator==(const Triggers&) const = default;
  };
  struct Hit {
    std::uint64_t step = 0;
    Stop stop;
  };

  Triggers begin_movement();
  void arm(const Triggers& triggers);
  void run_towards(std::uint64_t target, std::uint32_t least_depth);
  bool has_left_frame(std::uint32_t depth, std::uint64_t since) const;
  Stop breakpoint_stop() const;
  Stop watchpoint_stop() const;
  Stop advance(std::uint64_t target, const Triggers& triggers, std::uint32_t least_depth = 0);
  Stop seek(std::uint64_t target);
  void return_to(std::uint64_t target);
  Stop retreat(std::uint64_t from, std::uint64_t target, const Triggers& triggers);
  std::optional<Hit> last_hit(std::uint64_t from, std::uint64_t to, const Triggers& triggers);
  Stop move_into(Direction direction, std::uint64_t count, const Triggers& triggers);
  Stop move_over(Direction direction, const Triggers& triggers);
  Stop move_out(Direction direction, std::uint32_t frame, const Triggers& triggers);

  // debugger_lines.cpp
  struct Line;
  std::optional<Line> current_line() const;
  Stop leave_line(Direction direction, bool enters_calls, const Triggers& triggers);
  Stop rewind_line(bool enters_calls, const Triggers& triggers);

  Program program_;
  interp::Store store_;
  interp::Thread thread_;
  Checkpoints checkpoints_;
  std::vector<StopPoint> points_;
  std::uint32_t last_point_id_ = 0;
  Triggers armed_;
  std::map<std::uint64_t, interp::Trap> caught_traps_;  // By step.
  std::optional<interp::StepEffect> last_effect_;
  std::uint64_t furthest_step_ = 0;
  std::optional<std::uint64_t> total_steps_;
  std::atomic<bool> interrupt_ = false;
  bool is_interruptible_ = true;
  std::atomic<std::uint64_t> progress_ = 0;
};

}  // namespace borescope::replay
