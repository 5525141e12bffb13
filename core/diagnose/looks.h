#pragma once

// What is particular to an isolate whose waits were read from its heap, which has no past.

#include "core/diagnose/table.h"
#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {

// Reads the table `looks`, and gives those isolates' promises the places that source alone shows.
void read_looks(Tables& tables, State& state);

// Whether something on the way from `root` to `leaf` was new at the second of two looks.
bool has_moved(const WaitGraph& graph, const Promise& root, const Promise& leaf);

// What the looks could not know.
std::vector<std::string> limits_of_looks(const State& state, const std::vector<Finding>& findings);

}  // namespace borescope::diagnose
