#include "core/browser/timeline.h"

#include <algorithm>
#include <set>

namespace borescope::browser {
namespace {

using inspector::Json;
using inspector::ThreadId;
using namespace std::chrono_literals;

constexpr std::string_view kMarkPrefix = "borescope ";
// Above any pid of Linux.
constexpr std::uint32_t kMadeUpPid = 5'000'000;
// What a task was for. DevTools would expect the arguments that go with Chromium's own names.
const std::map<std::string_view, const char*> kPageWork = {
    {"EventDispatch", "event"},  {"FireAnimationFrame", "animation frame"},
    {"Layout", "layout"},        {"Paint", "paint"},
    {"ParseHTML", "parse HTML"}, {"TimerFire", "timer"}};

std::uint64_t nanoseconds(const Json& event, const char* key) {
  return static_cast<std::uint64_t>(std::max(event.value(key, 0.0), 0.0) * 1000);
}

}  // namespace

Timeline::Timeline(inspector::Session& browser, std::uint64_t buffer_bytes) : browser_(browser) {
  const Json categories = {"devtools.timeline", "disabled-by-default-devtools.timeline",
                           "v8.execute", "v8.wasm", "disabled-by-default-v8.wasm.detailed"};
  browser.call("Tracing.start", {{"traceConfig",
                                  {{"recordMode", "recordContinuously"},
                                   {"traceBufferSizeInKb", buffer_bytes >> 10},
                                   {"includedCategories", categories},
                                   {"excludedCategories", {"*"}}}}});
}

std::string Timeline::mark(std::size_t number) {
  return std::string(kMarkPrefix) + std::to_string(number);
}

void Timeline::take(const Json& event) {
  const std::string name = event.value("name", "");
  const std::string phase = event.value("ph", "");
  const ThreadId thread{event.value("pid", 0U), event.value("tid", 0U)};
  const std::uint64_t start = nanoseconds(event, "ts");
  const auto text = [&](const char* path) { return event.value(Json::json_pointer(path), ""); };
  const auto number = [&](const char* path) {
    return event.value(Json::json_pointer(path), std::uint64_t{0});
  };
  if (name == "thread_name") thread_names_[thread] = text("/args/name");
  if (name == "TimeStamp" && text("/args/data/message").starts_with(kMarkPrefix)) {
    marks_[text("/args/data/message")][start] = thread;
  }
  if (phase != "X" && phase != "B") return;
  const trace::SpoolRecord record{.start = start,
                                  .end = start + nanoseconds(event, "dur"),
                                  .pid = thread.pid,
                                  .tid = thread.tid,
                                  .open = phase == "B"};
  if (name == "RunTask") {
    events_.push_back({"task.run", record});
  } else if (name == "RunMicrotasks") {
    events_.push_back({"microtask.drain", record, "", number("/args/microtask_count")});
  } else if (name == "EvaluateScript") {
    events_.push_back({"script.run", record, text("/args/data/url")});
  } else if (name == "MinorGC" || name == "MajorGC") {
    const std::uint64_t after = number("/args/usedHeapSizeAfter");
    events_.push_back({"gc.pause", record, name == "MinorGC" ? "scavenge" : "mark-compact", after,
                       std::max(number("/args/usedHeapSizeBefore"), after) - after});
  } else if (name.starts_with("wasm.")) {
    events_.push_back({"wasm.phase", record, name});
  } else if (kPageWork.contains(name)) {
    events_.push_back({"host.span", record, kPageWork.at(name)});
  }
}

void Timeline::add(const Event& event, trace::Spool& spool) {
  const auto [known, is_new] = strings_.try_emplace(event.text);
  if (is_new) known->second = spool.add_string(event.text);
  const std::uint64_t text = known->second;
  std::vector<std::uint64_t> fields = {text};
  if (event.set == "microtask.drain") fields = {0, event.first};
  if (event.set == "script.run") fields = {0, text};
  if (event.set == "gc.pause") fields = {0, text, event.first, event.second};
  event.record.open ? spool.add(event.set, event.record, fields)
                    : spool.add_finished(event.set, event.record, fields);
}

bool Timeline::finish(trace::Spool& spool) {
  browser_.listeners["Tracing.dataCollected"] = [this](const Json& batch) {
    for (const Json& event : batch.at("value")) {
      try {
        take(event);
      } catch (const Json::type_error&) {
        // Its arguments are Chromium's to change.
      }
    }
  };
  browser_.listeners["Tracing.tracingComplete"] = [this](const Json& ending) {
    is_whole_ = !ending.value("dataLossOccurred", false);
  };
  browser_.post("Tracing.end");
  browser_.wait_until([&] { return is_whole_.has_value(); }, 60s);

  std::set<ThreadId> marked;
  std::set<std::uint32_t> processes;
  for (const auto& [mark, threads] : marks_) {
    for (const auto& [time, thread] : threads) marked.insert(thread);
  }
  for (const ThreadId thread : marked) processes.insert(thread.pid);
  std::set<ThreadId> shown = marked;
  for (const Event& event : events_) {
    const ThreadId thread{event.record.pid, event.record.tid};
    if (!marked.contains(thread) && !(event.set == "wasm.phase" && processes.contains(thread.pid)))
      continue;
    shown.insert(thread);
    add(event, spool);
  }
  for (const ThreadId thread : shown) {
    spool.add("threads", {.pid = thread.pid, .tid = thread.tid},
              {spool.add_string(thread_names_[thread])});
  }
  return is_whole_.value_or(false);
}

ThreadId Timeline::thread_of(std::size_t number, std::uint64_t time) const {
  const auto threads = marks_.find(mark(number));
  if (threads == marks_.end()) return {kMadeUpPid, static_cast<std::uint32_t>(kMadeUpPid + number)};
  const auto later = threads->second.upper_bound(time);
  return (later == threads->second.begin() ? later : std::prev(later))->second;
}

}  // namespace borescope::browser
