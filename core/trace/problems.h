#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace borescope::trace {

// What the reader repaired or did not understand. The order is that of kProblemTable.
enum class Problem : std::uint8_t {
  kTruncated,
  kInvalidJson,
  kMalformedEvent,
  kUnknownPhase,
  kBadTimestamp,
  kBadDuration,
  kUnmatchedBegin,
  kUnmatchedEnd,
  kOverlappingSlice,
  kUnmatchedFlow,
  kUnboundFlow,
  kBadCounterValue,
};

struct ProblemInfo {
  std::string_view name;  // A key of `problems` in `borescope info --json`.
  std::string_view description;
};

inline constexpr std::array kProblemTable = std::to_array<ProblemInfo>({
    {"truncated", "the file stops early; everything before that point was read"},
    {"invalid_json", "the JSON goes wrong; everything before that point was read"},
    {"malformed_event", "entries that are not well-formed objects, left out"},
    {"unknown_phase", "events whose phase is missing or has no place on a timeline, left out"},
    {"bad_timestamp", "events without a usable ts, left out"},
    {"bad_duration", "X events without a usable dur, shown as unfinished"},
    {"unmatched_begin", "begins that never end, shown as unfinished"},
    {"unmatched_end", "ends without a begin, left out"},
    {"overlapping_slice", "slices that overlap without nesting, moved to another row"},
    {"unmatched_flow", "flow events without their other end, left out"},
    {"unbound_flow", "flow events with no slice to attach to, left out"},
    {"bad_counter_value", "counter values that are not numbers, left out"},
});

struct Problems {
  std::array<std::uint64_t, kProblemTable.size()> counts = {};

  std::uint64_t total() const { return std::reduce(counts.begin(), counts.end()); }
  std::uint64_t& operator[](Problem problem) { return counts[static_cast<std::size_t>(problem)]; }
  std::uint64_t operator[](Problem problem) const {
    return counts[static_cast<std::size_t>(problem)];
  }
};

}  // namespace borescope::trace
