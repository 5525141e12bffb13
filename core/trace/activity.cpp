#include "core/trace/activity.h"

#include <algorithm>

namespace borescope::trace {
namespace {

void add_span(std::vector<float>& profile, double from, double to, double weight) {
  for (auto bucket = static_cast<std::size_t>(from);
       bucket < profile.size() && static_cast<double>(bucket) < to; ++bucket) {
    const auto left = static_cast<double>(bucket);
    profile[bucket] += static_cast<float>(weight * (std::min(to, left + 1) - std::max(from, left)));
  }
}

}  // namespace

std::vector<std::vector<float>> activity_profiles(const Trace& trace, const TimeIndex& index,
                                                  std::span<const std::uint8_t> groups,
                                                  int bucket_count) {
  if (groups.empty() || trace.end == trace.start) return {};
  std::vector profiles(std::ranges::max(groups) + 1, std::vector<float>(bucket_count));
  const double bucket_time = static_cast<double>(trace.end - trace.start) / bucket_count;
  const auto position = [&](Time time) {
    return static_cast<double>(time - trace.start) / bucket_time;
  };
  constexpr std::uint32_t kDeepestRow = 12;
  std::vector<Cluster> clusters;
  for (const Lane& lane : trace.lanes) {
    if (!is_nested(lane.role)) continue;
    for (std::uint32_t depth = 0; depth < std::min(lane.row_count, kDeepestRow); ++depth) {
      index.query(lane.first_row + depth, trace.start, trace.end, Time(bucket_time / 4), clusters);
      for (const Cluster& cluster : clusters) {
        const Kind& kind = trace.kinds[cluster.kind];
        // A wait inside a turn takes back what the turn added.
        const double weight = !kind.waiting ? 1 : depth > 0 ? -1 : 0;
        add_span(profiles[groups[kind.category]], position(cluster.start), position(cluster.end),
                 weight);
      }
    }
  }
  return profiles;
}

}  // namespace borescope::trace
