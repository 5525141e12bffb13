#include "core/debug/debugger.h"

#include <algorithm>
#include <ranges>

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
// A search for breakpoints looks this many times as far back each time, since one is often near.
constexpr std::uint64_t kSearchGrowth = 32;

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

Stop Debugger::start() {
  const Triggers triggers = begin_movement();
  arm(triggers);
  std::vector<Hit> hits;
  add_breakpoint_hits(triggers, hits);
  const std::optional<Hit> hit = take_first(hits);
  return hit ? hit->stop : advance(Thread::kNoLimit, triggers);
}

Stop Debugger::run_to(Direction direction, std::span<const interp::CodeLocation> any_of) {
  Triggers triggers = begin_movement();
  add_goals(triggers, {any_of.begin(), any_of.end()});
  const Stop stop = move_into(direction, Thread::kNoLimit, triggers);
  return stop.reason == StopReason::kBreakpoint && stop.point == 0 ? Stop{} : stop;
}

Stop Debugger::run_in_frame(Direction direction, std::uint32_t frame,
                            std::vector<interp::CodeLocation> any_of, bool heeds_points) {
  Triggers triggers = begin_movement();
  if (!heeds_points) triggers = {};
  add_goals(triggers, std::move(any_of));
  const Activation call = triggers.goal_frame.emplace(Activation::of(thread_, frame));
  return direction == Direction::kForward ? advance(Thread::kNoLimit, triggers, call.depth)
                                          : retreat(step(), call.first_step, triggers);
}

Stop Debugger::go_to(std::uint64_t step) {
  begin_movement();
  return seek(std::min(step, total_steps_.value_or(step)));
}

Stop Debugger::go_to_trap() {
  const std::uint64_t origin = step();
  const Stop stop = go_to(Thread::kNoLimit);
  if (stop.reason == StopReason::kInterrupted) return stop;
  const RecordedFailure* failed = program_.failure.get();
  if (failed != nullptr && failed->cause && caught_traps_.contains(failed->cause->step)) {
    return_to(failed->cause->step);
    return {StopReason::kTrapCaught};
  }
  if (thread_.state() == State::kTrapped) return stop;
  return_to(caught_traps_.empty() ? origin : caught_traps_.rbegin()->first);
  return {caught_traps_.empty() ? StopReason::kBeginning : StopReason::kTrapCaught};
}

Stop Debugger::go_to_last_write(const interp::Place& place) {
  begin_movement();
  const std::uint64_t origin = step();
  const Stop stop = retreat(origin, 0, {.watchpoints = {place}});
  if (stop.reason == StopReason::kWatchpoint) return stop;
  return_to(origin);
  return {stop.reason == StopReason::kInterrupted ? stop.reason : StopReason::kBeginning};
}

void Debugger::experiment(const std::function<void(interp::Store&)>& work) {
  const std::uint64_t now = step();
  arm({});
  // What the other threads did is logged for the real run alone.
  std::vector<interp::OtherThreads*> others;
  for (std::uint32_t address = 0; address < store_.memories().size(); ++address) {
    others.push_back(std::exchange(store_.memories()[address].others, nullptr));
  }
  work(store_);
  for (std::uint32_t address = 0; address < others.size(); ++address) {
    store_.memories()[address].others = others[address];
  }
  checkpoints_.restore(checkpoints_.at_or_before(now));
  return_to(now);
}

// Returns what the user wants to stop for.
Debugger::Triggers Debugger::begin_movement() {
  if (nesting_ == 0) interrupt_ = false;
  Triggers triggers{.are_users = true};
  for (const StopPoint& point : points_.all()) {
    std::ranges::copy(point.locations, std::back_inserter(triggers.breakpoints));
    if (point.place) triggers.watchpoints.push_back(*point.place);
    triggers.throws |= point.is_for_throws();
  }
  return triggers;
}

void Debugger::add_goals(Triggers& triggers, std::vector<interp::CodeLocation> goals) {
  std::ranges::sort(goals);
  std::ranges::copy(goals, std::back_inserter(triggers.breakpoints));
  triggers.goals = std::move(goals);
}

