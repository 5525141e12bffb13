#include "probes/v8/isolate_probe.h"

#include <utility>

#include "probes/v8/capture.h"
#include "probes/v8/context_hooks.h"
#include "probes/v8/watcher.h"

namespace borescope::probe {
namespace {

using record::Event;

constexpr auto kPausingCollections = static_cast<v8::GCType>(
    v8::kGCTypeAll & ~v8::kGCTypeIncrementalMarking & ~v8::kGCTypeProcessWeakCallbacks);

constexpr auto kFullCollections =
    static_cast<v8::GCType>(v8::kGCTypeIncrementalMarking | v8::kGCTypeMarkSweepCompact);

constexpr std::uint64_t kMicrotasksPerSign = 256;

std::size_t heap_in_use(v8::Isolate* isolate) {
  v8::HeapStatistics heap;
  isolate->GetHeapStatistics(&heap);
  return heap.used_heap_size();
}

// One slot serves every isolate, and is called even after recording has stopped.
constinit std::atomic<v8::PromiseHook> last_host_hook = nullptr;

}  // namespace

IsolateProbe* IsolateProbe::attach(v8::Isolate* isolate, v8::PromiseHook host_hook) {
  if (!record::active()) return nullptr;
  if (IsolateProbe* probe = probe_of(isolate)) return probe;
  auto* probe = new IsolateProbe(isolate, host_hook);
  probe->state->probe = probe;
  start_watcher();
  return probe;
}

IsolateProbe::IsolateProbe(v8::Isolate* isolate, v8::PromiseHook host_hook)
    : isolate(isolate),
      state(state_of(isolate)),
      wasm_jobs(isolate, state->id),
      host_hook_(host_hook),
      slot_(record::open(Event::kIsolate, record::now(), {state->id})) {
  record::emit_now(Event::kIsolateAttach, {id()});
  isolate->AddGCPrologueCallback(before_gc, this, kPausingCollections);
  isolate->AddGCPrologueCallback(before_marking, this, kFullCollections);
  isolate->AddGCEpilogueCallback(after_gc, this, kPausingCollections);
  isolate->AddBeforeCallEnteredCallback(on_call_entered);
  isolate->AddCallCompletedCallback(on_call_completed);
}

void IsolateProbe::track_promises(Host& knowing) {
  host = &knowing;
  const record::PromiseMode mode = record::shared_header().settings.promises;
  (*this)[isolate_field("promises")] = static_cast<std::uint64_t>(mode);
  if (mode == record::PromiseMode::kOff || promises) return;
  promises.emplace(isolate, id(), *host, mode == record::PromiseMode::kAll);
  if (host_hook_) last_host_hook = host_hook_;
  isolate->SetPromiseHook(on_promise);
  isolate->AddMicrotasksCompletedCallback(on_checkpoint, this);
}

void IsolateProbe::stop_watching_calls() {
  isolate->RemoveBeforeCallEnteredCallback(on_call_entered);
  isolate->RemoveCallCompletedCallback(on_call_completed);
  (*this)[isolate_field("call_began")] = 0;
}

bool IsolateProbe::take_host_hook(v8::PromiseHook hook) {
  if (hook == on_promise || !promises || finished_) return false;
  last_host_hook = host_hook_ = hook;
  return true;
}

void IsolateProbe::detach(v8::Isolate* isolate, bool can_run_script) {
  const std::shared_ptr<IsolateState> state = state_of(isolate);
  if (IsolateProbe* probe = state->probe) {
    probe->finish(Ending::kDisposed, 0, can_run_script);
    {
      const std::lock_guard lock(state->mutex);
      state->probe = nullptr;
      state->wake = nullptr;
      state->host_runner = nullptr;
    }
    delete probe;
  }
  forget_state_of(isolate);
}

// The slots of pending promises stay behind: they are the isolate's last picture.
IsolateProbe::~IsolateProbe() {
  isolate->RemoveGCPrologueCallback(before_gc, this);
  isolate->RemoveGCPrologueCallback(before_marking, this);
  isolate->RemoveGCEpilogueCallback(after_gc, this);
  isolate->RemoveMicrotasksCompletedCallback(on_checkpoint, this);
  isolate->RemoveBeforeCallEnteredCallback(on_call_entered);
  isolate->RemoveCallCompletedCallback(on_call_completed);
  if (promises && promises->table.size() == 0) promises->notes.clear();
}

void IsolateProbe::finish(Ending ending, int exit_code, bool can_run_script) {
  if (std::exchange(finished_, true)) return;
  const v8::Isolate::Scope entered(isolate);
  come_to_rest();
  if (can_run_script) finish_contexts(*this);
  if (promises) promises->forget_resting_modules();
  (*this)[isolate_field("ending")] = static_cast<std::uint64_t>(ending);
  (*this)[isolate_field("exit_code")] = static_cast<std::uint64_t>(exit_code);
  const bool cut_short = ending == Ending::kError || !can_run_script;
  const std::uint64_t limit = cut_short ? 0 : record::shared_header().settings.snapshot_limit_bytes;
  capture(
      *this,
      {.answer = record::Answer::kEnd, .snapshot_limit = limit, .can_run_script = can_run_script});
  state->keep_unrun_tasks = wasm_jobs.any_pending() || (promises && promises->table.size() != 0);
  if (promises) isolate->SetPromiseHook(host_hook_);
}

void IsolateProbe::on_promise(v8::PromiseHookType type, v8::Local<v8::Promise> promise,
                              v8::Local<v8::Value> parent) {
  IsolateProbe* probe = probe_of(v8::Isolate::GetCurrent());
  if (probe && probe->learning_builtins) {
    if (const auto builtin = std::exchange(probe->expected_builtin, {})) {
      probe->promises->stacks.learn_builtin(*builtin);
    }
    return;
  }
  if (const v8::PromiseHook hook = probe ? probe->host_hook_ : last_host_hook.load()) {
    hook(type, promise, parent);
  }
  if (!probe) return;
  PromiseTracker& tracker = *probe->promises;
  switch (type) {
    case v8::PromiseHookType::kInit:
      return tracker.on_init(promise, parent);
    case v8::PromiseHookType::kResolve:
      return tracker.on_resolve(promise);
    case v8::PromiseHookType::kBefore:
      probe->begin_drain();
      probe->wasm_jobs.close_settled();
      if (tracker.reactions_run % kMicrotasksPerSign == kMicrotasksPerSign - 1) {
        const Tracked* reaction = tracker.table.find(promise);
        probe->note_microtasks(reaction ? reaction->stack : nullptr);
      }
      return tracker.on_before(promise);
    case v8::PromiseHookType::kAfter:
      return tracker.on_after();
  }
}

void IsolateProbe::begin_drain() {
  if (drain_) return;
  drain_ = record::open(Event::kMicrotaskDrain, record::now(), {id()});
  wasm_jobs.close_settled();
  if (!promises) return;
  promises->on_boundary();
  promises->reactions_run = promises->promises_made = 0;
}

void IsolateProbe::end_drain(std::optional<std::uint64_t> count) {
  if (!drain_) return;
  constexpr Event kDrain = Event::kMicrotaskDrain;
  const record::Nanoseconds time = record::now();
  record::Slot& drain = *std::exchange(drain_, nullptr);
  drain[record::field(kDrain, "count")] = count.value_or(promises ? promises->reactions_run : 0);
  if (promises) {
    drain[record::field(kDrain, "reactions")] = promises->reactions_run;
    drain[record::field(kDrain, "promises_made")] = promises->promises_made;
    promises->on_boundary();
    const std::size_t pending = promises->table.size();
    if (pending != std::exchange(pending_last_counted_, pending)) {
      record::emit(Event::kPendingPromises, time, time, {pending});
    }
  }
  record::close(&drain, time);
  wasm_jobs.close_settled();
}

void IsolateProbe::note_microtasks(const Stack* queued_from) {
  if (queued_from) promises->notes.latest(record::NoteKind::kQueued, *queued_from);
  (*this)[isolate_field("last_microtask")] = record::now();
}

void IsolateProbe::come_to_rest() {
  if (promises) promises->check_resolved();
  wasm_jobs.close_settled();
}

void IsolateProbe::on_checkpoint(v8::Isolate*, void* probe) {
  static_cast<IsolateProbe*>(probe)->end_drain({});
}

void IsolateProbe::on_call_entered(v8::Isolate* isolate) {
  IsolateProbe* probe = probe_of(isolate);
  if (!probe || (*probe)[isolate_field("call_began")] != 0) return;
  static constinit thread_local std::uint32_t thread = 0;
  if (thread == 0) thread = record::thread_id();
  (*probe)[isolate_field("call_began")] = record::now();
  (*probe)[isolate_field("call_thread")] = thread;
  (*probe)[isolate_field("policy")] = static_cast<std::uint64_t>(isolate->GetMicrotasksPolicy());
}

void IsolateProbe::on_call_completed(v8::Isolate* isolate) {
  IsolateProbe* probe = probe_of(isolate);
  if (!probe) return;
  (*probe)[isolate_field("call_began")] = 0;
  probe->come_to_rest();
}

void IsolateProbe::before_marking(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* data) {
  auto* probe = static_cast<IsolateProbe*>(data);
  if (probe->promises) probe->promises->table.hold_weakly();
}

void IsolateProbe::before_gc(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags,
                             void* data) {
  auto* probe = static_cast<IsolateProbe*>(data);
  if (probe->gc_pause_) return;
  const char* kind = type == v8::kGCTypeScavenge           ? "scavenge"
                     : type == v8::kGCTypeMarkSweepCompact ? "mark-sweep-compact"
                                                           : "minor mark-sweep";
  const record::Nanoseconds time = record::now();
  probe->heap_before_gc_ = heap_in_use(isolate);
  record::emit(Event::kHeap, time, time, {probe->heap_before_gc_});
  probe->gc_pause_ =
      record::open(Event::kGcPause, time, {probe->id(), record::intern_static(kind)});
}

void IsolateProbe::after_gc(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags,
                            void* data) {
  auto* probe = static_cast<IsolateProbe*>(data);
  if (probe->promises && type == v8::kGCTypeMarkSweepCompact) {
    probe->promises->stacks.forget_addresses();
    probe->promises->table.hold_strongly();
  }
  if (!probe->gc_pause_) return;
  record::Slot& pause = *std::exchange(probe->gc_pause_, nullptr);
  const std::size_t after = heap_in_use(isolate);
  pause[record::field(Event::kGcPause, "heap_bytes")] = after;
  pause[record::field(Event::kGcPause, "freed_bytes")] =
      probe->heap_before_gc_ - std::min(after, probe->heap_before_gc_);
  record::close(&pause, record::now());
  record::emit_now(Event::kHeap, {after});
}

}  // namespace borescope::probe
