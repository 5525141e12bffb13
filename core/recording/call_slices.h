#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::recording {

// So many of a log's calls get a slice each. After them, only one that fails or lasts
// kLongCallNanoseconds does, a time that doubles with every kExactCalls slices.
constexpr std::uint64_t kExactCalls = 10'000;
constexpr std::uint64_t kLongCallNanoseconds = 1'000'000;

// A call from the host into Wasm, a part of one between suspensions, or a run of short ones.
struct CallSlice {
  std::uint64_t start = 0;  // Readings of the trace's clock.
  std::uint64_t end = 0;
  std::uint64_t instance = 0;  // Its id on the timeline. These three are of a run's first call.
  std::uint64_t call = 0;
  std::string label;
  std::uint64_t folded_calls = 0;  // In a run, with those that they led to.
  std::uint64_t busy = 0;          // The nanoseconds of a run that were spent in its calls.
  bool is_unfinished = false;
};

// As far as the log can be read. One without times has none.
std::vector<CallSlice> slice_calls(std::string_view log);

}  // namespace borescope::recording
