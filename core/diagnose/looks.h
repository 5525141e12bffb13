#pragma once

// What is particular to an isolate whose waits were read from its heap, which has no past.

#include "core/diagnose/roots.h"
#include "core/diagnose/table.h"

namespace borescope::diagnose {

// Reads the table `looks`, and gives those isolates' promises the places that source alone shows.
void read_looks(Tables& tables, State& state);

// Why a root, whose waits end at `leaf`, is no finding. Null if it is one.
const char* why_at_rest(const WaitGraph& graph, const Isolate& isolate, const BlockedRoot& root,
                        const Promise* leaf);

// What the looks could not know.
std::vector<std::string> limits_of_looks(const State& state, const std::vector<Finding>& findings);

}  // namespace borescope::diagnose
