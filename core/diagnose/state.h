#pragma once

// What a trace says about a program at the moment it was captured. Times are in microseconds.
// core/record/events.h describes the fields.

#include <deque>
#include <map>
#include <unordered_map>

#include "core/diagnose/diagnosis.h"

namespace borescope::diagnose {

struct Place {
  Location location;
  std::string script;  // The file that ran, before source maps.
  std::string word;
  const Place* await = nullptr;  // The `await` in whose operand this lies.
  bool awaited = false;
  bool chained = false;
  std::string loop;
  bool mid_round = false;
  bool work_follows = false;
  bool empty_executor = false;

  bool is_user() const { return location.origin == Location::Origin::kUser; }
  bool is_runtime() const { return location.origin == Location::Origin::kRuntime; }
};

struct Stack {
  std::vector<const Place*> frames;

  const Place* top() const { return frames.empty() ? nullptr : frames[0]; }
  const Place* user_frame() const;
  // The innermost frame in the user's code, or else in a library, or else at all.
  const Place* best_frame() const;
};

struct Note {
  std::string what;
  std::string subject;
  std::string name;
  const Stack* stack;
  const Stack* other_stack;
  std::uint64_t count;
  double time;
};

struct Promise;

struct Holder {
  std::string reach;
  std::vector<std::string> path;
  const Promise* waits_for;
  std::string kind;
  bool live;
  std::string subject;
  std::string detail;
  const Stack* stack;
  std::uint64_t peer;
  double time;
};

struct WasmJob {
  std::string label;
  std::uint64_t id;
  const Stack* stack;
  double time;
  bool needs_only_microtasks;
};

struct Isolate;

struct Promise {
  enum class Kind : std::uint8_t { kMade, kNative, kAsync, kThen, kAwait, kModule };
  enum class Status : std::uint8_t { kPending, kRunning, kResolving, kAdopted };
  enum class Link : std::uint8_t { kNone, kAwait, kMember, kAdoption, kExecutor, kNested };

  std::uint64_t id = 0;
  std::size_t index = 0;
  Isolate* isolate = nullptr;
  const Stack* stack = nullptr;
  const Place* top_level = nullptr;
  const Promise* parent = nullptr;  // Null once that has settled,
  const Promise* owner = nullptr;   // and likewise.
  const Holder* holder = nullptr;
  const WasmJob* job = nullptr;
  std::vector<const Promise*> owned;    // What it waits for, through their `link`.
  std::vector<const Promise*> derived;  // The awaits and thens that wait for it.
  std::vector<const Note*> notes;
  std::uint64_t scope = 0;
  std::uint64_t rounds = 0;
  double time = 0;
  Kind kind = Kind::kMade;
  Status status = Status::kPending;
  Link link = Link::kNone;
  bool collected = false;

  bool is_reaction() const { return kind == Kind::kThen || kind == Kind::kAwait; }
  std::string_view word() const { return stack->top() ? stack->top()->word : std::string_view(); }
};

struct QueuedTask {
  std::uint64_t id;
  std::string label;
  std::uint64_t job;
  double time;
};

struct RootRecord {
  std::string kind;
  std::string name;
  std::uint64_t scope;
  const Promise* promise;
  bool abandoned;
  double time;
};

struct Isolate {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  bool is_node = false;
  std::uint64_t worker = 0;
  bool tracks_promises = false;
  std::string entry;
  std::string ending = "none";
  std::uint64_t exit_code = 0;
  std::uint64_t pumps = 0;
  double last_pump = 0;
  double last_microtask = 0;
  double call_began = 0;
  std::uint32_t call_thread = 0;
  std::string policy;

  // From the latest capture. `answered` is empty if there was none.
  std::string answered;
  std::string snapshot;
  const Stack* running = nullptr;
  bool loop_alive = false;
  bool in_drain = false;
  std::uint64_t heap_bytes = 0;
  double seen_at = 0;

  std::optional<double> parked_since;  // In a pump that waits for work.
  std::vector<QueuedTask> queued_tasks;
  std::vector<const WasmJob*> jobs;
  std::vector<const Note*> notes;
  std::vector<RootRecord> roots;
  std::vector<const Promise*> promises;  // Oldest first.

  bool ended() const { return ending != "none"; }
};

struct NativeStack {
  std::uint32_t pid;
  std::uint32_t thread;
  std::vector<std::string> frames;
};

struct State {
  static Result<State> read(std::string_view metadata);

  State() = default;
  State(State&&) = default;

  std::string run_ending;
  bool complete = true;
  double time = 0;
  std::string folder;
  std::vector<std::string> limits;
  std::uint64_t dropped_events = 0;

  std::map<std::uint64_t, Isolate> isolates;
  std::vector<Promise> promises;
  std::vector<NativeStack> native_stacks;
  std::unordered_map<std::uint64_t, Place> places;
  std::unordered_map<std::uint64_t, Stack> stacks;
  std::deque<Note> notes;
  std::deque<Holder> holders;
  std::deque<WasmJob> jobs;
};

}  // namespace borescope::diagnose
