#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/trace/time_index.h"

namespace borescope::trace {

struct Totals {
  std::uint64_t count = 0;
  std::uint64_t unfinished = 0;
  Time total = 0;
  Time self = 0;  // What no event nested in these covers. Spans run nothing, so they have none.
  Time worst = 0;
  EventId worst_event = kNone;

  void add(const Totals& other);
};

// The totals of all events of the wanted kinds, without self time. One that is nested in another of
// them, as a call back into Wasm is, adds to the count and not to the time.
Totals totals_of(const Trace& trace, const std::function<bool(const Kind&)>& is_wanted);
Totals totals_of(const Trace& trace, std::string_view name);

struct NamedTotals {
  KindId kind = 0;  // One of the kinds with this name and label.
  Totals totals;
};

// Totals by name and label of the indexed events, counting only their time inside [from, to].
// Costs a pass over the events in that range.
std::vector<NamedTotals> totals_by_name(const Trace& trace, const TimeIndex& index, Time from,
                                        Time to, const Progress* progress = nullptr);

}  // namespace borescope::trace
