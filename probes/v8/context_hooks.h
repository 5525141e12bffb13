#pragma once

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

// Watches `WebAssembly` and `Atomics.waitAsync` in a context. Later calls for it do nothing.
void observe_context(IsolateProbe& probe, v8::Local<v8::Context> context);

void finish_contexts(IsolateProbe& probe);

}  // namespace borescope::probe
