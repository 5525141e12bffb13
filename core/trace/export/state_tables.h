#pragma once

#include "core/trace/export/locations.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/trace_writer.h"

namespace borescope::trace {

// Writes `tables`: what was still open, the state records, and the places that they refer to.
void write_state_tables(const Spool& spool, Locations& locations, TraceWriter& writer);

}  // namespace borescope::trace
