#pragma once

#include "core/diagnose/state.h"
#include "core/diagnose/table.h"

namespace borescope::diagnose {

// Turns what only the first release wrote, in a trace or a spool, into today's facts. That release
// described objects in sentences, and its traces hold remarks on the source in place of the source.
void migrate_format_one(Tables& tables, State& state);

// It has no record of output or of calls that returned, so a loop is all that can show a call idle.
bool rests_in_format_one(const Promise& call, const source::WaitShape& outermost,
                         const Promise& leaf);

}  // namespace borescope::diagnose
