#pragma once

#include <v8-context.h>
#include <v8-object.h>

#include <string_view>

#include "probes/wasm/recorder_library.h"

namespace borescope::probe {

// The object that the recorder's script knows as `natives`: see js/types.d.ts.
v8::MaybeLocal<v8::Object> make_wasm_natives(v8::Local<v8::Context> context,
                                             const RecorderLibrary& library);

// Under which a recorded context's global object keeps its Recorder: see js/types.d.ts.
v8::Local<v8::Private> wasm_recorder_key(v8::Isolate* isolate);

void note_wasm_limit(std::string_view reason);

}  // namespace borescope::probe
