#include "probes/v8/promise_table.h"

#include <algorithm>
#include <unordered_map>

#include "probes/v8/stacks.h"

namespace borescope::probe {

constexpr std::uint64_t kTicketPart = 1 << 26;  // Two of them are exact in a double.

PromiseTable::PromiseTable(v8::Isolate* isolate, std::uint64_t isolate_id)
    : isolate_(isolate), isolate_id_(isolate_id), buckets_(256) {}

Tracked* PromiseTable::find(v8::Local<v8::Promise> promise) const {
  const auto hash = static_cast<std::uint32_t>(promise->GetIdentityHash());
  Tracked* tracked = buckets_[hash & (buckets_.size() - 1)];
  while (tracked && (tracked->hash != hash || tracked->handle != promise)) tracked = tracked->next;
  return tracked;
}

Tracked& PromiseTable::add(v8::Local<v8::Promise> promise, Stack* stack) {
  if (size_++ == buckets_.size()) grow();
  if (!pool_) {
    pool_ = &storage_.emplace_back();
    pool_->index = static_cast<std::uint32_t>(storage_.size() - 1);
  }
  Tracked& tracked = *pool_;
  pool_ = tracked.next;
  tracked.id = record::new_id();
  tracked.handle.Reset(isolate_, promise);
  tracked.slot =
      record::open(record::Event::kPromise, record::now(), {tracked.id, isolate_id_, stack->id});
  tracked.stack = stack;
  tracked.hash = static_cast<std::uint32_t>(promise->GetIdentityHash());
  tracked.next = std::exchange(bucket(tracked.hash), &tracked);
  return tracked;
}

void PromiseTable::remove(Tracked& tracked, bool on_timeline) {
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
  for_each([&](Tracked& tracked) {
    if (tracked.handle.IsEmpty()) (*tracked.slot)[Tracked::Field::kCollected] = 1;
    if (!tracked.marked) remove(tracked, /*on_timeline=*/false);
  });
  sweep_at_ = std::max(kFirstSweep, size_ * 2);
}

}  // namespace borescope::probe
