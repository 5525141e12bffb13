#pragma once

// The natives that call JavaScript. Their data is the `natives` object, with one internal field.

#include <v8-function-callback.h>

namespace borescope::probe {

// (buffer): keeps the control memory, to halt the recording when a call is terminated.
void set_control(const v8::FunctionCallbackInfo<v8::Value>& call);

// (): gives a main thread twice V8's usual stack.
void double_stack(const v8::FunctionCallbackInfo<v8::Value>& call);

// (function, ...arguments). An exception passes through with the place that V8 noted for it, which
// a `catch` would lose, and is left in `natives.thrown` as well.
void call_watched(const v8::FunctionCallbackInfo<v8::Value>& call);
// The same, for a call into Wasm.
void enter_wasm(const v8::FunctionCallbackInfo<v8::Value>& call);
// (function): the same, for a function that allocates a shadow memory.
void call_apart(const v8::FunctionCallbackInfo<v8::Value>& call);

// (handler, name, length, isClass): a function that calls handler(this, new.target, ...arguments).
void make_function(const v8::FunctionCallbackInfo<v8::Value>& call);

}  // namespace borescope::probe
