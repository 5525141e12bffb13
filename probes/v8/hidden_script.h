#pragma once

#include <v8.h>

namespace borescope::probe {

// The value of the expression `source`, in a realm of its own that may reach into `context`. V8
// leaves its frames out of every stack trace, and the program cannot patch its built-in objects.
// `name` and `source` must last as long as the process.
v8::MaybeLocal<v8::Value> run_hidden_script(v8::Local<v8::Context> context, const char* name,
                                            const char* source);

// The built-in objects of `context`, as a hidden script's stand-in for its global object. The
// global of a `node:vm` context has interceptors, which crash when another realm runs into them.
v8::Local<v8::Object> builtins_of(v8::Local<v8::Context> context);

// Adds a native function to `object`, which hidden scripts get as their link to the probe.
void add_function(v8::Local<v8::Context> context, v8::Local<v8::Object> object, const char* name,
                  v8::FunctionCallback callback);

}  // namespace borescope::probe
