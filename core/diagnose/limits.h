#pragma once

// What a diagnosis cannot know, and how to get more.

#include "core/diagnose/state.h"

namespace borescope::diagnose {

bool lacks_promises(const State& state);
std::vector<std::string> limits_of(const State& state, const std::vector<Finding>& findings);
// In place of advice, for a finding with no culprit.
std::string what_to_try_next(const Isolate& isolate, const Finding& finding);

// Where a command failed or was stopped and nothing was found, fills `looked_at` and `try_next`.
void explain_silence(const State& state, Diagnosis& diagnosis);

}  // namespace borescope::diagnose
