#pragma once

#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {

struct BlockedRoot {
  Root root;
  const Promise* promise;  // Null for a request or a test on whose behalf none is pending.
  bool given_up = false;
};

// What was meant to finish in an isolate and has not, the most telling kinds first.
std::vector<BlockedRoot> blocked_roots(const State& state, const WaitGraph& graph,
                                       const Isolate& isolate);

// Every wait that nothing waits for in turn, and in which the user's code has a part.
std::vector<BlockedRoot> background_waits(const State& state, const WaitGraph& graph,
                                          const Isolate& isolate);

// A loop that has finished its rounds so far and waits for the next piece of work.
bool is_parked_loop(const WaitGraph& graph, const Promise& call);

}  // namespace borescope::diagnose
