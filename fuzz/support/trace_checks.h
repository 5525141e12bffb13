#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/diagnose/report.h"
#include "core/trace/activity.h"
#include "core/trace/metadata.h"
#include "core/trace/relations.h"
#include "core/trace/search.h"
#include "core/trace/statistics.h"
#include "core/trace/summary.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {

inline void check_rows(const trace::Trace& trace, const trace::TimeIndex& index) {
  std::vector<trace::Cluster> clusters;
  for (trace::RowId row = 0; row + 1 < trace.row_starts.size(); ++row) {
    const trace::EventId first = trace.row_starts[row];
    const trace::EventId end = trace.row_starts[row + 1];
    for (trace::EventId event = first; event < end; ++event) {
      if (trace.durations[event] < 0 ||
          (event > first && trace.starts[event] < trace.end_of(event - 1))) {
        fail({"the events of a row overlap", fmt::format("row {}, event {}", row, event)});
      }
    }
    index.query(row, trace.start, trace.end, (trace.end - trace.start) / 8, clusters);
    if (clusters.empty() != (first == end)) fail({"the time index loses a row"});
    index.event_near(row, trace.start, 1);
  }
}

inline void check_diagnosis(std::string_view metadata) {
  const auto diagnosis = diagnose::diagnose(metadata, {.all = true});
  if (!diagnosis) return;
  if (!diagnosis->findings.empty()) tally("diagnosed, with findings");
  check_terminal_text(diagnose::report_text(*diagnosis, /*colour=*/false), "the diagnosis");
  if (!nlohmann::json::accept(diagnose::report_json(*diagnosis))) {
    fail({"the diagnosis is not JSON"});
  }
}

// Asks of a trace what the commands and the viewer do.
inline void check_trace(const trace::Trace& trace) {
  constexpr trace::EventId kMostEvents = 16;
  check_terminal_text(trace::summary_text(trace), "the summary");
  if (!nlohmann::json::accept(trace::summary_json(trace))) fail({"the summary is not JSON"});

  const trace::TimeIndex index(trace);
  check_rows(trace, index);
  trace::totals_by_name(trace, index, trace.start, trace.end);
  trace::activity_profiles(trace, index, std::vector<std::uint8_t>(trace.categories.size()), 8);
  trace::search(trace, index, "a", trace::Progress());
  for (trace::EventId event = 0; event < std::min(trace.size(), kMostEvents); ++event) {
    for (const trace::Argument& argument : trace.arguments(event)) argument.text();
    trace::relations_of(trace, event);
    trace.lane_of(event);
  }
  check_diagnosis(trace.metadata);
}

}  // namespace borescope::fuzz
