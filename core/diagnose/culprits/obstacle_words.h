#pragma once

#include "core/diagnose/culprits/culprit.h"
#include "core/source/obstacles.h"

namespace borescope::diagnose {

// A function by its name, and anything else by its code.
std::string called(source::Node function);
Suspect suspect_for(const source::Obstacle& obstacle, const State& state);

}  // namespace borescope::diagnose
