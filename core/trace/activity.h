#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/time_index.h"

namespace borescope::trace {

// How many slices were running, on average, in each of `bucket_count` equal parts of the trace:
// one profile for each group. `groups` gives each category's group. Waiting does not count.
std::vector<std::vector<float>> activity_profiles(const Trace& trace, const TimeIndex& index,
                                                  std::span<const std::uint8_t> groups,
                                                  int bucket_count);

}  // namespace borescope::trace
