#pragma once

#include "core/inspector/halt.h"
#include "core/inspector/waits.h"

namespace borescope::inspector {

struct Placing {
  std::size_t by_likeness = 0;  // Calls that were given the await of one like them,
  std::size_t unplaced = 0;     // and those that were given the start of their function.
};

// Gives each wait its position. Only the debugger knows at which await a call is suspended, and it
// walks the whole heap to find each one, so that `budget` limits how many are asked about.
Placing place_waits(Session& session, Halt& halt, const Snapshot& heap, Waits& waits,
                    Clock::duration budget);

}  // namespace borescope::inspector
