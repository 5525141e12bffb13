#pragma once

#include "core/inspector/agent.h"
#include "core/inspector/rows.h"

namespace borescope::inspector {

// Writes who can settle each of the promises that only a resolver can, and what those objects are
// doing. `budget` limits the time spent on the latter.
void write_holders(const Snapshot& heap, const heap::Paths& paths, std::span<Wait* const> waits,
                   Agent& agent, Rows& rows, std::uint64_t isolate, std::uint64_t time,
                   Clock::duration budget);

}  // namespace borescope::inspector
