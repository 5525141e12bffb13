#pragma once

#include <algorithm>

#include "core/trace/units.h"

namespace borescope::gui {

using trace::Time;

struct TimeRange {
  Time from = 0;
  Time to = 0;

  Time length() const { return to - from; }
  Time middle() const { return from + length() / 2; }
  bool contains(Time time) const { return from <= time && time <= to; }
  bool operator==(const TimeRange&) const = default;
};

// Maps a range of time onto the pixels from `left` to `left + width`.
struct TimeScale {
  TimeRange range;
  double left = 0;
  double width = 1;

  double time_per_pixel() const { return static_cast<double>(range.length()) / width; }

  // Far outside the range it is clamped, so that it always fits an int.
  double x_of(Time time) const {
    constexpr double kFar = 1e6;
    return left +
           std::clamp(static_cast<double>(time - range.from) / time_per_pixel(), -kFar, kFar);
  }

  Time time_at(double x) const {
    return range.from + static_cast<Time>(std::clamp(x - left, 0.0, width) * time_per_pixel());
  }
};

}  // namespace borescope::gui
