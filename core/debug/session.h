#pragma once

#include "core/debug/failure.h"
#include "core/debug/origin.h"
#include "core/debug/source_steps.h"
#include "core/debug/values/scope.h"

namespace borescope::replay {

// Debugging a program as its user sees it: calls of the source language, one of them selected, and
// the movements between them. A front end presents this and adds nothing to it. One thread at a
// time may use it.
class Session {
 public:
  // Starts at step 0.
  explicit Session(Program program, const CheckpointPolicy& policy = {});

  // Whoever moves it directly must bring it back to the same step.
  Debugger& debugger() { return debugger_; }
  const Debugger& debugger() const { return debugger_; }
  StopPoints& points() { return debugger_.points(); }

  // Each movement selects the innermost frame. At a failure, a throw or a write, it selects the
  // innermost of the user's own code.
  Stop go_to_opening();
  Stop go_to(std::uint64_t step) { return arrive({debugger_.go_to(step)}); }
  // If there is none it stays where it is, with the reason kBeginning.
  Stop go_to_failure() { return arrive({debugger_.go_to_trap()}); }
  Stop go_to_last_write(const interp::Place& place);
  // The same, but it goes on into another thread that wrote there, as enter_thread() does.
  Stop follow_last_write(const interp::Place& place);
  // Debugs another of Program::threads from now on, with the same breakpoints and watchpoints. All
  // that points into the debugger's store is left dangling.
  Result<Stop> enter_thread(std::uint64_t thread, std::uint64_t step);
  Stop step_instruction(Direction direction, std::uint64_t count = 1);
  Stop next_instruction(Direction direction) { return arrive({debugger_.step_over(direction)}); }
  Stop step_line(Direction direction);
  Stop next_line(Direction direction);  // Of the selected frame,
  Stop finish(Direction direction);     // and out of it.
  Stop resume(Direction direction) { return arrive({debugger_.resume(direction)}); }
  Stop start() { return arrive({debugger_.start()}); }
  Stop go_to_hop(std::uint64_t step);  // Of an origin.
  Stop run_to(Direction direction, std::span<const interp::CodeLocation> any_of);
  // Of what the selected frame keeps there, or else of the failure.
  Result<Origin> go_to_origin(const std::optional<Home>& home);

  // Innermost first.
  const std::vector<Frame>& frames() const { return frames_; }
  std::size_t selected() const { return selected_; }
  // Null when the run has finished.
  const Frame* frame() const { return selected_ < frames_.size() ? &frames_[selected_] : nullptr; }
  bool select(std::uint64_t frame);
  // Null unless the state is trapped.
  const Failure* failure() const { return failure_ ? &*failure_ : nullptr; }

  Scope scope() const { return scope_of(selected_); }
  Scope scope_of(std::size_t frame) const;
  // The memory that addresses mean.
  Result<> choose_memory(std::uint64_t index);

  // For FUNCTION, *OFFSET, FILE:LINE or :LINE. With no text, the selected frame's instruction.
  Result<std::vector<interp::CodeLocation>> locations(std::string_view text) const;
  // As Scope::target. With no text, what the next instruction accesses.
  Result<Scope::Target> target(std::string_view text) const;
  // "4 bytes at 0x400", or a global's name.
  std::string describe(const interp::Place& place) const;
  // "Finished after 3 steps: i32 42", for a run that has. It is printable.
  std::string describe_ending() const;
  // These make a point with its label, and do not add it.
  StopPoint breakpoint_at(std::vector<interp::CodeLocation> locations) const;
  StopPoint watchpoint_on(std::string_view name, const Scope::Target& target) const;
  // These return the point's id. A condition may be empty.
  Result<std::uint32_t> add_breakpoint(std::string_view location, std::string_view condition,
                                       bool is_temporary = false);
  Result<std::uint32_t> add_watchpoint(std::string_view target, std::string_view condition);
  Result<> set_condition(StopPoint& point, std::string_view condition) const;
  // A watched value as it is before and after the write that stopped a movement.
  std::pair<std::string, std::string> watched_change(const Datum& watched, Direction direction);

 private:
  Stop arrive(const SourceStop& arrival);
  std::size_t frame_to_select(const SourceStop& arrival) const;

  CheckpointPolicy policy_;
  Debugger debugger_;
  std::vector<Frame> frames_;
  std::size_t selected_ = 0;
  std::uint64_t memory_ = 0;
  std::optional<Failure> failure_;
};

}  // namespace borescope::replay
