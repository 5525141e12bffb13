#include "probes/v8/capture.h"

#include <unordered_map>
#include <unordered_set>

#include "core/record/spool_file.h"
#include "probes/v8/holders.h"
#include "probes/v8/nearby_holders.h"

namespace borescope::probe {
namespace {

using record::Snapshot;

constexpr record::Event kCapture = record::Event::kCapture;
constexpr std::size_t kMaxRows = 2000;
constexpr std::size_t kMaxHoldersPerStack = 50;

// Walks from the promises that may be roots to those that only a resolver can settle. It errs
// towards searching: which of them are roots is for the diagnosis to say.
class LeafFinder {
 public:
  LeafFinder(PromiseTracker& tracker, std::uint64_t only_scope, bool any_async_call) {
    std::unordered_set<const Tracked*> race_losers;
    tracker.table.for_each([&](const Tracked& tracked) {
      if (tracked.link == Tracked::Link::kMember && !tracked.owner.get())
        race_losers.insert(tracked.parent.get());
    });
    tracker.table.for_each([&](Tracked& tracked) {
      if (Tracked* owner = tracked.owner.get()) owned_.emplace(owner, &tracked);
      const bool is_call = tracked.kind != Tracked::Kind::kMade || tracked.rounds != 0;
      const bool was_begun =
          (tracked.top_level && is_call) ||
          (PromiseTracker::is_programs_own_call(tracked) && tracked.link == Tracked::Link::kNone);
      const bool is_root = (was_begun && !race_losers.contains(&tracked)) ||
                           tracked.kind == Tracked::Kind::kModule ||
                           (any_async_call && tracked.kind == Tracked::Kind::kAsync) ||
                           tracker.open_roots.contains(tracked.scope);
      if (only_scope != 0 ? tracked.scope == only_scope : is_root) visit(&tracked);
    });
    // A function that was compiled from `async` returns a promise whose executor waits.
    for (const auto& [owner, _] : owned_) {
      if (owner->top_level && only_scope == 0 && !race_losers.contains(owner)) visit(owner);
    }
  }

  bool found_any() const { return !seen_.empty(); }

  void visit(Tracked* tracked) {
    if (tracked && seen_.insert(tracked).second) to_visit_.push_back(tracked);
  }

  Tracked* next_leaf() {
    while (!to_visit_.empty()) {
      Tracked* tracked = to_visit_.back();
      to_visit_.pop_back();
      visit(tracked->parent.get());
      bool joins_others = false;
      for (auto [owned, last] = owned_.equal_range(tracked); owned != last; ++owned) {
        visit(owned->second);
        joins_others = joins_others || owned->second->link <= Tracked::Link::kAdoption;
      }
      if ((tracked->state == Tracked::State::kAdopted ||
           (tracked->kind == Tracked::Kind::kMade && tracked->state == Tracked::State::kPending)) &&
          !joins_others && !tracked->handle.IsEmpty() &&
          ++leaves_by_stack_[tracked->stack] <= kMaxHoldersPerStack) {
        return tracked;
      }
    }
    return nullptr;
  }

  // Cuts every promise that the walk reaches from its slots, which then stay as they are.
  void freeze() {
    static constinit record::Slot unread = {};
    while (next_leaf()) continue;
    for (Tracked* tracked : seen_) {
      tracked->slot = &unread;
      tracked->notes.clear();
    }
  }

