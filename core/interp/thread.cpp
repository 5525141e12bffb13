#include "core/interp/thread.h"

#include "core/interp/machine.h"

namespace borescope::interp {

std::string_view to_string(State state) {
  static constexpr std::string_view kNames[] = {"stopped", "running", "paused", "finished",
                                                "trapped"};
  return kNames[static_cast<int>(state)];
}

bool Place::overlaps(const Place& other) const {
  return kind == other.kind && address == other.address &&
         (kind == Kind::kGlobal || range.overlaps(other.range));
}

Thread::Thread(Store& store, Host& host) : machine_(std::make_unique<Machine>(store, host)) {}
Thread::~Thread() = default;

StopReason Thread::run(std::uint64_t steps, const RunLimits& limits) {
  return machine_->run(steps, limits);
}

StopReason Thread::step(StepEffect& effect) {
  if (has_ended()) return StopReason::kEnded;
  effect = *machine_->preview();
  const std::uint64_t dependent_steps = engine_dependence().count;
  const StopReason reason = machine_->run(1, {}, &effect);
  effect.is_engine_dependent = engine_dependence().count != dependent_steps;
  return reason;
}

std::optional<StepEffect> Thread::preview() const {
  return machine_->preview();
}
State Thread::state() const {
  return machine_->progress().state;
}
std::uint64_t Thread::steps() const {
  return machine_->progress().steps;
}
const std::vector<Value>& Thread::results() const {
  return machine_->progress().results;
}
const std::optional<Trap>& Thread::trap() const {
  return machine_->progress().trap;
}
const EngineDependence& Thread::engine_dependence() const {
  return machine_->engine_dependence();
}
std::uint32_t Thread::depth() const {
  return machine_->depth();
}

bool Thread::has_moved_frames() const {
  return machine_->has_moved_frames();
}

FrameInfo Thread::frame(std::uint32_t index) const {
  return machine_->describe(machine_->frame(index));
}

std::vector<Value> Thread::locals(std::uint32_t frame) const {
  return machine_->locals(machine_->frame(frame));
}

std::optional<Value> Thread::local(std::uint32_t frame, std::uint64_t index) const {
  return machine_->local(machine_->frame(frame), index);
}

std::vector<Value> Thread::stack(std::uint32_t frame) const {
  return machine_->stack(machine_->frame(frame));
}

void Thread::set_breakpoints(std::vector<CodeLocation> locations) {
  machine_->set_breakpoints(std::move(locations));
}

void Thread::set_watchpoints(std::vector<Place> places) {
  machine_->set_watchpoints(std::move(places));
}

bool Thread::is_at_breakpoint() const {
  return machine_->is_at_breakpoint();
}
const std::optional<Place>& Thread::watch_hit() const {
  return machine_->watch_hit();
}

std::optional<std::uint64_t> Thread::throw_hit() const {
  if (!machine_->has_thrown()) return std::nullopt;
  return machine_->progress().last_throw.step;
}

std::shared_ptr<const Thread::Snapshot> Thread::snapshot() const {
  return std::make_shared<Snapshot>(machine_->snapshot());
}

std::size_t Thread::size_of(const Snapshot& snapshot) {
  return sizeof(snapshot) + snapshot.frames.size() * sizeof(Frame) + snapshot.slots.size();
}

void Thread::restore(const Snapshot& snapshot) {
  machine_->restore(snapshot);
}

}  // namespace borescope::interp
