#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/time_index.h"

namespace borescope::trace {

// Adds to each bucket the share of its time that the cluster worked. Buckets begin at `from`.
void add_work(const Cluster& cluster, bool is_top_row, Time from, double bucket_time,
              std::span<float> buckets);

// How many slices were running, on average, in each of `bucket_count` equal parts of the trace:
// one profile for each group. `groups` gives each category's group. Waiting does not count.
std::vector<std::vector<float>> activity_profiles(const Trace& trace, const TimeIndex& index,
                                                  std::span<const std::uint8_t> groups,
                                                  int bucket_count);

}  // namespace borescope::trace
