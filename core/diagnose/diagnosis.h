#pragma once

// Why a promise hung: a pure function of a trace's metadata.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/trace/export/script.h"

namespace borescope::diagnose {

struct Location {
  using Origin = trace::Origin;

  std::string file;
  std::uint32_t line = 0;    // From 1.
  std::uint32_t column = 0;  // From 1, in UTF-16 units.
  std::string function;
  Origin origin = Origin::kUser;

  // Lines of source around the place, from `excerpt_line` on, which is zero if there are none. A
  // very long line is cut, and then starts at `excerpt_column`.
  std::string excerpt;
  std::uint32_t excerpt_line = 0;
  std::uint32_t excerpt_column = 1;
};

// One wait in a chain.
struct Link {
  enum class Verb : std::uint8_t { kAwaits, kWaitsFor, kWaitsForAll, kWaitsForAny, kCalls, kRuns };

  Location at;
  Verb verb = Verb::kAwaits;
  // `args.promise` of the "promise" span that stands for this wait on the timeline, or zero.
  std::uint64_t promise = 0;
  double since_us = 0;
  std::uint64_t repeats = 1;  // How often it comes in a row, as in a recursion.
};

constexpr std::string_view name_of(Link::Verb verb) {
  constexpr std::string_view kNames[] = {"awaits",           "waits for", "waits for all of",
                                         "waits for any of", "calls",     "runs"};
  return kNames[static_cast<int>(verb)];
}

struct Clue {
  std::string what;
  std::optional<Location> at;
  double time_us = 0;
};

// What was meant to finish.
struct Root {
  // clang-format off
  enum class Kind : std::uint8_t {
    kNone, kModule, kCall, kScript, kReaction, kTest, kRequest, kBackground
  };
  // clang-format on

  Kind kind = Kind::kNone;
  std::string name;  // Such as a test's name or "GET /orders".
  double age_seconds = 0;
  bool is_begun = false;  // A request that has part of its answer. Its age is that of the silence.
};

constexpr std::string_view name_of(Root::Kind kind) {
  constexpr std::string_view kNames[] = {"",         "module", "call",    "script",
                                         "reaction", "test",   "request", "background"};
  return kNames[static_cast<int>(kind)];
}

// clang-format off
enum class Cause : std::uint8_t {
  kLoopNotPumped, kMicrotasksNotDrained, kWaitingForNoWork, kThreadBlocked, kMicrotaskStarvation,
  kResolverDropped, kResolverNeverCalled, kAwaitCycle, kExternalWait
};
// clang-format on

constexpr std::string_view name_of(Cause cause) {
  constexpr std::string_view kNames[] = {
      "loop-not-pumped",      "microtasks-not-drained", "waiting-for-no-work",   "thread-blocked",
      "microtask-starvation", "resolver-dropped",       "resolver-never-called", "await-cycle",
      "external-wait"};
  return kNames[static_cast<int>(cause)];
}

struct Finding {
  Cause cause = Cause::kResolverNeverCalled;
  std::string summary;
  std::string advice;
  std::vector<Clue> culprit;  // The lines most likely to need the change, best first.
  double doubt = 0;           // About the first of them, for comparing findings.
  Root root;
  std::uint64_t count = 1;  // How many waiters are stuck in this same way.
  bool certain = true;      // False if something live may still wake the root.
  bool blocks_root = true;  // False for what only Options::all lists.

  // The wait graph is this chain, from the root inwards. Its last link waits either for the link at
  // `cycle_to`, or for the promise made at `origin`, which `held_by` can settle.
  std::vector<Link> chain;
  std::optional<std::size_t> cycle_to;
  std::optional<Location> origin;
  std::uint64_t origin_promise = 0;
  std::vector<std::string> held_by;
  bool held_by_known = false;

  std::vector<Clue> evidence;
  std::vector<std::string> native_stack;  // Of the blocked thread, innermost first.
  std::uint64_t task = 0;                 // `args.task` of the task that never ran, or zero.
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
};

// A line of the tree of waits. What it waits for follows it, one deeper.
struct Branch {
  std::size_t depth = 0;
  std::string what;  // A function, or the promise at which the waits end.
  std::optional<Location> at;
  std::uint64_t count = 1;
};

enum class Verdict : std::uint8_t { kOk, kHung, kWaiting, kUnknown };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::string_view kNames[] = {"ok", "hung", "waiting", "unknown"};
  return kNames[static_cast<int>(verdict)];
}

struct Diagnosis {
  Verdict verdict = Verdict::kUnknown;
  std::vector<Finding> findings;  // Most important first.
  std::vector<Clue> parked;       // Unfinished calls that were judged idle.
  std::vector<Clue> keeps_alive;  // What kept a stopped process from exiting.
  std::optional<std::vector<Branch>> tree;
  std::vector<std::string> limits;
  // For a command that failed or was stopped, and has no finding.
  std::string looked_at;
  std::string try_next;
  std::string folder;  // Where the program ran, for showing shorter paths.
};

struct Options {
  bool all = false;               // Also list pending promises that block no root.
  double older_than_seconds = 0;  // Leave out younger roots.
  bool tree = false;
};

// `metadata` is the text of `metadata.borescope`, and empty for another producer's trace.
Result<Diagnosis> diagnose(std::string_view metadata, const Options& options = {});

}  // namespace borescope::diagnose
