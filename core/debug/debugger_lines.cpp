// Stepping by source line.

#include "core/debug/debugger.h"

namespace borescope::replay {

using interp::StopReason;

// A source line in one activation of a function.
struct Debugger::Line {
  std::string file;
  std::uint32_t number = 0;
  std::uint32_t depth = 0;
  std::uint64_t first_step = 0;
  bool operator==(const Line&) const = default;
};

std::optional<Debugger::Line> Debugger::current_line() const {
  if (thread_.depth() == 0) return std::nullopt;
  const interp::FrameInfo frame = thread_.frame(0);
  std::optional<wasm::SourceLocation> source = symbols().source(*frame.function, frame.offset);
  if (!source) return std::nullopt;
  return Line{std::move(source->file), source->line, thread_.depth(), frame.first_step};
}

Stop Debugger::step_line(Direction direction, bool enters_calls) {
  const Triggers triggers = begin_movement();
  if (!current_line()) {
    return enters_calls ? move_into(direction, 1, triggers) : move_over(direction, triggers);
  }
  const Stop stop = leave_line(direction, enters_calls, triggers);
  if (direction == Direction::kForward || stop.reason != StopReason::kArrived) return stop;
  return rewind_line(enters_calls, triggers);
}

// Passes over instructions without a line, unless it has returned to a caller that has none.
Stop Debugger::leave_line(Direction direction, bool enters_calls, const Triggers& triggers) {
  const Line origin = *current_line();
  while (true) {
    const Stop stop =
        enters_calls ? move_into(direction, 1, triggers) : move_over(direction, triggers);
    if (stop.reason != StopReason::kArrived) return stop;
    const std::optional<Line> line = current_line();
    if (line ? *line != origin : thread_.depth() < origin.depth) return stop;
  }
}

// Goes back to where the current line began.
Stop Debugger::rewind_line(bool enters_calls, const Triggers& triggers) {
  const std::optional<Line> origin = current_line();
  if (!origin) return {};
  std::uint64_t beginning = step();
  while (step() > origin->first_step) {
    const Stop stop = enters_calls ? move_into(Direction::kBackward, 1, triggers)
                                   : move_over(Direction::kBackward, triggers);
    if (stop.reason == StopReason::kInterrupted) return stop;
    const std::optional<Line> line = current_line();
    const bool is_in_skipped_call = !enters_calls && thread_.depth() > origin->depth;
    if (line && line != origin && !is_in_skipped_call) break;
    if (stop.reason != StopReason::kArrived) return stop;
    if (line) beginning = step();
  }
  return_to(beginning);
  return {};
}

}  // namespace borescope::replay
