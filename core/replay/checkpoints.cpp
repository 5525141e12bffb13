#include "core/replay/checkpoints.h"

#include <algorithm>

namespace borescope::replay {
namespace {

// The evenly spaced ones leave one part in this many of the budget to the nearby ones.
constexpr std::size_t kNearbyShare = 8;
constexpr std::size_t kMostNearby = 12;

}  // namespace

Checkpoints::Checkpoints(interp::Store& store, interp::Host& host, interp::Thread& thread,
                         const CheckpointPolicy& policy)
    : store_(store),
      host_(host),
      thread_(thread),
      policy_(policy),
      interval_(policy.first_interval) {
  save(thread_.snapshot());
}

void Checkpoints::save(std::shared_ptr<const interp::Thread::Snapshot> thread) {
  Checkpoint checkpoint{store_.snapshot(), host_.save(), std::move(thread)};
  checkpoint.own_bytes = sizeof(Checkpoint) + checkpoint.store.own_bytes() +
                         interp::Thread::size_of(*checkpoint.thread);
  own_bytes_ += checkpoint.own_bytes;
  saved_.emplace(thread_.steps(), std::move(checkpoint));
}

std::size_t Checkpoints::cost(const interp::Thread::Snapshot& thread) const {
  // Pages are saved with some bookkeeping, and the rest is about what the last one took.
  const Checkpoint& last = saved_.rbegin()->second;
  const std::size_t dirty = store_.dirty_bytes();
  const std::size_t spilled = std::min<std::uint64_t>(dirty, store_.vault().room_in_file());
  return dirty - spilled + dirty / 3 + interp::Thread::size_of(thread) + sizeof(Checkpoint) +
         last.store.own_bytes();
}

// For the evenly spaced ones. Until pages go to the file, memory is kept for their bookkeeping.
std::size_t Checkpoints::room() const {
  const std::size_t budget = policy_.budget_bytes;
  return interval_ < policy_.widest_interval ? budget / 2 : budget - budget / kNearbyShare;
}

void Checkpoints::save_if_due() {
  const std::uint64_t step = thread_.steps();
  if (step % interval_ != 0) return;
  nearby_.erase(step);
  if (saved_.contains(step)) return;
  auto thread = thread_.snapshot();
  while (step % interval_ == 0 && bytes() + cost(*thread) > room()) {
    if (saved_.size() == 1 && interval_ >= policy_.widest_interval) return;
    thin();
  }
  if (step % interval_ == 0) save(std::move(thread));
}

void Checkpoints::save_nearby() {
  if (saved_.contains(thread_.steps())) return;
  auto thread = thread_.snapshot();
  const std::size_t needed = cost(*thread);
  while (!nearby_.empty() &&
         (nearby_.size() >= kMostNearby || bytes() + needed > policy_.budget_bytes)) {
    erase_farthest_nearby();
  }
  if (bytes() + needed > policy_.budget_bytes) return;
  save(std::move(thread));
  nearby_.insert(thread_.steps());
}

void Checkpoints::erase_farthest_nearby() {
  const std::uint64_t now = thread_.steps();
  const auto farthest = std::ranges::max_element(
      nearby_, {}, [&](std::uint64_t step) { return std::max(step, now) - std::min(step, now); });
  erase(nearby_.extract(farthest).value());
}

void Checkpoints::erase(std::uint64_t step) {
  own_bytes_ -= saved_.at(step).own_bytes;
  saved_.erase(step);
}

void Checkpoints::thin() {
  if (!nearby_.empty()) return erase_farthest_nearby();
  interval_ *= 2;
  if (interval_ >= policy_.widest_interval) store_.vault().spill(policy_.file_budget_bytes);
  for (auto next = saved_.begin(); next != saved_.end();) {
    const std::uint64_t step = (next++)->first;
    if (step % interval_ != 0) erase(step);
  }
}

std::uint64_t Checkpoints::at_or_before(std::uint64_t step) const {
  return std::prev(saved_.upper_bound(step))->first;
}

void Checkpoints::restore(std::uint64_t step) {
  const Checkpoint& checkpoint = saved_.at(step);
  store_.restore(checkpoint.store);
  host_.restore(checkpoint.host);
  thread_.restore(*checkpoint.thread);
}

bool Checkpoints::may_have_written(const interp::Place& place, std::uint64_t from,
                                   std::uint64_t to) const {
  const auto later = saved_.lower_bound(to);
  if (later == saved_.end() || place.kind != interp::Place::Kind::kMemory) return true;
  const auto& before = saved_.at(from).store.memories;
  const auto& after = later->second.store.memories;
  if (place.address >= after.size()) return false;
  return place.address >= before.size() ||
         before[place.address].may_differ(after[place.address], place.range);
}

}  // namespace borescope::replay
