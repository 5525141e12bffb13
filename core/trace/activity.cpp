#include "core/trace/activity.h"

#include <algorithm>

namespace borescope::trace {

void add_work(const Cluster& cluster, bool is_top_row, Time from, double bucket_time,
              std::span<float> buckets) {
  if (cluster.end == cluster.start) return;
  // A wait inside a turn takes back what the turn added.
  const double share = (cluster.working - (is_top_row ? 0 : cluster.waiting)) /
                       static_cast<double>(cluster.end - cluster.start);
  const auto count = static_cast<double>(buckets.size());
  const double first =
      std::clamp(static_cast<double>(cluster.start - from) / bucket_time, 0.0, count);
  const double last = std::min(static_cast<double>(cluster.end - from) / bucket_time, count);
  for (auto bucket = static_cast<std::size_t>(first); static_cast<double>(bucket) < last;
       ++bucket) {
    const auto left = static_cast<double>(bucket);
    buckets[bucket] +=
        static_cast<float>(share * (std::min(last, left + 1) - std::max(first, left)));
  }
}

std::vector<std::vector<float>> activity_profiles(const Trace& trace, const TimeIndex& index,
                                                  std::span<const std::uint8_t> groups,
                                                  int bucket_count) {
  if (groups.empty() || trace.end == trace.start) return {};
  std::vector profiles(std::ranges::max(groups) + 1, std::vector<float>(bucket_count));
  const double bucket_time = static_cast<double>(trace.end - trace.start) / bucket_count;

  constexpr std::uint32_t kDeepestRow = 12;
  std::vector<Cluster> clusters;
  for (const Lane& lane : trace.lanes) {
    if (!is_nested(lane.role)) continue;
    for (std::uint32_t depth = 0; depth < std::min(lane.row_count, kDeepestRow); ++depth) {
      index.query(lane.first_row + depth, trace.start, trace.end, Time(bucket_time / 4), clusters);
      for (const Cluster& cluster : clusters) {
        add_work(cluster, depth == 0, trace.start, bucket_time,
                 profiles[groups[trace.kinds[cluster.kind].category]]);
      }
    }
  }
  return profiles;
}

}  // namespace borescope::trace
