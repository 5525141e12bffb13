#include "core/trace/catalog.h"

#include <optional>

namespace borescope::trace {
namespace {

// `at` is the innermost of the program's frames, if there is any.
bool is_the_runtimes(const Entry& entry) {
  return entry.place.starts_with("node:") || (!entry.variety.empty() && entry.label.empty());
}

// The lane of one of Borescope's own events. A foreign trace may use these categories too, so the
// common words among them count only with their names.
std::optional<LaneRole> own_role(const Entry& entry, const Kind& kind) {
  const std::string_view category = entry.category;
  const std::string_view name = entry.name;
  if (kind.shape == Shape::kSpan) {
    if (name == "wasm.job") return LaneRole::kCompileJobs;
    if (name == "task.queued") {
      if (entry.variety.starts_with("delayed")) return LaneRole::kDelayedTasks;
      return kind.unfinished ? LaneRole::kNeverRan : LaneRole::kQueuedTasks;
    }
    if (name == "promise" && category == "promise") {
      if (is_the_runtimes(entry)) return LaneRole::kRuntimePromises;
      return kind.unfinished ? LaneRole::kPendingPromises : LaneRole::kPromises;
    }
    return std::nullopt;
  }
  if (category == "loop" && name.starts_with("loop.")) return LaneRole::kLoop;
  if (category == "wasm.call" || category == "wasm.step") return LaneRole::kWasmCalls;
  if (category == "wasm.compile" || name.starts_with("task.")) return LaneRole::kStack;
  if (name == "microtask.drain") return LaneRole::kMicrotasks;
  if (name == "gc.pause") return LaneRole::kGc;
  if (name == "console.message" || name == "script.error") return LaneRole::kConsole;
  return std::nullopt;
}

}  // namespace

CategoryId Catalog::category(const Entry& entry) {
  return categories_.find_or_add(hash_text(entry.category), [&] {
    trace_.categories.push_back({entry.category.empty() ? "(none)" : unescaped(entry.category)});
    return trace_.categories.size() - 1;
  });
}

KindId Catalog::kind(const Entry& entry, Kind traits) {
  std::uint64_t seed = std::uint64_t{traits.category} << 16 | int(traits.role) << 8 |
                       int(traits.shape) << 2 | int{traits.unfinished} << 1 | int{traits.waiting};
  const bool has_variety = entry.name == "promise" || entry.name == "task.queued";
  if (has_variety) seed = hash_text(entry.variety, seed << 1 | int{is_the_runtimes(entry)});
  return kinds_.find_or_add(hash_text(entry.label, hash_text(entry.name, seed)), [&] {
    const std::optional<LaneRole> role = own_role(entry, traits);
    if (has_variety) traits.variety = trace_.strings.add(unescaped(entry.variety));
    traits.name = trace_.strings.add(unescaped(entry.name));
    traits.label = trace_.strings.add(unescaped(entry.label));
    traits.role = role.value_or(traits.role);
    traits.waiting = role == LaneRole::kLoop && (traits.waiting || entry.name == "loop.wait");
    own_kinds_.push_back(role.has_value());
    trace_.kinds.push_back(traits);
    return trace_.kinds.size() - 1;
  });
}

std::uint32_t Catalog::process(const Entry& entry) {
  return processes_.find_or_add(hash_text(entry.pid), [&] {
    trace_.processes.push_back({.pid = unescaped(entry.pid)});
    return trace_.processes.size() - 1;
  });
}

std::uint32_t Catalog::thread(const Entry& entry) {
  return threads_.find_or_add(hash_text(entry.tid, hash_text(entry.pid)), [&] {
    trace_.threads.push_back({.process = process(entry), .tid = unescaped(entry.tid)});
    return trace_.threads.size() - 1;
  });
}

std::uint32_t Catalog::lane(std::uint32_t thread, LaneRole role, CategoryId category) {
  const std::uint32_t process = trace_.threads[thread].process;
  const Lane lane = role == LaneRole::kAsync ? Lane{process, kNone, role, category}
                                             : Lane{process, thread, role, kNone};
  const std::uint64_t key = mix(std::uint64_t{lane.process} << 32 | lane.thread,
                                std::uint64_t{lane.category} << 8 | int(role));
  return lanes_.find_or_add(key, [&] {
    trace_.lanes.push_back(lane);
    return trace_.lanes.size() - 1;
  });
}

Counter& Catalog::counter(const Entry& entry, CategoryId category, std::string_view series) {
  const bool per_isolate = (entry.name == "heap" && entry.category == "gc") ||
                           entry.name == "promise.pending" || entry.name == "task.queue";
  const std::uint32_t owner = process(entry);
  const std::uint32_t isolate_thread = per_isolate ? thread(entry) : kNone;
  const std::uint64_t seed = hash_text(entry.id, std::uint64_t{owner} << 32 | isolate_thread);
  const auto index = counters_.find_or_add(hash_text(series, hash_text(entry.name, seed)), [&] {
    Counter& counter = trace_.counters.emplace_back();
    counter.name = unescaped(entry.name);
    if (!entry.id.empty() && !per_isolate) counter.name += " " + unescaped(entry.id);
    counter.series = unescaped(series);
    counter.category = category;
    counter.process = owner;
    counter.thread = isolate_thread;
    return trace_.counters.size() - 1;
  });
  return trace_.counters[index];
}

}  // namespace borescope::trace
