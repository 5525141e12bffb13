#include "probes/v8/promise_table.h"

#include <algorithm>
#include <unordered_map>

#include "probes/v8/stacks.h"

namespace borescope::probe {

constexpr std::uint64_t kTicketPart = 1 << 26;  // Two of them are exact in a double.

PromiseTable::PromiseTable(v8::Isolate* isolate, std::uint64_t isolate_id)
    : isolate_(isolate), isolate_id_(isolate_id), buckets_(256) {}

Tracked* PromiseTable::lookup(v8::Local<v8::Promise> promise, std::uint32_t hash) const {
  Tracked* tracked = buckets_[hash & (buckets_.size() - 1)];
  while (tracked && (tracked->hash != hash || tracked->handle != promise)) tracked = tracked->next;
  return tracked;
}

Tracked* PromiseTable::peek(v8::Local<v8::Promise> promise) const {
  return lookup(promise, static_cast<std::uint32_t>(promise->GetIdentityHash()));
}

Tracked* PromiseTable::find(v8::Local<v8::Promise> promise) {
  const auto hash = static_cast<std::uint32_t>(promise->GetIdentityHash());
  Tracked* tracked = lookup(promise, hash);
  if (!tracked) return crowds_.unfold(promise, hash);
  if (tracked->crowd) crowds_.replace_face(*tracked->crowd);
  return tracked;
}

Tracked& PromiseTable::add(v8::Local<v8::Promise> promise, Stack* stack) {
  return add({isolate_, promise}, static_cast<std::uint32_t>(promise->GetIdentityHash()),
             record::new_id(), record::now(), stack);
}

Tracked& PromiseTable::add(v8::Global<v8::Promise> handle, std::uint32_t hash, std::uint64_t id,
                           record::Nanoseconds start, Stack* stack) {
  if (size_++ == buckets_.size()) grow();
  if (!pool_) {
    pool_ = &storage_.emplace_back();
    pool_->index = static_cast<std::uint32_t>(storage_.size() - 1);
  }
  Tracked& tracked = *pool_;
  pool_ = tracked.next;
  tracked.id = id;
  tracked.handle = std::move(handle);
  tracked.slot = record::open(record::Event::kPromise, start, {id, isolate_id_, stack->id});
  tracked.stack = stack;
  tracked.hash = hash;
  tracked.next = std::exchange(bucket(hash), &tracked);
  return tracked;
}

void PromiseTable::remove(Tracked& tracked, bool on_timeline) {
  if (tracked.crowd) crowds_.replace_face(*tracked.crowd);
  Tracked** link = &bucket(tracked.hash);
  while (*link != &tracked) link = &(*link)->next;
  *link = tracked.next;
  for (record::Slot* note : tracked.notes) record::release(note);
  if (on_timeline) {
    record::close(tracked.slot, record::now());
  } else {
    record::release(tracked.slot);
  }
  tracked = {.index = tracked.index};
  tracked.next = std::exchange(pool_, &tracked);
  --size_;
}

void PromiseTable::hold_weakly() {
  for_each([](Tracked& tracked) {
    if (!tracked.handle.IsEmpty()) tracked.handle.SetWeak();
  });
}

void PromiseTable::hold_strongly() {
  for_each([](Tracked& tracked) {
    if (!tracked.handle.IsEmpty()) tracked.handle.ClearWeak();
  });
}

double PromiseTable::ticket_of(const Tracked& tracked) {
  return static_cast<double>((tracked.id % kTicketPart + 1) * kTicketPart + tracked.index);
}

Tracked* PromiseTable::redeem(double ticket) {
  const std::uint64_t index = static_cast<std::uint64_t>(ticket) % kTicketPart;
  Tracked* tracked = index < storage_.size() ? &storage_[index] : nullptr;
  return tracked && tracked->id != 0 && ticket_of(*tracked) == ticket ? tracked : nullptr;
}

void PromiseTable::fold(const std::vector<TrackedRef>& in_use) {
  if (crowds_.size() >= regroup_at_) {
    regroup(in_use);
  } else {
    fold_once(in_use);
  }
}

void PromiseTable::regroup(const std::vector<TrackedRef>& in_use) {
  do {
    fold_once(in_use);
  } while (crowds_.unfold_collected(std::max(kFirstFold, size_)));
  regroup_at_ = std::max(kFirstFold, crowds_.size() * 2);
}

void PromiseTable::fold_once(const std::vector<TrackedRef>& in_use) {
  for_each([](Tracked& tracked) {
    // The builtin that made it may still be running.
    const CallPath* site = tracked.stack->paths.empty() ? nullptr : tracked.stack->paths[0];
    tracked.marked =
        site && (site->last_made.id() == tracked.id || site->made_before.id() == tracked.id);
  });
  for (const TrackedRef& used : in_use) {
    if (used.get()) used.get()->marked = true;
  }
  crowds_.fold(like_waits(storage_));
  fold_at_ = std::max(kFirstFold, size_ * 2);
  sweep_at_ = std::min(sweep_at_, std::max(kFirstSweep, size_ * 2));
}

void PromiseTable::grow() {
  buckets_.assign(buckets_.size() * 2, nullptr);
  for_each([&](Tracked& tracked) { tracked.next = std::exchange(bucket(tracked.hash), &tracked); });
}

void PromiseTable::sweep(std::vector<Tracked*> kept) {
  std::unordered_multimap<Tracked*, Tracked*> owned;
  for_each([&](Tracked& tracked) {
    if (!tracked.marked && tracked.owner.get()) owned.emplace(tracked.owner.get(), &tracked);
  });
  const auto keep = [&](Tracked* tracked) {
    if (tracked && !std::exchange(tracked->marked, true)) kept.push_back(tracked);
  };
  while (!kept.empty()) {
    Tracked* waiter = kept.back();
    kept.pop_back();
    keep(waiter->parent.get());
    const auto [first, last] = owned.equal_range(waiter);
    std::for_each(first, last, [&](const auto& entry) { keep(entry.second); });
  }
  // A crowd that loses its face gets another, which this sweep has not judged.
  std::vector<Tracked*> dropped;
  for_each([&](Tracked& tracked) {
    if (tracked.handle.IsEmpty()) (*tracked.slot)[Tracked::Field::kCollected] = 1;
    if (!tracked.marked) dropped.push_back(&tracked);
  });
  for (Tracked* tracked : dropped) remove(*tracked, /*on_timeline=*/false);
  sweep_at_ = std::max(kFirstSweep, size_ * 2);
}

}  // namespace borescope::probe
