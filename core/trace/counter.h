#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/trace/units.h"

namespace borescope::trace {

// One series of a counter. Each value holds until the next sample.
class Counter {
 public:
  std::string name;
  std::string series;
  std::uint32_t category = 0;
  std::uint32_t process = 0;
  std::uint32_t thread = UINT32_MAX;  // Set for counters that describe one isolate.
  std::vector<Time> times;
  std::vector<double> values;

  // Puts the samples in time order and prepares the queries below.
  void finish();

  double lowest() const { return lowest_; }
  double highest() const { return highest(0, values.size()); }
  // The highest of samples [first, last), in logarithmic time.
  double highest(std::size_t first, std::size_t last) const;
  // The number of samples at or before `time`. It is quickest when `hint` is near the answer.
  std::size_t count_until(Time time, std::size_t hint = 0) const;

 private:
  std::vector<std::vector<double>> peaks_;  // Each level holds the maxima of blocks of the last.
  double lowest_ = 0;
};

}  // namespace borescope::trace
