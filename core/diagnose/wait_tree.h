#pragma once

#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {

// Every suspended call but the runtime's own, from waiter to awaited. Calls that are at one await,
// and that are reached through the same awaits, are one branch. Each call is expanded once.
std::vector<Branch> wait_tree(const State& state, const WaitGraph& graph);

}  // namespace borescope::diagnose
