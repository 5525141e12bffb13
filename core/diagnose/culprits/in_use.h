#pragma once

// Tells a lock or a slot that is still in use from one that was kept.

#include "core/diagnose/culprits/holdings.h"

namespace borescope::diagnose {

// How often it was given back, if that is known to be less often than it was taken.
std::optional<std::uint64_t> too_few_releases(const Holding& holding, const Isolate& isolate);
// Whether its function has yet to come to the release, being slow or stuck itself.
bool is_under_way(const Holding& holding, const Isolate& isolate);
// Whether the release is left to a callback or to other code, which may still run.
bool may_be_released_later(const Holding& holding, const Isolate& isolate);

// Whether an earlier call may still be using what the chain waits for.
bool is_in_use(PromiseSpan chain);
// Where those calls are.
std::vector<Clue> clues_to_holders(PromiseSpan chain, const State& state);

}  // namespace borescope::diagnose
