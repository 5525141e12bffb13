#pragma once

#include "core/diagnose/state.h"

namespace borescope::diagnose {

// What holds the loops of a program that still runs: the user's own lines first, then the oldest.
std::vector<Clue> what_keeps_alive(const State& state);

}  // namespace borescope::diagnose
