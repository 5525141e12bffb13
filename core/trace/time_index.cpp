#include "core/trace/time_index.h"

#include <bit>
#include <ranges>

namespace borescope::trace {

TimeIndex::TimeIndex(const Trace& trace, std::vector<bool> included)
    : trace_(trace), included_(std::move(included)) {
  const auto add = [&](Cluster& block, const Cluster& part) {
    if (part.longest == kNone) return;
    if (block.longest == kNone) block.start = part.start;
    if (block.longest == kNone || trace.durations[part.longest] > trace.durations[block.longest]) {
      block.longest = part.longest;
      block.kind = part.kind;
    }
    block.end = part.end;
    block.working += part.working;
    block.waiting += part.waiting;
  };
  for (std::size_t count = trace.size() >> kFanoutBits; count > 0; count >>= kFanoutBits) {
    std::vector<Cluster> level(count);
    for (EventId part = 0; part < count << kFanoutBits; ++part) {
      if (!levels_.empty()) {
        add(level[part >> kFanoutBits], levels_.back()[part]);
      } else if (includes(part)) {
        add(level[part >> kFanoutBits], cluster_of(part));
      }
    }
    levels_.push_back(std::move(level));
  }
}

void TimeIndex::query(RowId row, Time from, Time to, Time resolution,
                      std::vector<Cluster>& clusters) const {
  clusters.clear();
  const auto events = std::views::iota(trace_.row_starts[row], trace_.row_starts[row + 1]);
  EventId next = *std::ranges::partition_point(
      events, [&](EventId event) { return trace_.end_of(event) < from; });
  const EventId last = *std::ranges::partition_point(
      events, [&](EventId event) { return trace_.starts[event] <= to; });

  while (next < last) {
    // Take the largest block that starts here, stays in range and is short enough.
    const int most_bits = std::min<int>(std::countr_zero(next), std::bit_width(last - next) - 1);
    int bits = most_bits / kFanoutBits * kFanoutBits;
    for (; bits > 0; bits -= kFanoutBits) {
      const Cluster& block = levels_[bits / kFanoutBits - 1][next >> bits];
      if (block.end - block.start > resolution) continue;
      if (block.longest != kNone) clusters.push_back(block);
      break;
    }
    if (bits == 0 && includes(next)) clusters.push_back(cluster_of(next));
    next += EventId{1} << bits;
  }
}

EventId TimeIndex::event_near(RowId row, Time time, Time tolerance) const {
  std::vector<Cluster> clusters;
  query(row, time - tolerance, time + tolerance, tolerance / 4, clusters);
  const auto nearest = std::ranges::min_element(clusters, {}, [&](const Cluster& cluster) {
    return std::max({cluster.start - time, time - cluster.end, Time{0}});
  });
  return nearest == clusters.end() ? kNone : nearest->longest;
}

}  // namespace borescope::trace
