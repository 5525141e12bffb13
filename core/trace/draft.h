#pragma once

// The stages of load(): collect entries, pair begins with ends, lay out rows, bind flows.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/trace/document.h"
#include "core/trace/trace.h"

namespace borescope::trace {

constexpr Time kOpen = -1;  // The duration of an event whose end is not known yet.

// One end of a pair, or one stop of a flow. Marks with the same key belong together.
struct Mark {
  enum class Role : std::uint8_t {
    kBegin,
    kEnd,
    kFlowStart,
    kFlowStep,
    kFlowEnd,
    kFlowEndAtNext,  // Binds to the next slice instead of the enclosing one.
  };

  std::uint64_t key;
  Time time;
  // A begin's event, the offset of an end that has arguments, or the event of a flow. Else kAbsent.
  std::int64_t subject;
  std::uint32_t thread;
  std::uint32_t name_hash : 24;  // Zero for no name.
  Role role : 8;

  static constexpr std::int64_t kAbsent = -1;
};

// A trace whose events are still in the order of the file.
struct Draft {
  Trace trace;
  std::vector<std::uint32_t> lane_ids;  // By event.
  std::vector<Mark> pair_marks;
  std::vector<Mark> flow_marks;
};

Result<Document> collect_entries(Input& input, Draft& draft);

// Calls `visit` with the indices of each key's marks, in time order.
void for_each_key(const std::vector<Mark>& marks,
                  const std::function<void(std::span<const std::uint32_t>)>& visit);

// Gives every event its duration.
void pair_events(Draft& draft);
// Assigns rows and renumbers the events.
void lay_out_rows(Draft& draft);
void bind_flows(Draft& draft);

}  // namespace borescope::trace
