#pragma once

#include <v8-platform.h>

#include <memory>

namespace borescope::probe {

// Takes microtask drains and Wasm compile phases from V8's trace events. `host` gets every event
// that it asks for, as before.
std::unique_ptr<v8::TracingController> recording_controller(v8::TracingController* host);

// In every isolate, unless the host itself is tracing. A server has a drain for each request.
void stop_recording_drains();

}  // namespace borescope::probe
