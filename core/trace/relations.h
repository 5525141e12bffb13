#pragma once

#include <string_view>
#include <vector>

#include "core/trace/trace.h"

namespace borescope::trace {

struct Relation {
  EventId event = kNone;
  std::string_view how;  // Such as "posted by". It reads on from the event asked about.
};

struct Relations {
  static constexpr std::size_t kMostListed = 100;

  std::vector<Relation> causes;
  std::vector<Relation> effects;
};

// What led to an event and what it led to, by flows and by the ids of tasks, jobs and promises.
// The most direct come first. Costs a pass over the flows and the mentions.
Relations relations_of(const Trace& trace, EventId event);

// The span of a task, a compile job or a promise, or kNone.
EventId find_span(const Trace& trace, std::string_view pid, Mention::Subject subject,
                  std::uint64_t id);

}  // namespace borescope::trace
