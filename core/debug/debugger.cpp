#include "core/debug/debugger.h"

#include <algorithm>

namespace borescope::replay {
namespace {

using interp::State;
using interp::StopReason;
using interp::Thread;

// An interruption is noticed at least this often.
constexpr std::uint64_t kMostStepsAtOnce = 1 << 21;
// A short move backwards, or a long jump, leaves a checkpoint this far before its target, for the
// step back that is likely to follow.
constexpr std::uint64_t kNearbyDistance = 1 << 13;

}  // namespace

Debugger::Debugger(Program program, const CheckpointPolicy& policy)
    : program_(std::move(program)),
      thread_(store_, *program_.host),
      checkpoints_(store_, *program_.host, thread_, policy) {
  if (thread_.has_ended()) total_steps_ = 0;
}

State Debugger::state() const {
  return trap() != nullptr ? State::kTrapped : thread_.state();
}

const interp::Trap* Debugger::trap() const {
  if (thread_.state() == State::kTrapped) return &*thread_.trap();
  const auto caught = caught_traps_.find(step());
  return caught != caught_traps_.end() ? &caught->second : nullptr;
}

const interp::StepEffect* Debugger::last_effect() {
  const std::uint64_t now = step();
  if (now == 0) return nullptr;
  if (!last_effect_ || last_effect_->step != now - 1) {
    return_to(now - 1);
    // Not by seeking, which would restore a checkpoint of this very step.
    run_towards(now, 0);
  }
  return &*last_effect_;
}

Stop Debugger::step_into(Direction direction, std::uint64_t count) {
  return move_into(direction, count, begin_movement());
}

Stop Debugger::step_over(Direction direction) {
  return move_over(direction, begin_movement());
}

Stop Debugger::step_out(Direction direction, std::uint32_t frame) {
  return move_out(direction, frame, begin_movement());
}

Stop Debugger::resume(Direction direction) {
  return step_into(direction, Thread::kNoLimit);
}

Stop Debugger::run_to(Direction direction, std::span<const interp::CodeLocation> any_of) {
  Triggers triggers = begin_movement();
  std::ranges::copy(any_of, std::back_inserter(triggers.breakpoints));
  const Stop stop = move_into(direction, Thread::kNoLimit, triggers);
  return stop.reason == StopReason::kBreakpoint && stop.point == 0 ? Stop{} : stop;
}

Stop Debugger::go_to(std::uint64_t step) {
  begin_movement();
  return seek(std::min(step, total_steps_.value_or(step)));
}

Stop Debugger::go_to_trap() {
  const Stop stop = go_to(Thread::kNoLimit);
  if (stop.reason == StopReason::kInterrupted || thread_.state() == State::kTrapped) return stop;
  return_to(caught_traps_.empty() ? 0 : caught_traps_.rbegin()->first);
  return {caught_traps_.empty() ? StopReason::kBeginning : StopReason::kTrapCaught};
}

Stop Debugger::go_to_last_write(const interp::Place& place) {
  begin_movement();
  const std::uint64_t origin = step();
  const Stop stop = retreat(origin, 0, {.watchpoints = {place}});
  if (stop.reason == StopReason::kWatchpoint) return {stop.reason, 0, stop.written};
  return_to(origin);
  return {stop.reason == StopReason::kInterrupted ? stop.reason : StopReason::kBeginning};
}

std::uint32_t Debugger::add_breakpoint(std::vector<interp::CodeLocation> locations,
                                       std::string label) {
  points_.push_back({++last_point_id_, std::move(label), std::move(locations)});
  return last_point_id_;
}

std::uint32_t Debugger::add_watchpoint(const interp::Place& place, std::string label) {
  points_.push_back({++last_point_id_, std::move(label), {}, place});
  return last_point_id_;
}

bool Debugger::remove(std::uint32_t id) {
  return std::erase_if(points_, [&](const StopPoint& point) { return point.id == id; }) != 0;
}

// Returns what the user wants to stop for.
Debugger::Triggers Debugger::begin_movement() {
  interrupt_ = false;
  Triggers triggers{.traps = true};
  for (const StopPoint& point : points_) {
    std::ranges::copy(point.locations, std::back_inserter(triggers.breakpoints));
    if (point.place) triggers.watchpoints.push_back(*point.place);
  }
  return triggers;
}

void Debugger::arm(const Triggers& triggers) {
  if (triggers.breakpoints != armed_.breakpoints) thread_.set_breakpoints(triggers.breakpoints);
  if (triggers.watchpoints != armed_.watchpoints) thread_.set_watchpoints(triggers.watchpoints);
  armed_ = triggers;
}

// Runs at least one step, and keeps the books. The last step before `target` is observed.
void Debugger::run_towards(std::uint64_t target, std::uint32_t least_depth) {
  if (target - step() == 1) {
    thread_.step(last_effect_.emplace());
  } else {
    const std::uint64_t end = std::min(target - 1, checkpoints_.next_due(step()));
    thread_.run(std::min(end - step(), kMostStepsAtOnce),
                {least_depth, is_interruptible_ ? &interrupt_ : nullptr});
  }
  progress_ = step();
  furthest_step_ = std::max(furthest_step_, step());
  if (thread_.has_ended()) total_steps_ = step();
  const std::optional<interp::Trap>& trap = thread_.trap();
  if (trap && trap->step + 1 == step() && thread_.state() != State::kTrapped) {
    caught_traps_.emplace(trap->step, *trap);
  }
  checkpoints_.save_if_due();
}

// Whether the frame that was `depth` from the bottom at the step `since` has gone.
bool Debugger::has_left_frame(std::uint32_t depth, std::uint64_t since) const {
  return thread_.depth() < depth || thread_.frame(thread_.depth() - depth).first_step > since;
}

Stop Debugger::breakpoint_stop() const {
  const interp::FrameInfo frame = thread_.frame(0);
  const interp::CodeLocation here{frame.function->instance->module.get(), frame.offset};
  const auto point = std::ranges::find_if(points_, [&](const StopPoint& point) {
    return std::ranges::contains(point.locations, here);
  });
  return {StopReason::kBreakpoint, point != points_.end() ? point->id : 0};
}

Stop Debugger::watchpoint_stop() const {
  const interp::Place& written = *thread_.watch_hit();
  const auto point = std::ranges::find_if(points_, [&](const StopPoint& point) {
    return point.place && point.place->overlaps(written);
  });
  return {StopReason::kWatchpoint, point != points_.end() ? point->id : 0, written};
}

Stop Debugger::advance(std::uint64_t target, const Triggers& triggers, std::uint32_t least_depth) {
  const std::uint64_t origin = step();
  const bool starts_on_trap = caught_traps_.contains(origin);
  arm(triggers);
  while (step() < target && !thread_.has_ended()) {
    if (is_interruptible_ && interrupt_) return {StopReason::kInterrupted};
    run_towards(target, least_depth);
    const std::uint64_t last = step() - 1;
    if (triggers.traps && caught_traps_.contains(last) && !(starts_on_trap && last == origin)) {
      return_to(last);
      return {StopReason::kTrapCaught};
    }
    if (thread_.watch_hit()) return watchpoint_stop();
    if (thread_.is_at_breakpoint()) return breakpoint_stop();
    if (least_depth != 0 && !thread_.has_ended() && has_left_frame(least_depth, origin)) {
      return {StopReason::kReturned};
    }
  }
  return {thread_.has_ended() ? StopReason::kEnded : StopReason::kArrived};
}

Stop Debugger::seek(std::uint64_t target) {
  const std::uint64_t origin = step();
  const std::uint64_t checkpoint = checkpoints_.at_or_before(target);
  if (target < origin || checkpoint > origin) checkpoints_.restore(checkpoint);
  const bool is_step_back = target < origin && origin - target < kNearbyDistance;
  if (target - step() > (is_step_back ? 4 * kNearbyDistance : kMostStepsAtOnce)) {
    if (const Stop stop = advance(target - kNearbyDistance, {});
        stop.reason != StopReason::kArrived) {
      return stop;
    }
    checkpoints_.save_nearby();
  }
  return advance(target, {});
}

// To a step that has been visited, whatever the user asks meanwhile.
void Debugger::return_to(std::uint64_t target) {
  const bool was_interruptible = std::exchange(is_interruptible_, false);
  seek(target);
  is_interruptible_ = was_interruptible;
}

// Searches the steps from `target` up to `from`, one checkpoint at a time and the latest first.
Stop Debugger::retreat(std::uint64_t from, std::uint64_t target, const Triggers& triggers) {
  Hit found{target};
  if (const auto later = caught_traps_.lower_bound(from);
      triggers.traps && later != caught_traps_.begin() && std::prev(later)->first >= target) {
    found = {std::prev(later)->first, {StopReason::kTrapCaught}};
  }
  for (std::uint64_t end = from; end > found.step;) {
    const std::uint64_t checkpoint = checkpoints_.at_or_before(end - 1);
    const std::uint64_t begin = std::max(checkpoint, found.step);
    const auto may_be_hit = [&](const interp::Place& place) {
      return checkpoints_.may_have_written(place, checkpoint, end);
    };
    if (!triggers.breakpoints.empty() || std::ranges::any_of(triggers.watchpoints, may_be_hit)) {
      const std::optional<Hit> hit = last_hit(begin, end, triggers);
      if (interrupt_) return {StopReason::kInterrupted};
      if (hit) {
        found = *hit;
        break;
      }
    }
    end = begin;
  }
  return seek(found.step).reason == StopReason::kInterrupted ? Stop{StopReason::kInterrupted}
                                                             : found.stop;
}

std::optional<Debugger::Hit> Debugger::last_hit(std::uint64_t from, std::uint64_t to,
                                                const Triggers& triggers) {
  std::optional<Hit> hit;
  seek(from);
  arm(triggers);
  while (step() < to && !interrupt_) {
    if (thread_.is_at_breakpoint()) hit = {step(), breakpoint_stop()};
    run_towards(to, 0);
    if (thread_.watch_hit()) hit = {step() - 1, watchpoint_stop()};
  }
  return hit;
}

Stop Debugger::move_into(Direction direction, std::uint64_t count, const Triggers& triggers) {
  const std::uint64_t origin = step();
  if (direction == Direction::kForward) {
    return advance(origin + std::min(count, Thread::kNoLimit - origin), triggers);
  }
  const Stop stop = retreat(origin, origin - std::min(count, origin), triggers);
  return stop.reason == StopReason::kArrived && count > origin ? Stop{StopReason::kBeginning}
                                                               : stop;
}

Stop Debugger::move_over(Direction direction, const Triggers& triggers) {
  const std::uint64_t origin = step();
  const std::uint32_t depth = thread_.depth();
  if (direction == Direction::kForward) {
    const std::optional<interp::StepEffect> next = thread_.preview();
    const bool is_tail_call = next && info(next->opcode).text.starts_with("return_call");
    Stop stop = move_into(direction, 1, triggers);
    const std::uint32_t callee_depth = is_tail_call ? depth : depth + 1;
    if (stop.reason != StopReason::kArrived || thread_.depth() < callee_depth ||
        has_left_frame(depth, origin)) {
      return stop;
    }
    stop = advance(Thread::kNoLimit, triggers, callee_depth);
    return stop.reason == StopReason::kReturned ? Stop{} : stop;
  }
  if (depth == 0 || thread_.frame(0).first_step == origin) return move_into(direction, 1, triggers);
  return_to(origin - 1);
  if (thread_.depth() <= depth) return retreat(origin, origin - 1, triggers);
  return retreat(origin, thread_.frame(thread_.depth() - depth - 1).first_step - 1, triggers);
}

Stop Debugger::move_out(Direction direction, std::uint32_t frame, const Triggers& triggers) {
  if (frame >= thread_.depth()) return move_into(direction, 1, triggers);
  if (direction == Direction::kForward) {
    return advance(Thread::kNoLimit, triggers, thread_.depth() - frame);
  }
  // Through the host's frames, to the Wasm instruction that called them.
  while (frame + 1 < thread_.depth() && thread_.frame(frame + 1).function->is_host()) ++frame;
  const std::uint64_t first_step = thread_.frame(frame).first_step;
  const bool has_caller = frame + 1 < thread_.depth();
  const Stop stop = retreat(step(), has_caller ? first_step - 1 : first_step, triggers);
  if (stop.reason != StopReason::kArrived) return stop;
  return {step() == 0 && !has_caller ? StopReason::kBeginning : StopReason::kReturned};
}

}  // namespace borescope::replay
