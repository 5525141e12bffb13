#pragma once

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

// Watches `WebAssembly` and `Atomics.waitAsync` in a context. Later calls for it do nothing.
void observe_context(IsolateProbe& probe, v8::Local<v8::Context> context);

// What `--wasm` runs. The library for embedders goes without, so as to need no Wasm decoder.
struct WasmRecorder {
  void (*start)(v8::Local<v8::Context>) = nullptr;
  void (*finish)(v8::Local<v8::Context>) = nullptr;
};
void set_wasm_recorder(WasmRecorder recorder);
void finish_contexts(IsolateProbe& probe);

}  // namespace borescope::probe
