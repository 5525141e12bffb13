#pragma once

// The one place that decides what was meant to finish.

#include "core/diagnose/idle.h"

namespace borescope::diagnose {

struct BlockedRoot {
  Root root;
  const Promise* promise =
      nullptr;  // Null for a request or a test on whose behalf none is pending.
  const RootRecord* record = nullptr;

  bool is_given_up() const { return record && record->abandoned; }
};

struct Roots {
  std::vector<BlockedRoot> blocked;  // The most telling kinds first.
  std::vector<ParkedCall> parked;
};

Roots find_roots(const State& state, const WaitGraph& graph, const Isolate& isolate);

// Every wait that nothing waits for in turn, and in which the user's code has a part.
std::vector<BlockedRoot> background_waits(const State& state, const WaitGraph& graph,
                                          const Isolate& isolate);

}  // namespace borescope::diagnose
