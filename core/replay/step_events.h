#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/error.h"
#include "core/interp/thread.h"
#include "core/replay/symbols.h"
#include "core/trace/export/trace_writer.h"

namespace borescope::replay {

// On the timeline of recomputed steps, each takes a microsecond.
constexpr std::uint64_t kNanosecondsPerStep = 1000;

struct StepRange {
  std::uint64_t from = 0;
  std::uint64_t to = interp::Thread::kNoLimit;  // The first step after it.
};

// "FROM:TO". Either number may be left out.
Result<StepRange> parse_step_range(std::string_view text);

// Runs `thread` to the end of `range`, or to its own. Writes a wasm.step event for each step in the
// range, and a wasm.call slice for each call's part in it. Returns the steps that it wrote.
StepRange write_step_events(trace::TraceWriter& writer, const interp::Store& store,
                            interp::Thread& thread, const Symbols& symbols, StepRange range,
                            std::uint32_t pid = 1, std::uint32_t tid = 1);

}  // namespace borescope::replay
