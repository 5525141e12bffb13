#include "gui/model/names.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/text.h"
#include "core/trace/summary.h"

namespace borescope::gui {

using trace::LaneRole;
using trace::Time;

namespace {

// One line of source often makes several promises, which only this tells apart.
QString promise_word(std::string_view variety) {
  if (variety == "made") return "new Promise";
  if (variety == "async") return "async call";
  return variety.empty() || variety == "native" ? "promise" : one_line(variety);
}

}  // namespace

QString one_line(std::string_view text) {
  constexpr std::size_t kMostBytes = 1000;
  if (text.size() <= kMostBytes) return QString::fromStdString(printable(text));
  std::size_t cut = kMostBytes;
  while (cut > kMostBytes - 3 && (text[cut] & 0xc0) == 0x80) --cut;
  return QString::fromStdString(printable(text.substr(0, cut))) + "…";
}

QString duration_text(Time duration) {
  return QString::fromStdString(trace::format_duration(duration));
}

QString count_text(std::uint64_t count) {
  return QString::fromStdString(trace::format_count(count));
}

QString counted_text(std::uint64_t count, std::string_view one, std::string_view many) {
  return QString::fromStdString(trace::counted(count, one, many));
}

QString time_text(const trace::Trace& trace, Time time, Time step) {
  const Time size = std::abs(time - trace.origin);
  const Time length = trace.end - trace.origin;
  const auto [unit, digits, suffix] = length >= 10'000'000'000 ? std::tuple(1'000'000'000, 9, "s")
                                      : length >= 1'000'000    ? std::tuple(1'000'000, 6, "ms")
                                                               : std::tuple(1'000, 3, "µs");
  std::string decimals = fmt::format(".{:0{}}", size % unit, digits);
  for (; step % 10 == 0 && decimals.size() > 1; step /= 10) decimals.pop_back();
  return QString::fromStdString(fmt::format("{}{}{} {}", time < trace.origin ? "−" : "",
                                            trace::format_count(size / unit),
                                            decimals == "." ? "" : decimals, suffix));
}

QString fate_text(const trace::Kind& kind) {
  if (!kind.unfinished) return {};
  if (holds_tasks(kind.role)) return "never ran";
  if (holds_promises(kind.role)) return "never settled";
  return kind.role == LaneRole::kCompileJobs ? "never finished" : "never ended";
}

QString full_name(const trace::Trace& trace, const trace::Kind& kind) {
  QString name = kind.name == 0 ? "(no name)" : one_line(trace.strings[kind.name]);
  if (holds_promises(kind.role)) name = promise_word(trace.strings[kind.variety]);
  return kind.label == 0 ? name : name + " · " + one_line(trace.strings[kind.label]);
}

QString bar_text(const trace::Trace& trace, const trace::Kind& kind) {
  QString text = one_line(trace.title_of(kind));
  if (kind.role == LaneRole::kLoop) text = kind.waiting ? "waiting" : "working";
  if (kind.role == LaneRole::kMicrotasks) text = "drain";
  if (kind.role == LaneRole::kWasmCalls && kind.label == 0) text.remove("wasm.");
  // Beside Borescope's own lanes a label says it all, but elsewhere it is only a detail.
  const std::string_view name = trace.strings[kind.name];
  if (name == "script.run") {
    text = text.section('/', -1);
  } else if (holds_promises(kind.role) || (kind.role == LaneRole::kStack && name != "task.run")) {
    text = full_name(trace, kind);
  }
  return kind.unfinished ? text + " — " + fate_text(kind) : text;
}

QString short_category_name(const trace::Trace& trace, trace::CategoryId category) {
  return one_line(trace.categories[category].name).replace("disabled-by-default-", "…");
}

QString process_name(const trace::Trace& trace, std::uint32_t process) {
  const trace::Process& named = trace.processes[process];
  return named.name.empty() ? "Process " + one_line(named.pid) : one_line(named.name);
}

QString thread_name(const trace::Trace& trace, std::uint32_t thread) {
  const trace::Thread& named = trace.threads[thread];
  return named.name.empty() ? "Thread " + one_line(named.tid) : one_line(named.name);
}

QString lane_name(const trace::Trace& trace, const trace::Lane& lane) {
  static constexpr const char* kNames[] = {
      "Loop",          "Tasks and scripts", "Microtask drains",  "Wasm calls",    "GC",
      "Console",       "Compile jobs",      "Never ran",         "Never settled", "Queued tasks",
      "Delayed tasks", "Promises",          "Runtime's promises"};
  static_assert(std::size(kNames) == static_cast<std::size_t>(LaneRole::kAsync));
  if (lane.role == LaneRole::kAsync) return short_category_name(trace, lane.category);
  return kNames[static_cast<std::size_t>(lane.role)];
}

QString owner_name(const trace::Trace& trace, const trace::Lane& lane) {
  return lane.thread == trace::kNone ? process_name(trace, lane.process)
                                     : thread_name(trace, lane.thread);
}

QString short_path(std::string_view path, const std::string& folder) {
  if (!folder.empty() && path.starts_with(folder + '/')) path.remove_prefix(folder.size() + 1);
  return one_line(path);
}

QString counter_name(const trace::Counter& counter) {
  if (counter.name == "heap" && counter.series == "bytes") return "Heap size";
  if (counter.name == "task.queue") return "Queue depth";
  if (counter.name == "promise.pending") return "Pending promises";
  if (counter.series == "value" || counter.series == counter.name) return one_line(counter.name);
  return one_line(counter.name + " · " + counter.series);
}

QString counter_value_text(const trace::Counter& counter, double value) {
  if (counter.series.ends_with("bytes") || counter.name.ends_with("bytes")) {
    return QString::fromStdString(trace::format_bytes(value));
  }
  if (value >= 0 && value < 1e15 && value == std::floor(value)) {
    return count_text(static_cast<std::uint64_t>(value));
  }
  return QString::number(value, 'g', 4);
}

}  // namespace borescope::gui
