#pragma once

#include <vector>

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

// For a heap that is too large for a snapshot: searches outwards from the calls that wait for
// `leaves`, for a tenth of a second, and records the resolvers that it meets. It cannot tell that
// one has been dropped. The thread must be able to run a script.
void record_nearby_holders(IsolateProbe& probe, const std::vector<Tracked*>& leaves);

}  // namespace borescope::probe
