#pragma once

#include <fmt/format.h>

#include <map>
#include <stdexcept>
#include <string>

#include "core/trace/trace.h"
#include "tests/support/support.h"

namespace borescope::trace {

inline Result<Trace> try_load(std::string_view text) {
  const testing::Scratch scratch;
  return load(scratch.write("trace.json", text));
}

inline Trace load_text(std::string_view text) {
  Result<Trace> trace = try_load(text);
  if (!trace) throw std::runtime_error(trace.error().message);
  return std::move(*trace);
}

inline EventId event_titled(const Trace& trace, std::string_view title) {
  for (EventId event = 0; event < trace.size(); ++event) {
    if (trace.title_of(trace.kind_of(event)) == title) return event;
  }
  throw std::runtime_error(fmt::format("no event is called {}", title));
}

// Each event as "name start+duration @row", in nanoseconds, with "…" if it never ended.
inline std::vector<std::string> listing(const Trace& trace) {
  std::vector<std::string> lines;
  for (EventId event = 0; event < trace.size(); ++event) {
    lines.push_back(fmt::format("{} {}+{}{} @{}", trace.name_of(event), trace.starts[event],
                                trace.durations[event], trace.kind_of(event).unfinished ? "…" : "",
                                trace.row_of(event) - trace.lane_of(event).first_row));
  }
  return lines;
}

using ProblemCounts = std::map<std::string_view, std::uint64_t>;

inline ProblemCounts problems_of(const Trace& trace) {
  ProblemCounts counts;
  for (std::size_t problem = 0; problem < kProblemTable.size(); ++problem) {
    if (const auto count = trace.problems.counts[problem])
      counts[kProblemTable[problem].name] = count;
  }
  return counts;
}

}  // namespace borescope::trace
