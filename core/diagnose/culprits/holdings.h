#pragma once

// Pairs the calls that took a lock or a slot with the calls that give it back.

#include "core/diagnose/culprits/culprit.h"

namespace borescope::diagnose {

// A call in the program that got through where the end of a chain now waits.
struct Holding {
  const Place* place;
  std::uint64_t taken = 0;
  double time = 0;                     // Of the latest.
  source::Node handle;                 // The variable for what it was given.
  std::vector<source::Node> releases;  // In the same function.
};

// Empty unless at least one of the calls, or the waiting one, has the form of taking and giving
// back.
std::vector<Holding> holdings_for(PromiseSpan chain);

// The await of the chain that lies between a holding's call and its release.
const Promise* step_inside(const Holding& holding, PromiseSpan chain);

}  // namespace borescope::diagnose
