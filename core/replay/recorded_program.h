#pragma once

#include "core/replay/playback/recorded_trace.h"
#include "core/replay/program.h"
#include "core/replay/step_events.h"

namespace borescope::replay {

// The program does not depend on `trace` afterwards.
Result<Program> open_recording(const RecordedTrace& trace, const ReplayChoice& choice);

// Writes a trace with a range of a recording's steps on its timeline. It carries the recording too,
// so a debugger can open it. Returns the steps that it wrote.
Result<StepRange> write_replay_trace(trace::TraceWriter& writer, const RecordedTrace& trace,
                                     const ReplayChoice& choice, StepRange range);

}  // namespace borescope::replay
