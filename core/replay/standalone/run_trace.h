#pragma once

// The trace of `borescope wasm run`. Beside its events it holds the module, the invocation and the
// outside world's answers, from which any step can be computed again.

#include <string>
#include <string_view>

#include "core/replay/standalone/module_host.h"
#include "core/replay/step_events.h"

namespace borescope::replay {

// Runs `thread`, whose host is `host`, to its end.
void write_run_trace(trace::TraceWriter& writer, const ModuleHost& host, const interp::Store& store,
                     interp::Thread& thread, StepRange range);

// These take the text of `metadata.borescope`.
bool is_run_trace(std::string_view metadata);
Result<Program> open_run_trace(std::string_view metadata);

}  // namespace borescope::replay
