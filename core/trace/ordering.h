#pragma once

// Sorting and searching that exploit how close to time order traces are written.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/trace/units.h"

namespace borescope::trace {

// A stable sort that is linear when items are on average a few places from home, as they are when
// a parent is written after its children.
template <typename Less>
void sort_nearly_sorted(std::span<std::uint32_t> items, Less less) {
  std::size_t moves = 0;
  for (std::size_t next = 1; next < items.size(); ++next) {
    const std::uint32_t item = items[next];
    std::size_t place = next;
    for (; place > 0 && less(item, items[place - 1]); --place) items[place] = items[place - 1];
    items[place] = item;
    moves += next - place;
    if (moves > 16 * next + 256) return std::stable_sort(items.begin(), items.end(), less);
  }
}

// The numbers below `count`, grouped by `bucket_of` and otherwise in order.
class Buckets {
 public:
  template <typename BucketOf>
  Buckets(std::size_t count, std::size_t bucket_count, BucketOf bucket_of)
      : items_(count), starts_(bucket_count + 2) {
    for (std::uint32_t item = 0; item < count; ++item) ++starts_[bucket_of(item) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t item = 0; item < count; ++item) {
      items_[starts_[bucket_of(item) + 1]++] = item;
    }
  }

  std::span<std::uint32_t> operator[](std::size_t bucket) {
    return std::span(items_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
  }

 private:
  std::vector<std::uint32_t> items_;
  std::vector<std::uint32_t> starts_;
};

// The number of `times` at or before `time`, in time logarithmic in its distance from `hint`.
inline std::size_t upper_bound_near(std::span<const Time> times, Time time, std::size_t hint) {
  std::size_t low = std::min(hint, times.size());
  std::size_t high = low;
  for (std::size_t step = 1; low > 0 && times[low - 1] > time; step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  for (std::size_t step = 1; high < times.size() && times[high] <= time; step *= 2) {
    low = high + 1;
    high = std::min(high + step, times.size());
  }
  return std::upper_bound(times.begin() + low, times.begin() + high, time) - times.begin();
}

}  // namespace borescope::trace
