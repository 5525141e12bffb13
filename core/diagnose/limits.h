#pragma once

// What a diagnosis cannot know, and how to get more.

#include "core/diagnose/state.h"

namespace borescope::diagnose {

bool lacks_promises(const State& state);
std::vector<std::string> limits_of(const State& state, const std::vector<Finding>& findings);
// In place of advice, for a finding with no culprit.
std::string what_to_try_next(const Isolate& isolate, const Finding& finding);

}  // namespace borescope::diagnose