void Debugger::arm(const Triggers& triggers) {
  if (triggers.breakpoints != armed_.breakpoints) thread_.set_breakpoints(triggers.breakpoints);
  if (triggers.watchpoints != armed_.watchpoints) thread_.set_watchpoints(triggers.watchpoints);
  armed_.breakpoints = triggers.breakpoints;
  armed_.watchpoints = triggers.watchpoints;
  armed_.throws = triggers.throws;
}

// Runs at least one step, and keeps the books. The last step before `target` is observed.
void Debugger::run_towards(std::uint64_t target, std::uint32_t least_depth) {
  if (target - step() == 1) {
    thread_.step(last_effect_.emplace());
  } else {
    const std::uint64_t end = std::min(target - 1, checkpoints_.next_due(step()));
    thread_.run(std::min(end - step(), kMostStepsAtOnce),
                {least_depth, is_interruptible_ ? &interrupt_ : nullptr, armed_.throws});
  }
  progress_ = step();
  furthest_step_ = std::max(furthest_step_, step());
  if (thread_.has_ended()) total_steps_ = step();
  const std::optional<interp::Trap>& trap = thread_.trap();
  if (trap && trap->step + 1 == step() && thread_.state() != State::kTrapped) {
    caught_traps_.emplace(trap->step, *trap);
  }
  // A throw is known to be the failure only once the call that it ends has ended.
  const RecordedFailure* failed = program_.failure.get();
  if (failed != nullptr && failed->cause && failed->cause->is_exception) {
    caught_traps_.try_emplace(failed->cause->step, *failed->cause);
  }
  checkpoints_.save_if_due();
}

// Whether the frame that was `depth` from the bottom at the step `since` has gone.
bool Debugger::has_left_frame(std::uint32_t depth, std::uint64_t since) const {
  return thread_.depth() < depth || thread_.frame(thread_.depth() - depth).first_step > since;
}

Stop Debugger::advance(std::uint64_t target, const Triggers& triggers, std::uint32_t least_depth) {
  const std::uint64_t origin = step();
  const bool starts_on_trap = caught_traps_.contains(origin);
  const bool awaits_call = least_depth != 0 && least_depth <= thread_.depth();
  const Activation call =
      awaits_call ? Activation::of(thread_, thread_.depth() - least_depth) : Activation();
  std::vector<Hit> hits;
  arm(triggers);
  while (step() < target && !thread_.has_ended()) {
    if (is_interruptible_ && interrupt_) return {StopReason::kInterrupted};
    run_towards(target, least_depth);
    if (const auto trap = caught_traps_.lower_bound(origin + starts_on_trap);
        triggers.are_users && trap != caught_traps_.end() && trap->first < step()) {
      return_to(trap->first);
      return {StopReason::kTrapCaught};
    }
    hits.clear();
    add_effect_hits(triggers, hits);
    std::erase_if(hits, [&](const Hit& hit) {
      return hit.stop.reason == StopReason::kThrown && hit.step <= origin;
    });
    add_breakpoint_hits(triggers, hits);
    if (const std::optional<Hit> hit = take_first(hits)) {
      if (hit->stop.reason == StopReason::kThrown) return_to(hit->step);
      return hit->stop;
    }
    if (const auto frame = thread_.has_moved_frames() ? call.find(thread_) : std::nullopt) {
      least_depth = thread_.depth() - *frame;
    } else if (least_depth != 0 && !thread_.has_ended() &&
               (thread_.has_moved_frames() || has_left_frame(least_depth, origin))) {
      return {StopReason::kReturned};
    }
  }
  return {thread_.has_ended() ? StopReason::kEnded : StopReason::kArrived};
}

