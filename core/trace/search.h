#pragma once

#include <string_view>
#include <vector>

#include "core/trace/time_index.h"

namespace borescope::trace {

// For each event, whether it is indexed and has `text` in its name, its category or the value of
// an argument. The case of ASCII letters does not count. Costs one pass over the file.
std::vector<bool> search(const Trace& trace, const TimeIndex& index, std::string_view text,
                         const Progress& progress);

// An event and what to sort it by.
struct KeyedEvent {
  std::int64_t key = 0;
  EventId event = 0;
};

// A stable sort that gives up soon after it is cancelled.
void sort_by_key(std::vector<KeyedEvent>& events, const Progress& progress);

}  // namespace borescope::trace
