#include "core/trace/counter.h"

#include <algorithm>
#include <numeric>

#include "core/trace/ordering.h"

namespace borescope::trace {
namespace {

constexpr std::size_t kBlock = 8;

}  // namespace

void Counter::finish() {
  if (!std::ranges::is_sorted(times)) {
    std::vector<std::uint32_t> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    sort_nearly_sorted(order,
                       [&](std::uint32_t a, std::uint32_t b) { return times[a] < times[b]; });
    const std::vector<Time> old_times = times;
    const std::vector<double> old_values = values;
    for (std::size_t sample = 0; sample < order.size(); ++sample) {
      times[sample] = old_times[order[sample]];
      values[sample] = old_values[order[sample]];
    }
  }
  lowest_ = std::ranges::min(values);
  for (std::span<const double> below = values; below.size() >= kBlock; below = peaks_.back()) {
    std::vector<double> level(below.size() / kBlock);
    for (std::size_t block = 0; block < level.size(); ++block) {
      level[block] = std::ranges::max(below.subspan(block * kBlock, kBlock));
    }
    peaks_.push_back(std::move(level));
  }
}

double Counter::highest(std::size_t first, std::size_t last) const {
  double peak = lowest_;
  for (std::size_t level = 0; first < last; ++level, first /= kBlock, last /= kBlock) {
    const std::vector<double>& items = level == 0 ? values : peaks_[level - 1];
    while (first < last && first % kBlock != 0) peak = std::max(peak, items[first++]);
    while (first < last && last % kBlock != 0) peak = std::max(peak, items[--last]);
  }
  return peak;
}

std::size_t Counter::count_until(Time time, std::size_t hint) const {
  return upper_bound_near(times, time, hint);
}

}  // namespace borescope::trace
