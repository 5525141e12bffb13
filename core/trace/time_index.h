#pragma once

#include <algorithm>
#include <vector>

#include "core/trace/trace.h"

namespace borescope::trace {

// One event, or a run of neighbours in a row that is too short to tell apart.
struct Cluster {
  Time start = 0;
  Time end = 0;
  EventId longest = kNone;  // kNone if the run has no events.
  KindId kind = 0;          // That of `longest`.
  float working = 0;        // The sum of the durations of those that are not Kind::waiting.
  float waiting = 0;        // And of those that are.
};

// Answers "what is in this row between these times" at a cost that depends on the resolution asked
// for, not on the number of events. Building it takes one pass and 4.6 bytes for each event.
class TimeIndex {
 public:
  // Indexes the events for which `included` is true, or all if it is empty.
  explicit TimeIndex(const Trace& trace, std::vector<bool> included = {});

  bool includes(EventId event) const { return included_.empty() || included_[event]; }

  // Replaces `clusters` with what touches [from, to], in time order. A cluster of several events
  // is never longer than `resolution`.
  void query(RowId row, Time from, Time to, Time resolution, std::vector<Cluster>& clusters) const;

  // The event of `row` nearest to `time` and within `tolerance` of it, or kNone.
  EventId event_near(RowId row, Time time, Time tolerance) const;

 private:
  static constexpr int kFanoutBits = 3;

  Cluster cluster_of(EventId event) const {
    const auto duration = static_cast<float>(trace_.durations[event]);
    const bool waits = trace_.kind_of(event).waiting;
    return {trace_.starts[event],   trace_.end_of(event), event,
            trace_.kind_ids[event], waits ? 0 : duration, waits ? duration : 0};
  }

  const Trace& trace_;
  std::vector<bool> included_;
  // Level n summarises aligned blocks of 8^(n+1) events. Those that span rows are never used.
  std::vector<std::vector<Cluster>> levels_;
};

}  // namespace borescope::trace
