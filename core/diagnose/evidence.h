#pragma once

#include <span>

#include "core/diagnose/state.h"

namespace borescope::diagnose {

// What else is known about a promise that has not settled. It shows where to look, and blames
// nothing.
std::vector<Clue> evidence_about(std::span<const Promise* const> chain, const State& state);

}  // namespace borescope::diagnose
