#pragma once

#include <v8.h>

#include "borescope/probe.h"

namespace borescope::probe {

using RunFunction = v8::MaybeLocal<v8::Value> (*)(v8::Script*, v8::Local<v8::Context>);

// borescope::run_script, for the preload, which stands in the place of Script::Run itself.
v8::MaybeLocal<v8::Value> run_script_with(RunFunction run, v8::Script* script,
                                          v8::Local<v8::Context> context);

// borescope::start, without telling the preload that the host brings its own probes.
bool start_recording(const Options& options);

}  // namespace borescope::probe
