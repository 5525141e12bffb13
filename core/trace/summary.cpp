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

std::string activity_lines(const Trace& trace) {
  std::string lines;
  for (const Activity& activity : kActivities) {
    const Totals totals = totals_of(trace, activity.event);
    if (totals.count == 0) continue;
    lines += fmt::format("  {:<18}{:>10}{:>10}{:>10}{:>8.1f}%", activity.heading,
                         format_count(totals.count), format_duration(totals.total),
                         format_duration(totals.worst), 100 * share_of_run(trace, totals));
    if (totals.unfinished > 0) lines += "  " + format_count(totals.unfinished) + " unfinished";
    lines += '\n';
  }
  return lines;
}

std::string unfinished_lines(const Trace& trace) {
  std::string lines;
  if (const auto tasks = totals_of(trace, "task.queued").unfinished) {
    lines += "  " + counted(tasks, "task") + " never ran\n";
  }
  if (const auto promises = totals_of(trace, "promise").unfinished) {
    lines += "  " + counted(promises, "promise") + " never settled\n";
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
      fmt::format("{:<20}{:>10}{:>10}{:>10}{:>9}", "Activity", "count", "total", "worst", "of run"),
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
    const Totals totals = totals_of(trace, activity.event);
    summary[activity.key] = {{"count", totals.count},
                             {"unfinished", totals.unfinished},
                             {"total_ms", milliseconds(totals.total)},
                             {"worst_ms", milliseconds(totals.worst)},
                             {"share", share_of_run(trace, totals)}};
  }
  summary["tasks_never_ran"] = totals_of(trace, "task.queued").unfinished;
  summary["promises_never_settled"] = totals_of(trace, "promise").unfinished;
  summary["dropped_events"] = trace.dropped_events;
  summary["limits"] = trace.limits;
  return summary.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace borescope::trace
