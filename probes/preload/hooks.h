#pragma once

// How the preloaded shim, which knows nothing of V8's types, calls the probe that it has loaded.

namespace borescope::preload {

using PumpFunction = bool (*)(void* platform, void* isolate, bool wait);
using RunFunction = void* (*)(void* script, void* context);

struct Hooks {
  // Returns the platform to give V8, which is the host's own if nothing records.
  void* (*wrap_platform)(void* platform);
  void (*attach)(void* isolate);
  void (*detach)(void* isolate);
  // False if the probe does not need V8's one promise hook, so that the host may set it.
  bool (*set_host_hook)(void* isolate, void* hook);
  bool (*pump)(void* platform, void* isolate, bool wait, PumpFunction real);
  void* (*run_script)(void* script, void* context, RunFunction real);
};

constexpr const char* kHooksSymbol = "borescope_preload_hooks";

}  // namespace borescope::preload
