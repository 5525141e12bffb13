#include "probes/preload/hooks.h"

#include <bit>

#include "probes/v8/api.h"

namespace borescope::preload {
namespace {

v8::Isolate* as_isolate(void* isolate) {
  return static_cast<v8::Isolate*>(isolate);
}

void* wrap(void* platform) {
  if (!probe::start_recording({})) return platform;
  return wrap_platform(static_cast<v8::Platform*>(platform)).release();
}

void attach_isolate(void* isolate) {
  if (record::active()) attach(as_isolate(isolate));
}

void detach_isolate(void* isolate) {
  if (!record::active()) return;
  // A host that uses Lockers has let go of the isolate by now.
  std::optional<v8::Locker> locker;
  if (probe::probe_of(as_isolate(isolate))) locker.emplace(as_isolate(isolate));
  detach(as_isolate(isolate));
}

bool set_host_hook(void* isolate, void* hook) {
  probe::IsolateProbe* attached = probe::probe_of(as_isolate(isolate));
  return attached && attached->take_host_hook(reinterpret_cast<v8::PromiseHook>(hook));
}

bool pump_loop(void* platform, void* isolate, bool wait, PumpFunction real) {
  return pump(static_cast<v8::Platform*>(platform), as_isolate(isolate),
              static_cast<v8::platform::MessageLoopBehavior>(wait),
              std::bit_cast<borescope::PumpFunction>(real));
}

void* run(void* script, void* context, RunFunction real) {
  return std::bit_cast<void*>(probe::run_script_with(
      std::bit_cast<probe::RunFunction>(real), static_cast<v8::Script*>(script),
      std::bit_cast<v8::Local<v8::Context>>(context)));
}

}  // namespace

extern "C" BORESCOPE_API const Hooks borescope_preload_hooks = {
    wrap, attach_isolate, detach_isolate, set_host_hook, pump_loop, run};

}  // namespace borescope::preload
