#include "probes/v8/api.h"

#include <dlfcn.h>

#include "probes/v8/context_hooks.h"
#include "probes/v8/isolate_probe.h"
#include "probes/v8/strings.h"
#include "probes/v8/tasks.h"
#include "probes/v8/watcher.h"
#include "probes/wasm/record_wasm.h"

namespace borescope {

using probe::isolate_field;
using probe::IsolateProbe;
using record::Event;

bool probe::start_recording(const Options& options) {
  const std::string engine = std::string("V8 ") + v8::V8::GetVersion();
  choose_wasm_recorder(options.wasm_recorder);
  return record::start(
      {.engine = engine.c_str(),
       .own_spool = options.spool_path,
       .settings = {options.max_bytes, options.snapshot_limit_bytes,
                    static_cast<record::PromiseMode>(options.promises), options.record_wasm},
       .log = options.log});
}

bool start(const Options& options) {
  // Under `borescope run` everything would otherwise be recorded twice.
  if (void* stand_down = dlsym(RTLD_DEFAULT, "borescope_preload_stand_down")) {
    reinterpret_cast<void (*)()>(stand_down)();
  }
  return record::active() || probe::start_recording(options);
}

void attach(v8::Isolate* isolate, v8::PromiseHook host_hook) {
  if (host_hook) isolate->SetPromiseHook(host_hook);
  if (!start()) return;
  if (IsolateProbe* probe = IsolateProbe::attach(isolate, host_hook)) probe->track_promises();
}

void detach(v8::Isolate* isolate) {
  IsolateProbe::detach(isolate, /*can_run_script=*/true);
}

bool capture_state() {
  return record::active() && probe::capture_now();
}

void observe(v8::Local<v8::Context> context) {
  if (IsolateProbe* probe = probe::probe_of(v8::Isolate::GetCurrent())) {
    probe::observe_context(*probe, context);
  }
}

v8::MaybeLocal<v8::Value> probe::run_script_with(RunFunction run, v8::Script* script,
                                                 v8::Local<v8::Context> context) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  IsolateProbe* probe = probe_of(isolate);
  if (!probe) return run(script, context);
  observe_context(*probe, context);
  const std::uint64_t name = record::intern(text_of(isolate, script->GetResourceName()));
  record::Span span(Event::kScriptRun, {probe->id(), name});
  const bool outer = probe->promises && std::exchange(probe->promises->in_host_script, true);
  const v8::MaybeLocal<v8::Value> outcome = run(script, context);
  span[record::field(Event::kScriptRun, "threw")] = outcome.IsEmpty();
  // The script may have had the host detach.
  if (probe_of(isolate) != probe || !probe->promises) return outcome;
  probe->promises->in_host_script = outer;
  probe->come_to_rest();

  v8::Local<v8::Value> result;
  if (!outcome.ToLocal(&result) || !result->IsPromise()) return outcome;
  if (Tracked* tracked = probe->promises->table.find(result.As<v8::Promise>())) {
    // As one of the promise's notes, the root goes when the promise settles.
    tracked->top_level = true;
    tracked->notes.insert(tracked->notes.begin(),
                          record::open(Event::kRoot, span.start(),
                                       {0, probe->id(), record::word(record::ScopeKind::kScript),
                                        tracked->id, 0, name}));
  }
  return outcome;
}

v8::MaybeLocal<v8::Value> run_script(v8::Local<v8::Context> context, v8::Local<v8::Script> script) {
  return probe::run_script_with(
      [](v8::Script* to_run, v8::Local<v8::Context> in) { return to_run->Run(in); }, *script,
      context);
}

void note_console(const char* text, bool is_error) {
  record::emit_now(Event::kConsoleMessage, {is_error}, text);
}

void note_error(const char* text, bool is_rejection) {
  record::emit_now(Event::kScriptError, {is_rejection}, text);
}

bool pump(v8::Platform* platform, v8::Isolate* isolate, v8::platform::MessageLoopBehavior behavior,
          PumpFunction run_one_task) {
  IsolateProbe* probe = probe::probe_of(isolate);
  if (!probe) return run_one_task(platform, isolate, behavior);
  const bool waits = behavior == v8::platform::MessageLoopBehavior::kWaitForWork;
  probe->come_to_rest();
  record::Span span(Event::kLoopPump, {probe->id(), waits});
  ++(*probe)[isolate_field("pumps")];
  (*probe)[isolate_field("last_pump")] = span.start();

  // The host must not see the task that answers a capture.
  bool ran_task = false;
  probe::take_wake_task_mark();
  do {
    ran_task = run_one_task(platform, isolate, behavior);
  } while (probe::take_wake_task_mark());

  span[record::field(Event::kLoopPump, "ran_task")] = ran_task;
  const record::Nanoseconds woke = std::max(probe::last_task_start(), span.start());
  span[record::field(Event::kLoopPump, "blocked_us")] = waits ? woke - span.start() : 0;
  if (waits && ran_task) record::emit(Event::kLoopWait, span.start() + 1, woke, {probe->id()});
  return ran_task;
}

}  // namespace borescope
