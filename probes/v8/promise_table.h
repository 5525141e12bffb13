#pragma once

#include <deque>
#include <vector>

#include "probes/v8/crowds.h"
#include "probes/v8/tracked.h"

namespace borescope::probe {

// The pending promises of one isolate, found by their objects. They are kept through minor
// collections, which a program cannot observe, so that what a report can say does not depend on
// when one happened. A full collection takes them as it would untraced.
class PromiseTable {
 public:
  PromiseTable(v8::Isolate* isolate, std::uint64_t isolate_id);

  // What it returns stands for that promise alone, and so may be changed.
  Tracked* find(v8::Local<v8::Promise> promise);
  // Leaves crowds as they are, and so misses their members.
  Tracked* peek(v8::Local<v8::Promise> promise) const;
  Tracked& add(v8::Local<v8::Promise> promise, Stack* stack);
  Tracked& add(v8::Global<v8::Promise> handle, std::uint32_t hash, std::uint64_t id,
               record::Nanoseconds start, Stack* stack);
  // With `on_timeline`, its life is written as a span.
  void remove(Tracked& tracked, bool on_timeline);
  // Call before a full collection begins to mark, and after it has ended.
  void hold_weakly();
  void hold_strongly();
  // A number by which a script can name a promise without keeping it alive. Never zero.
  static double ticket_of(const Tracked& tracked);
  Tracked* redeem(double ticket);
  std::size_t size() const { return size_ + crowds_.size(); }
  std::size_t tracked_count() const { return size_; }

  bool is_crowded() const { return size_ >= fold_at_; }
  bool has_crowds() const { return crowds_.size() != 0; }
  // Folds like waits into crowds, but for those that are `in_use`. It invalidates plain pointers.
  void fold(const std::vector<TrackedRef>& in_use);
  // Likewise, after it has parted what was collected from what was not.
  void regroup(const std::vector<TrackedRef>& in_use);

  // `visit` may remove the promise that it is given.
  template <typename Visit>
  void for_each(Visit visit) {
    for (Tracked& tracked : storage_) {
      if (tracked.id != 0) visit(tracked);
    }
  }

  // A promise that was collected while pending stays if it may explain why a root is blocked. Once
  // there are many, this drops the others. `is_root` says which are roots.
  template <typename IsRoot>
  void sweep_if_grown(IsRoot is_root) {
    if (size_ < sweep_at_) return;
    std::vector<Tracked*> kept;
    for_each([&](Tracked& tracked) {
      tracked.marked = !tracked.handle.IsEmpty() || is_root(tracked);
      if (tracked.marked) kept.push_back(&tracked);
    });
    sweep(std::move(kept));
  }

 private:
  static constexpr std::size_t kFirstSweep = 20'000;
  static constexpr std::size_t kFirstFold = 30'000;

  Tracked*& bucket(std::uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  Tracked* lookup(v8::Local<v8::Promise> promise, std::uint32_t hash) const;
  void grow();
  void fold_once(const std::vector<TrackedRef>& in_use);
  void sweep(std::vector<Tracked*> kept);

  v8::Isolate* isolate_;
  std::uint64_t isolate_id_;
  std::deque<Tracked> storage_;
  std::vector<Tracked*> buckets_;
  Tracked* pool_ = nullptr;
  std::size_t size_ = 0;
  std::size_t sweep_at_ = kFirstSweep;
  std::size_t fold_at_ = kFirstFold;
  std::size_t regroup_at_ = kFirstFold;
  Crowds crowds_{*this};
};

}  // namespace borescope::probe
