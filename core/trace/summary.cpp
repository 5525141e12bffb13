#include "core/trace/summary.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/trace/statistics.h"

namespace borescope::trace {
namespace {

using Json = nlohmann::ordered_json;

struct Activity {
  const char* event;
  const char* key;
  const char* heading;
};

constexpr Activity kActivities[] = {
    {"loop.turn", "loop_turns", "Loop turns"},
    {"loop.wait", "loop_waits", "Loop waits"},
    {"loop.pump", "pumps", "Pumps"},
    {"task.run", "tasks", "Tasks"},
    {"microtask.drain", "drains", "Microtask drains"},
    {"wasm.job", "wasm_jobs", "Wasm compile jobs"},
    {"wasm.call", "wasm_calls", "Wasm calls"},
    {"wasm.calls", "wasm_call_runs", "Runs of Wasm calls"},
    {"gc.pause", "gc", "GC pauses"},
};

double share_of_run(const Trace& trace, const Totals& totals) {
  const auto duration = static_cast<double>(trace.end - trace.start);
  return duration > 0 ? static_cast<double>(totals.total) / duration : 0;
}

double milliseconds(Time time) {
  return static_cast<double>(time) / 1e6;
}

// Names that differ only in how they were escaped are one category.
std::map<std::string, std::uint64_t> category_counts(const Trace& trace) {
  std::map<std::string, std::uint64_t> counts;
  for (const Category& category : trace.categories) counts[category.name] += category.entries;
  return counts;
}

void append_section(std::string& text, std::string_view heading, const std::string& lines) {
  if (!lines.empty()) text += fmt::format("\n{}\n{}", heading, lines);
}

// By the collector's own word for a kind of pause, such as "scavenge".
std::map<std::string_view, Totals> pauses_by_kind(const Trace& trace) {
  constexpr std::size_t kMostKinds = 16;  // Each costs a pass over the events.
  std::map<std::string_view, Totals> pauses;
  for (const Kind& each : trace.kinds) {
    const std::string_view label = trace.strings[each.label];
    if (each.role != LaneRole::kGc || label.empty() || pauses.contains(label)) continue;
    pauses[label] = totals_of(trace, [&](const Kind& kind) {
      return kind.role == LaneRole::kGc && trace.strings[kind.label] == label;
    });
    if (pauses.size() == kMostKinds) break;
  }
  return pauses;
}

std::string activity_line(const Trace& trace, std::string_view heading, const Totals& totals) {
  if (totals.count == 0) return {};
  return fmt::format(
      "  {:<22}{:>10}{:>10}{:>10}{:>8.1f}%{}\n", heading, format_count(totals.count),
      format_duration(totals.total), format_duration(totals.worst),
      100 * share_of_run(trace, totals),
      totals.unfinished > 0 ? "  " + format_count(totals.unfinished) + " unfinished" : "");
}

Json activity_json(const Trace& trace, const Totals& totals) {
  return {{"count", totals.count},
          {"unfinished", totals.unfinished},
          {"total_ms", milliseconds(totals.total)},
          {"worst_ms", milliseconds(totals.worst)},
          {"share", share_of_run(trace, totals)}};
}

std::string activity_lines(const Trace& trace) {
  std::string lines;
  for (const Activity& activity : kActivities) {
    lines += activity_line(trace, activity.heading, totals_of(trace, activity.event));
  }
  for (const auto& [kind, totals] : pauses_by_kind(trace)) {
    lines += activity_line(trace, "  " + printable(kind), totals);
  }
  return lines;
}

std::string unfinished_lines(const Trace& trace) {
  const auto aside = [&](LaneRole role, std::string_view what) {
    const auto count =
        totals_of(trace, [&](const Kind& kind) { return kind.role == role; }).unfinished;
    return count == 0 ? "\n" : fmt::format(" ({} {})\n", format_count(count), what);
  };
  std::string lines;
  if (const auto tasks = totals_of(trace, "task.queued").unfinished) {
    lines +=
        "  " + counted(tasks, "task") + " never ran" + aside(LaneRole::kDelayedTasks, "delayed");
  }
  if (const auto promises = totals_of(trace, "promise").unfinished) {
    lines += "  " + counted(promises, "promise") + " never settled" +
             aside(LaneRole::kRuntimePromises, "of the runtime's own");
  }
  return lines;
}

std::string category_lines(const Trace& trace) {
  std::vector<Category> categories;
  for (const auto& [name, entries] : category_counts(trace)) categories.push_back({name, entries});
  std::ranges::stable_sort(categories, std::greater(), &Category::entries);
  std::string lines;
  for (const Category& category : categories) {
    lines +=
        fmt::format("  {:>10}  {}\n", format_count(category.entries), printable(category.name));
  }
  return lines;
}

std::string problem_lines(const Trace& trace) {
  std::string lines = trace.damage.empty() ? "" : "  " + trace.damage + "\n";
  for (std::size_t problem = 0; problem < kProblemTable.size(); ++problem) {
    if (const std::uint64_t count = trace.problems.counts[problem]) {
      lines += fmt::format("  {:>10}  {}: {}\n", format_count(count), kProblemTable[problem].name,
                           kProblemTable[problem].description);
    }
  }
  return lines;
}

std::string limit_lines(const Trace& trace) {
  std::string lines;
  if (trace.dropped_events > 0) {
    lines += "  The size cap dropped the oldest " + counted(trace.dropped_events, "event") + ".\n";
  }
  for (const std::string& limit : trace.limits) lines += "  " + printable(limit) + "\n";
  return lines;
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return fmt::format("{} {}{}", format_count(count), many.empty() ? one : many,
                     many.empty() ? "s" : "");
}

std::string summary_text(const Trace& trace) {
  std::string text =
      fmt::format("{} over {}, from {} in {}\n", counted(trace.entry_count, "event"),
                  format_duration(trace.end - trace.start), counted(trace.threads.size(), "thread"),
                  counted(trace.processes.size(), "process", "processes"));
  append_section(
      text,
      fmt::format("{:<24}{:>10}{:>10}{:>10}{:>9}", "Activity", "count", "total", "worst", "of run"),
      activity_lines(trace));
  append_section(text, "At the end", unfinished_lines(trace));
  append_section(text, "Categories", category_lines(trace));
  append_section(text, "Problems", problem_lines(trace));
  append_section(text, "Limits", limit_lines(trace));
  return text;
}

std::string summary_json(const Trace& trace) {
  Json problems = Json::object();
  for (std::size_t problem = 0; problem < kProblemTable.size(); ++problem) {
    const std::uint64_t count = trace.problems.counts[problem];
    if (count > 0) problems[kProblemTable[problem].name] = count;
  }
  Json summary = {{"events", trace.entry_count},
                  {"categories", category_counts(trace)},
                  {"problems", problems},
                  {"duration_ms", milliseconds(trace.end - trace.start)},
                  {"processes", trace.processes.size()},
                  {"threads", trace.threads.size()}};
  for (const Activity& activity : kActivities) {
    summary[activity.key] = activity_json(trace, totals_of(trace, activity.event));
  }
  summary["gc_by_kind"] = Json::object();
  for (const auto& [kind, totals] : pauses_by_kind(trace))
    summary["gc_by_kind"][kind] = activity_json(trace, totals);
  summary["tasks_never_ran"] = totals_of(trace, "task.queued").unfinished;
  summary["promises_never_settled"] = totals_of(trace, "promise").unfinished;
  summary["dropped_events"] = trace.dropped_events;
  summary["limits"] = trace.limits;
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace borescope::trace
