#pragma once

#include <optional>

#include "probes/v8/isolate_state.h"
#include "probes/v8/promise_tracker.h"
#include "probes/v8/wasm_jobs.h"

namespace borescope::probe {

// Everything that is hooked in one isolate. Only the thread that holds the isolate may call it.
class IsolateProbe {
 public:
  using Ending = record::IsolateEnding;

  // Returns the probe that is already there, if one is. Null unless a recording is active.
  static IsolateProbe* attach(v8::Isolate* isolate, v8::PromiseHook host_hook);
  static void detach(v8::Isolate* isolate, bool can_run_script);

  // `count` is V8's own, which a host with no wrapped platform does not have.
  void begin_drain();
  void end_drain(std::optional<std::uint64_t> count);
  // Leaves a sign that microtasks still come and go, which tells starvation from one long call.
  void note_microtasks(const Stack* queued_from);
  // Call when JavaScript has stopped running for now.
  void come_to_rest();
  // Afterwards it is not known how long a call from the host has run.
  void stop_watching_calls();
  // Takes the last picture, once. Promises are not followed afterwards.
  void finish(Ending ending, int exit_code, bool can_run_script);
  // Follows promises from now on, which leaves out a runtime's own start-up.
  void track_promises(Host& knowing = Host::plain());
  // False if the probe has no promise hook for the host's to go behind, or if this is that hook.
  bool take_host_hook(v8::PromiseHook hook);

  std::uint64_t& operator[](std::size_t field) { return (*slot_)[field]; }
  std::uint64_t id() const { return state->id; }
  bool in_drain() const { return drain_ != nullptr; }

  v8::Isolate* const isolate;
  const std::shared_ptr<IsolateState> state;
  std::optional<PromiseTracker> promises;  // Empty with `--promises off`.
  WasmJobs wasm_jobs;
  Host* host = &Host::plain();
  // A promise whose resolver every heap snapshot must show.
  v8::Global<v8::Value> canary;
  v8::Global<v8::Value> canary_resolver;
  bool learning_builtins = false;  // Meanwhile, promises are the probe's own.
  bool has_learned_builtins = false;
  std::optional<record::Builtin> expected_builtin;
  std::function<bool()> loop_alive;
  std::vector<record::Slot*> picture;  // The rows of the last capture.
  std::vector<v8::Global<v8::Context>> observed_contexts;

 private:
  IsolateProbe(v8::Isolate* isolate, v8::PromiseHook host_hook);
  ~IsolateProbe();

  static void on_promise(v8::PromiseHookType type, v8::Local<v8::Promise> promise,
                         v8::Local<v8::Value> parent);
  static void on_checkpoint(v8::Isolate* isolate, void* probe);
  static void on_call_entered(v8::Isolate* isolate);
  static void on_call_completed(v8::Isolate* isolate);
  static void before_marking(v8::Isolate*, v8::GCType, v8::GCCallbackFlags, void* probe);
  static void before_gc(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* probe);
  static void after_gc(v8::Isolate*, v8::GCType type, v8::GCCallbackFlags, void* probe);

  v8::PromiseHook host_hook_;
  record::Slot* slot_;
  record::Slot* drain_ = nullptr;
  record::Slot* gc_pause_ = nullptr;
  std::size_t heap_before_gc_ = 0;
  std::size_t pending_last_counted_ = 0;
  bool finished_ = false;
};

consteval std::size_t isolate_field(std::string_view name) {
  return record::field(record::Event::kIsolate, name);
}

}  // namespace borescope::probe
