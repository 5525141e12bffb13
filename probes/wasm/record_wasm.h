#pragma once

#include <v8-context.h>
#include <v8-local-handle.h>

namespace borescope::probe {

// Where libborescope_wasm.so is, for a process that does not run under `borescope run`.
void choose_wasm_recorder(const char* path);

// Records every Wasm instance that `context` makes from now on, in a host log of its own. Call it
// before the program runs, and before anything else replaces parts of `WebAssembly`. If it cannot,
// it notes that as a limit and the program runs untouched.
void record_wasm(v8::Local<v8::Context> context);

// Adds the hashes of the memories, and marks the log as complete. It runs JavaScript. Later calls
// into Wasm are still recorded. Does nothing for a context that is not recorded.
void finish_wasm_recording(v8::Local<v8::Context> context);

}  // namespace borescope::probe
