#include "core/diagnose/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnose/looks.h"

namespace borescope::diagnose {
namespace {

std::string why_no_holders(const Isolate& isolate) {
  if (isolate.snapshot == record::Snapshot::kDisabled)
    return "no heap snapshot was taken, as asked.";
  if (isolate.snapshot == record::Snapshot::kTooLarge) {
    return fmt::format(
        "it is not near the waiter, and the heap of {} MB is above --snapshot-limit.",
        isolate.heap_bytes >> 20);
  }
  if (isolate.snapshot == record::Snapshot::kNoMemory) {
    return "a heap snapshot might not have fitted in the memory that the process may use.";
  }
  if (isolate.snapshot == record::Snapshot::kNoTime) {
    return "a heap snapshot would have kept a signal waiting. `--timeout` and `dump` wait for one.";
  }
  return "the heap was not searched for this promise.";
}

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

}  // namespace

bool lacks_promises(const State& state) {
  return std::ranges::any_of(state.isolates,
                             [](const auto& entry) { return !entry.second.tracks_promises; });
}

std::vector<std::string> limits_of(const State& state, const std::vector<Finding>& findings) {
  std::vector<std::string> limits = state.limits;
  const auto add = [&](std::string limit) {
    if (!std::ranges::contains(limits, limit)) limits.push_back(std::move(limit));
  };
  if (state.isolates.empty() && limits.empty()) {
    add("No V8 isolate was traced, so there are no promises to explain.");
  }
  if (lacks_promises(state))
    add("Promises were not followed: run without `--promises off`, or use `dump`.");
  if (state.dropped_events != 0) {
    add(fmt::format("The oldest {} timeline events were dropped. Pending promises are all kept.",
                    state.dropped_events));
  }
  for (const Finding& finding : findings) {
    if (finding.held_by_known || finding.origin_promise == 0 ||
        (finding.cause != Cause::kResolverNeverCalled && finding.cause != Cause::kExternalWait)) {
      continue;
    }
    const Promise& leaf =
        *std::ranges::lower_bound(state.promises, finding.origin_promise, {}, &Promise::id);
    if (leaf.kind != Promise::Kind::kNative) {
      add("`held_by` is unknown: " + why_no_holders(*leaf.isolate));
    }
  }
  limits.append_range(limits_of_looks(state, findings));
  return limits;
}

void explain_silence(const State& state, Diagnosis& diagnosis) {
  const bool is_running = state.occasion == Occasion::kStop || state.occasion == Occasion::kDump;
  if (!is_running && !state.failed) return;
  std::set<std::uint32_t> processes;
  for (const auto& [_, isolate] : state.isolates) processes.insert(isolate.pid);
  diagnosis.looked_at =
      fmt::format("{} in {}. No top-level await, call from start-up, test or request is blocked.",
                  counted(state.promises.size(), "pending promise", "pending promises"),
                  counted(processes.size(), "process", "processes"));
  if (!diagnosis.keeps_alive.empty()) {
    diagnosis.try_next =
        "If it should have exited, release what keeps it alive. If it still had "
        "work to do, `borescope why --all` lists every wait.";
  } else if (is_running) {
    diagnosis.try_next =
        "`borescope why --all` lists every wait, and `borescope view` shows what "
        "the program was doing.";
  } else {
    diagnosis.try_next =
        "If the failure was a hang, `borescope why --all` lists every wait. A "
        "wait for a plain callback is no promise, and is not seen.";
  }
}

std::string what_to_try_next(const Isolate& isolate, const Finding& finding) {
  const std::string known = "The facts point at no line. ";
  if (finding.cause == Cause::kExternalWait) {
    return known + "If the wait is too long, look at the other side, and give the wait a timeout.";
  }
  if (isolate.look)
    return known + "Under `borescope run`, the past would show who was to settle it.";
  if (isolate.is_node && isolate.counting == record::Counting::kInUse) {
    return known + "Run it without coverage or an inspector, with `borescope run --explain`.";
  }
  if (isolate.is_node && isolate.counting != record::Counting::kOn) {
    return known + "`borescope run --explain` counts which code runs, and follows that back.";
  }
  return known + "`why --all` lists every other wait, in case one of them was to settle this.";
}

}  // namespace borescope::diagnose
