#pragma once

#include "core/diagnose/state.h"
#include "core/diagnose/table.h"

namespace borescope::diagnose {

// Reads the scripts with their counts, the locations and the stacks.
void read_places(Tables& tables, State& state);

}  // namespace borescope::diagnose