 private:
  std::unordered_multimap<Tracked*, Tracked*> owned_;
  std::unordered_set<Tracked*> seen_;
  std::unordered_map<Stack*, std::size_t> leaves_by_stack_;
  std::vector<Tracked*> to_visit_;
};

Snapshot record_holders(IsolateProbe& probe, LeafFinder& finder, const CaptureOptions& options,
                        std::size_t heap_bytes) {
  if (options.snapshot_limit == 0) return Snapshot::kDisabled;
  Tracked* leaf = finder.next_leaf();
  if (!leaf) return Snapshot::kUnneeded;
  Snapshot outcome = Snapshot::kTooLarge;
  if (heap_bytes <= options.snapshot_limit) {
    const v8::HandleScope handles(probe.isolate);
    Holders holders(probe, options);
    outcome = holders.outcome();
    for (; outcome == Snapshot::kTaken && leaf && probe.picture.size() < kMaxRows;
         leaf = finder.next_leaf()) {
      finder.visit(holders.record(*leaf));
    }
  }
  if (outcome != Snapshot::kTaken && options.can_run_script) {
    std::vector<Tracked*> leaves;
    for (; leaf && leaves.size() < kMaxRows; leaf = finder.next_leaf()) leaves.push_back(leaf);
    record_nearby_holders(probe, leaves);
  }
  return outcome;
}

}  // namespace

void capture(IsolateProbe& probe, const CaptureOptions& options) {
  const record::Nanoseconds start = record::now();
  const v8::Isolate::Scope entered(probe.isolate);
  v8::HeapStatistics heap;
  probe.isolate->GetHeapStatistics(&heap);
  const bool loop_alive = probe.loop_alive && probe.loop_alive();
  for (record::Slot* row : std::exchange(probe.picture, {})) record::release(row);

  Snapshot snapshot = Snapshot::kUnneeded;
  std::uint64_t stack = 0;
  std::vector<record::Slot*> settled;
  if (probe.promises && options.answer == Answer::kInterrupt) {
    // The thread is busy, which is the finding, and it may be in the middle of resolving.
    stack = probe.promises->stacks.capture_slowly()->id;
  } else if (probe.promises) {
    probe.promises->refresh();
    probe.promises->being_read = true;
    // Whatever a running worker is doing may be what the main thread waits for.
    const bool is_running_worker =
        probe[isolate_field("worker")] != 0 && options.answer == Answer::kTask;
    LeafFinder finder(*probe.promises, options.scope_to_freeze, is_running_worker);
    const bool may_be_stuck = finder.found_any() || !probe.promises->open_roots.empty();
    // A worker or a process that is asked may be what another one waits for.
    const bool may_be_awaited = probe[isolate_field("worker")] != 0 || options.serial != 0;
    if (options.can_run_script && (may_be_stuck || may_be_awaited)) probe.host->add_to_picture();
    snapshot = record_holders(probe, finder, options, heap.used_heap_size());
    if (may_be_stuck) probe.promises->notes.write_settled(settled);
    if (options.scope_to_freeze != 0) finder.freeze();
    probe.promises->being_read = false;
  }
  // A row tells of the moment before the snapshot, which may have taken seconds.
  for (record::Slot* row : probe.picture) row->start = start;
  if (options.scope_to_freeze != 0) probe.picture.clear();
  probe.picture.insert(probe.picture.end(), settled.begin(), settled.end());
  record::emit(kCapture, start, start,
               {probe.id(), options.serial, record::word(options.answer), record::word(snapshot),
                stack, probe.in_drain(), loop_alive, heap.used_heap_size(), record::now() - start});
}

void answer_capture(IsolateState& state, Answer answer) {
  IsolateProbe* probe = state.probe;
  const std::uint32_t serial = state.asked;
  if (!probe || !record::active() || state.begun.exchange(serial) == serial) return;
  record::wake_all(state.begun);
  if ((*probe)[isolate_field("ending")] == 0) {
    capture(*probe, {answer, serial, record::shared_header().capture.snapshot_limit_bytes,
                     /*can_run_script=*/answer == Answer::kTask});
  }
  state.answered_inside_a_call =
      (*probe)[isolate_field("host")] == 0 && (*probe)[isolate_field("call_began")] != 0;
  state.done = serial;
  record::wake_all(state.done);
  // A program that is about to be stopped stays as it was pictured until the spool has been read.
  if (answer == Answer::kTask) wait_while_stopping();
}

record::Stopping stopping_now() {
  return static_cast<record::Stopping>(record::shared_header().capture.stopping.load());
}

void wait_while_stopping() {
  std::atomic<std::uint32_t>& stopping = record::shared_header().capture.stopping;
  const record::Nanoseconds deadline = record::now() + 20 * record::kSecond;
  for (std::uint32_t seen = 0; (seen = stopping) != 0 && record::now() < deadline;) {
    record::wait_for_change(stopping, seen, 100);
  }
}

}  // namespace borescope::probe
