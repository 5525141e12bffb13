#include "core/debug/source_steps.h"

#include "core/debug/locations.h"

namespace borescope::replay {
namespace {

using interp::StopReason;

// After this many steps in an inlined call, breakpoints find its end sooner.
constexpr int kMostSingleSteps = 64;

// A source line in one call of a function.
struct Line {
  std::string file;
  std::uint32_t number = 0;
  Activation call;
  const dwarf::Block* routine = nullptr;
  bool operator==(const Line&) const = default;
};

bool encloses(const dwarf::Block* outer, const dwarf::Block* inner) {
  while (inner != nullptr && inner != outer) inner = inner->parent;
  return inner != nullptr;
}

bool has_arrived(const Stop& stop) {
  return stop.reason == StopReason::kArrived;
}

// `frame` is an inlined call in the innermost of the thread's frames.
Stop leave_inlined(Debugger& debugger, Direction direction, const Frame& frame,
                   const dwarf::Block& call) {
  const Stop stop = debugger.run_in_frame(
      direction, 0,
      steps_of(*frame.module->module, frame.function->index,
               [&](const wasm::Instruction& next) { return !call.contains(next.offset); }),
      true);
  if (has_arrived(stop)) return debugger.step_into(direction);
  const bool is_out = stop.reason == StopReason::kReturned ||
                      (stop.reason == StopReason::kBreakpoint && stop.point == 0);
  return is_out ? Stop{} : stop;
}

class LineStepper {
 public:
  LineStepper(Debugger& debugger, const Frame& frame, bool enters_calls)
      : debugger_(debugger), enters_calls_(enters_calls), origin_(line_of(frame)) {}

  // Passes over instructions without a line, unless it has returned to a caller that has none.
  SourceStop leave_line(Direction direction, std::uint32_t frames_above) {
    Stop stop =
        frames_above > 0 ? debugger_.step_out(direction, frames_above - 1) : move(direction);
    if (stop.reason == StopReason::kReturned) stop = {};
    for (; has_arrived(stop); stop = move(direction)) {
      const Line line = line_of(seen_frame());
      if (line.number != 0 ? line != origin_ : has_returned_to_plain_wasm()) {
        return {stop, line.routine};
      }
    }
    return {stop};
  }

  // Goes back to where the current line began.
  SourceStop rewind_line() {
    origin_ = line_of(seen_frame());
    if (origin_.number == 0) return {};
    std::uint64_t beginning = debugger_.step();
    while (debugger_.step() > origin_.call.first_step) {
      const Stop stop = move(Direction::kBackward);
      if (stop.reason == StopReason::kInterrupted) return {stop};
      const Line line = line_of(seen_frame());
      const bool is_in_skipped_call = !enters_calls_ && line.call.depth > origin_.call.depth;
      if (line.number != 0 && line != origin_ && !is_in_skipped_call) break;
      if (!has_arrived(stop)) return {stop};
      if (line.number != 0) beginning = debugger_.step();
    }
    debugger_.return_to(beginning);
    return {{}, origin_.routine};
  }

 private:
  // A prologue has no line, because the variables are not in place there.
  Line line_of(const Frame& frame) const {
    Line line{.call = Activation::of(debugger_.thread(), frame.wasm_frame),
              .routine = frame.routine()};
    std::optional<wasm::SourceLocation> source = frame.source();
    if (!source || frame.offset < frame.module->end_of_prologue(frame.offset)) return line;
    line.file = std::move(source->file);
    line.number = source->line;
    return line;
  }

  // When calls are stepped over, so are those that are inlined.
  Frame seen_frame() const {
    const std::vector<Frame> frames = frames_of(debugger_.thread(), debugger_.symbols(), 1);
    if (enters_calls_ || origin_.call.find(debugger_.thread()) != 0U) return frames.front();
    const auto shared = std::ranges::find_if(
        frames, [&](const Frame& frame) { return encloses(frame.routine(), origin_.routine); });
    return shared != frames.end() ? *shared : frames.front();
  }

  bool has_returned_to_plain_wasm() const {
    return debugger_.thread().depth() < origin_.call.depth && seen_frame().block == nullptr;
  }

  Stop move(Direction direction) {
    if (enters_calls_) return debugger_.step_into(direction);
    const Frame frame = seen_frame();
    const bool is_in_long_call = frame.callee != nullptr && line_of(frame) == origin_ &&
                                 ++steps_in_calls_ > kMostSingleSteps;
    // Going back, the call's first step may be the line's, so it must be visited.
    if (!is_in_long_call) return debugger_.step_over(direction);
    steps_in_calls_ = 0;
    const std::uint64_t start = debugger_.step();
    const Stop stop = leave_inlined(debugger_, direction, frame, *frame.callee);
    if (direction == Direction::kBackward && has_arrived(stop) && debugger_.step() + 1 < start) {
      debugger_.return_to(debugger_.step() + 1);
    }
    return stop;
  }

  Debugger& debugger_;
  const bool enters_calls_;
  Line origin_;
  int steps_in_calls_ = 0;
};

}  // namespace

SourceStop step_line(Debugger& debugger, Direction direction, const Frame& frame,
                     bool enters_calls) {
  if (frame.block == nullptr && !frame.source()) {
    return {enters_calls ? debugger.step_into(direction) : debugger.step_over(direction)};
  }
  return debugger.as_one_movement([&] {
    LineStepper stepper(debugger, frame, enters_calls);
    const SourceStop left = stepper.leave_line(direction, frame.wasm_frame);
    return direction == Direction::kForward || !has_arrived(left.stop) ? left
                                                                       : stepper.rewind_line();
  });
}

SourceStop leave_frame(Debugger& debugger, Direction direction, const Frame& frame) {
  if (!frame.is_inlined()) return {debugger.step_out(direction, frame.wasm_frame)};
  return debugger.as_one_movement([&]() -> SourceStop {
    const Activation call = Activation::of(debugger.thread(), frame.wasm_frame);
    Stop stop{StopReason::kReturned};
    if (frame.wasm_frame > 0) stop = debugger.step_out(direction, frame.wasm_frame - 1);
    if (stop.reason != StopReason::kReturned) return {stop};
    if (call.find(debugger.thread()) == 0U &&
        frame.routine()->contains(debugger.thread().frame(0).offset)) {
      stop = leave_inlined(debugger, direction, frame, *frame.routine());
      if (!has_arrived(stop)) return {stop};
    }
    return {{StopReason::kReturned}, &frame.routine()->parent->routine()};
  });
}

}  // namespace borescope::replay
