#pragma once

#include "core/trace/export/locations.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/trace_writer.h"

namespace borescope::trace {

// For each kind of event. A million open spans would show nothing, and the state tables have all.
constexpr std::size_t kMaxOpenSpans = 20'000;

// Writes the names, slices, spans, counters and flows of a spool.
void write_timeline(const Spool& spool, Locations& locations, TraceWriter& writer);

}  // namespace borescope::trace
