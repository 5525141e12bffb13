#include "core/replay/checkpoints.h"

namespace borescope::replay {
namespace {

// The evenly spaced ones leave one part in this many of the budget to the nearby one.
constexpr std::size_t kNearbyShare = 8;

}  // namespace

Checkpoints::Checkpoints(interp::Store& store, interp::Host& host, interp::Thread& thread,
                         const CheckpointPolicy& policy)
    : store_(store),
      host_(host),
      thread_(thread),
      budget_bytes_(policy.budget_bytes),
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
  return store_.dirty_bytes() + store_.dirty_bytes() / 3 + interp::Thread::size_of(thread) +
         sizeof(Checkpoint) + last.store.own_bytes();
}

void Checkpoints::save_if_due() {
  const std::uint64_t step = thread_.steps();
  if (step % interval_ != 0) return;
  if (nearby_ == step) nearby_.reset();
  if (saved_.contains(step)) return;
  auto thread = thread_.snapshot();
  const std::size_t needed = cost(*thread);
  const std::size_t room = budget_bytes_ - budget_bytes_ / kNearbyShare;
  if (needed > room) return;
  while (bytes() + needed > room && saved_.size() > 1) thin();
  if (step % interval_ == 0 && bytes() + needed <= room) save(std::move(thread));
}

void Checkpoints::save_nearby() {
  if (saved_.contains(thread_.steps())) return;
  if (nearby_) erase(*std::exchange(nearby_, {}));
  auto thread = thread_.snapshot();
  if (bytes() + cost(*thread) > budget_bytes_) return;
  save(std::move(thread));
  nearby_ = thread_.steps();
}

void Checkpoints::erase(std::uint64_t step) {
  own_bytes_ -= saved_.at(step).own_bytes;
  saved_.erase(step);
}

void Checkpoints::thin() {
  if (nearby_) return erase(*std::exchange(nearby_, {}));
  interval_ *= 2;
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