Stop Debugger::seek(std::uint64_t target) {
  const std::uint64_t origin = step();
  const std::uint64_t checkpoint = checkpoints_.at_or_before(target);
  if (target < origin || checkpoint > origin) checkpoints_.restore(checkpoint);
  const bool is_step_back = target < origin && origin - target <= kNearbyDistance;
  if (target - step() > (is_step_back ? 4 * kNearbyDistance : kMostStepsAtOnce)) {
    if (const Stop stop = advance(target - kNearbyDistance, {});
        stop.reason != StopReason::kArrived) {
      return stop;
    }
    checkpoints_.save_nearby();
  }
  return advance(target, {});
}

void Debugger::return_to(std::uint64_t target) {
  const bool was_interruptible = std::exchange(is_interruptible_, false);
  seek(target);
  is_interruptible_ = was_interruptible;
}

// Searches the steps from `target` up to `from`, one checkpoint at a time and the latest first.
Stop Debugger::retreat(std::uint64_t from, std::uint64_t target, const Triggers& triggers) {
  Hit found{target};
  if (const auto later = caught_traps_.lower_bound(from);
      triggers.are_users && later != caught_traps_.begin() && std::prev(later)->first >= target) {
    found = {std::prev(later)->first, {StopReason::kTrapCaught}};
  }
  std::uint64_t reach = triggers.breakpoints.empty() ? Thread::kNoLimit : kNearbyDistance;
  for (std::uint64_t end = from; end > found.step;) {
    const std::uint64_t checkpoint = checkpoints_.at_or_before(end - 1);
    const std::uint64_t begin = std::max({checkpoint, found.step, end - std::min(end, reach)});
    if (reach < from) reach *= kSearchGrowth;
    const auto may_be_hit = [&](const interp::Place& place) {
      return checkpoints_.may_have_written(place, checkpoint, end);
    };
    if (!triggers.breakpoints.empty() || triggers.throws ||
        std::ranges::any_of(triggers.watchpoints, may_be_hit)) {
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
  const bool may_pass = std::ranges::any_of(points_.all(), [](const StopPoint& point) {
    return point.hits_to_ignore != 0 || !point.message.empty();
  });
  std::vector<Hit> hits;
  seek(from);
  arm(triggers);
  while (step() < to && !interrupt_) {
    const std::size_t earlier = hits.size();
    add_breakpoint_hits(triggers, hits);
    // The first point of a step comes first in either direction.
    std::reverse(hits.begin() + static_cast<std::ptrdiff_t>(earlier), hits.end());
    run_towards(to, 0);
    add_effect_hits(triggers, hits);
    if (!may_pass && hits.size() > 1) hits.erase(hits.begin(), hits.end() - 1);
  }
  if (interrupt_) return std::nullopt;
  std::ranges::reverse(hits);
  return take_first(hits);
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
  if (thread_.depth() == 0) return move_into(direction, 1, triggers);
  // JSPI may move the call up or down the stack meanwhile.
  const Activation call = Activation::of(thread_, 0);
  if (direction == Direction::kForward) {
    const std::optional<interp::StepEffect> next = thread_.preview();
    const bool is_tail_call = next && info(next->opcode).text.starts_with("return_call");
    Stop stop = move_into(direction, 1, triggers);
    if (stop.reason != StopReason::kArrived) return stop;
    // A tail call takes over its caller's frame, which may so become the host's.
    const std::optional<std::uint32_t> frame = is_tail_call ? std::nullopt : call.find(thread_);
    if (is_tail_call ? has_left_frame(call.depth, origin) : frame.value_or(0) == 0) return stop;
    const std::uint32_t callee_depth = is_tail_call ? call.depth : thread_.depth() - *frame + 1;
    stop = advance(Thread::kNoLimit, triggers, callee_depth);
    return stop.reason == StopReason::kReturned ? Stop{} : stop;
  }
  if (call.first_step == origin) return move_into(direction, 1, triggers);
  return_to(origin - 1);
  const std::uint32_t frame = call.find(thread_).value_or(0);
  return retreat(origin, frame == 0 ? origin - 1 : thread_.frame(frame - 1).first_step - 1,
                 triggers);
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
