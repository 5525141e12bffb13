// Preloaded into every process of a run, so it needs nothing but libc. It stands in for a few of
// V8's functions. If it has a probe for the V8 that it finds, it loads that; otherwise it forwards.

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "probes/preload/hooks.h"
#include "probes/preload/lookup.h"

#define INITIALIZE_PLATFORM "_ZN2v82V818InitializePlatformEPNS_8PlatformE"
#define NEW_ISOLATE "_ZN2v87Isolate3NewERKNS0_12CreateParamsE"
#define NEW_ISOLATE_IN_GROUP "_ZN2v87Isolate3NewERKNS_12IsolateGroupERKNS0_12CreateParamsE"
#define INITIALIZE_ISOLATE "_ZN2v87Isolate10InitializeEPS0_RKNS0_12CreateParamsE"
#define DISPOSE_ISOLATE "_ZN2v87Isolate7DisposeEv"
#define SET_PROMISE_HOOK                                                                    \
  "_ZN2v87Isolate14SetPromiseHookEPFvNS_15PromiseHookTypeENS_5LocalINS_7PromiseEEENS2_INS_" \
  "5ValueEEEE"
#define RUN_SCRIPT "_ZN2v86Script3RunENS_5LocalINS_7ContextEEE"
#define PUMP \
  "_ZN2v88platform15PumpMessageLoopEPNS_8PlatformEPNS_7IsolateENS0_19MessageLoopBehaviorE"

namespace borescope::preload {

void initialize_platform(void* platform) STANDS_IN(INITIALIZE_PLATFORM);
void* new_isolate(const void* parameters) STANDS_IN(NEW_ISOLATE);
void* new_isolate_in_group(const void* group, const void* parameters)
    STANDS_IN(NEW_ISOLATE_IN_GROUP);
void initialize_isolate(void* isolate, const void* parameters) STANDS_IN(INITIALIZE_ISOLATE);
void dispose_isolate(void* isolate) STANDS_IN(DISPOSE_ISOLATE);
void set_promise_hook(void* isolate, void* hook) STANDS_IN(SET_PROMISE_HOOK);
void* run_script(void* script, void* context) STANDS_IN(RUN_SCRIPT);
bool pump(void* platform, void* isolate, bool wait) STANDS_IN(PUMP);
void stand_down() STANDS_IN("borescope_preload_stand_down");

namespace {

bool host_has_probes = false;
// Null for Node, whose isolates the addon attaches.
const Hooks* embedder = nullptr;

const Hooks* load_probe() {
  const auto version =
      reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, "_ZN2v82V810GetVersionEv"));
  int major = 0;
  int minor = 0;
  if (!version || std::sscanf(version(), "%d.%d", &major, &minor) != 2) return nullptr;
  // Other builds of the same version, such as Electron's, lay V8's objects out differently.
  if (!std::strstr(version(), "-node.")) return nullptr;
  char name[48];
  std::snprintf(name, sizeof name, "probe-v8-%d.%d.so", major, minor);
  void* probe = load_beside_shim(name);
  return probe ? static_cast<const Hooks*>(dlsym(probe, kHooksSymbol)) : nullptr;
}

void* attached(void* isolate) {
  if (embedder) embedder->attach(isolate);
  return isolate;
}

}  // namespace

void stand_down() {
  if (!embedder) host_has_probes = true;
}

void initialize_platform(void* platform) {
  const auto initialize = real(initialize_platform, INITIALIZE_PLATFORM, CALLER);
  if (const Hooks* hooks = host_has_probes ? nullptr : load_probe()) {
    platform = hooks->wrap_platform(platform);
    const bool is_node =
        library_of(CALLER).dli_fbase == library_of(reinterpret_cast<void*>(initialize)).dli_fbase;
    if (!is_node) embedder = hooks;
  }
  initialize(platform);
}

void* new_isolate(const void* parameters) {
  return attached(real(new_isolate, NEW_ISOLATE, CALLER)(parameters));
}

void* new_isolate_in_group(const void* group, const void* parameters) {
  return attached(real(new_isolate_in_group, NEW_ISOLATE_IN_GROUP, CALLER)(group, parameters));
}

void initialize_isolate(void* isolate, const void* parameters) {
  real(initialize_isolate, INITIALIZE_ISOLATE, CALLER)(isolate, parameters);
  attached(isolate);
}

void dispose_isolate(void* isolate) {
  if (embedder) embedder->detach(isolate);
  real(dispose_isolate, DISPOSE_ISOLATE, CALLER)(isolate);
}

void set_promise_hook(void* isolate, void* hook) {
  if (embedder && embedder->set_host_hook(isolate, hook)) return;
  real(set_promise_hook, SET_PROMISE_HOOK, CALLER)(isolate, hook);
}

void* run_script(void* script, void* context) {
  const auto run = real(run_script, RUN_SCRIPT, CALLER);
  return embedder ? embedder->run_script(script, context, run) : run(script, context);
}

bool pump(void* platform, void* isolate, bool wait) {
  const auto run_one_task = real(pump, PUMP, CALLER);
  return embedder ? embedder->pump(platform, isolate, wait, run_one_task)
                  : run_one_task(platform, isolate, wait);
}

}  // namespace borescope::preload
