#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/counter.h"
#include "core/trace/input.h"
#include "core/trace/problems.h"

namespace borescope::trace {

using EventId = std::uint32_t;
using KindId = std::uint32_t;
using CategoryId = std::uint32_t;
using StringId = std::uint32_t;
using RowId = std::uint32_t;
constexpr std::uint32_t kNone = UINT32_MAX;

enum class Shape : std::uint8_t { kSlice, kSpan, kInstant };

// The lanes of a thread, in the order they are shown. Foreign events are in kStack and kAsync.
enum class LaneRole : std::uint8_t {
  kLoop,
  kStack,
  kMicrotasks,
  kWasmCalls,
  kGc,
  kConsole,
  kCompileJobs,
  kNeverRan,
  kPendingPromises,
  kQueuedTasks,
  kDelayedTasks,  // Whether they ran or not: most that did not were not yet due.
  kPromises,
  kRuntimePromises,  // Made with none of the program's code on the stack, settled or not.
  kAsync,
};

// True for lanes of what a thread executed, whose rows are depths of nesting.
constexpr bool is_nested(LaneRole role) {
  return role < LaneRole::kCompileJobs;
}

constexpr bool holds_tasks(LaneRole role) {
  return role == LaneRole::kNeverRan || role == LaneRole::kQueuedTasks ||
         role == LaneRole::kDelayedTasks;
}

constexpr bool holds_promises(LaneRole role) {
  return role == LaneRole::kPendingPromises || role == LaneRole::kPromises ||
         role == LaneRole::kRuntimePromises;
}

// What many events share.
struct Kind {
  StringId name = 0;
  StringId label = 0;    // `args.label`.
  StringId variety = 0;  // `args.kind` of a promise or a queued task.
  CategoryId category = 0;
  Shape shape = Shape::kSlice;
  LaneRole role = LaneRole::kStack;
  bool unfinished = false;
  bool waiting = false;  // The loop was blocked for most of the event.
};

struct Category {
  std::string name;
  std::uint64_t entries = 0;
};

struct Process {
  std::string pid;
  std::string name;
  double sort_index = 0;
};

struct Thread {
  std::uint32_t process = 0;
  std::string tid;
  std::string name;
  double sort_index = 0;
};

struct Lane {
  std::uint32_t process = 0;
  std::uint32_t thread = kNone;  // kNone for kAsync, which belongs to the process.
  LaneRole role = LaneRole::kStack;
  CategoryId category = kNone;  // For kAsync.
  RowId first_row = 0;
  std::uint32_t row_count = 0;
};

struct Flow {
  EventId from = 0;
  EventId to = 0;
};

// An event names a task, a job or a promise by its id, which is unique within a process.
struct Mention {
  enum class Subject : std::uint8_t { kTask, kJob, kPromise, kParent, kOwner };
  std::uint64_t id : 56;
  Subject subject : 8;
  std::uint32_t process;
  EventId event;
};

// The entry that ended an event, where it has arguments of its own.
struct EndEntry {
  EventId event = 0;
  std::int64_t offset = 0;
};

struct Argument {
  std::string key;
  std::string json;

  // A string's text, or any other value as it is written.
  std::string text() const;
};

class StringPool {
 public:
  StringId add(std::string_view text);
  std::string_view operator[](StringId id) const {
    return std::string_view(bytes_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> starts_ = {0, 0};  // String 0 is empty.
};

// A loaded trace. It never changes, so any thread may read it.
//
// Events are numbered row by row. Those of one row are in time order and do not overlap.
struct Trace {
  std::vector<Time> starts;
  std::vector<Time> durations;
  std::vector<KindId> kind_ids;
  std::vector<std::int64_t> offsets;  // Of each event's entry in `text`.
  std::vector<EventId> row_starts;    // With one more, for the end of the last row.

  std::vector<Kind> kinds;
  std::vector<Category> categories;
  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Lane> lanes;
  std::vector<Counter> counters;
  std::vector<Flow> flows;
  std::vector<Mention> mentions;
  std::vector<EndEntry> end_entries;
  StringPool strings;
  TraceText text;

  Time start = 0;
  Time end = 0;
  Time origin = 0;  // What is shown as time zero.
  std::uint64_t entry_count = 0;
  Problems problems;
  std::string damage;    // A sentence, if the file could not be read to its end.
  std::string metadata;  // The text of `metadata.borescope`.
  std::vector<std::string> limits;
  std::uint64_t dropped_events = 0;

  EventId size() const { return static_cast<EventId>(starts.size()); }
  Time end_of(EventId event) const { return starts[event] + durations[event]; }
  const Kind& kind_of(EventId event) const { return kinds[kind_ids[event]]; }
  std::string_view name_of(EventId event) const { return strings[kind_of(event).name]; }
  // The label if there is one, or else the name.
  std::string_view title_of(const Kind& kind) const {
    return strings[kind.label != 0 ? kind.label : kind.name];
  }
  RowId row_of(EventId event) const;
  std::uint32_t lane_index_of(EventId event) const;
  const Lane& lane_of(EventId event) const { return lanes[lane_index_of(event)]; }

  // These read the file: a few microseconds each.
  std::vector<Argument> arguments(EventId event) const;
  std::optional<std::string> argument(EventId event, std::string_view key) const;
};

// Reads Trace Event JSON, plain or gzipped, or a spool.
Result<Trace> load(const std::string& path, Progress* progress = nullptr);

}  // namespace borescope::trace
