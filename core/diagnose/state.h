#pragma once

// What a trace says about a program at the moment it was captured. Times are in microseconds.
// core/record/events.h describes the fields.

#include <deque>
#include <map>
#include <ranges>
#include <span>
#include <unordered_map>

#include "core/diagnose/place.h"

namespace borescope::diagnose {

using record::Answer;
using record::Builtin;
using record::IsolateEnding;
using record::NoteKind;
using record::ObjectKind;
using record::ObjectState;
using record::Reach;
using record::Relation;

struct Note {
  NoteKind what;
  std::string subject;
  std::string name;
  const Stack* stack;
  const Stack* other_stack;
  std::uint64_t count;
  std::uint64_t scope;
  double time;
};

inline auto only(const std::vector<const Note*>& notes, NoteKind what) {
  return notes | std::views::filter([what](const Note* note) { return note->what == what; });
}

struct Promise;

struct Resolver {
  Reach reach;
  std::vector<std::string> path;
  const Promise* waits_for;
  double time;
};

struct Object {
  Relation relation;
  ObjectKind kind;
  ObjectState state;
  bool live;
  bool unref;
  std::string subject;
  std::string name;
  const Stack* stack;
  const Stack* last_stack;
  std::uint64_t peer;
  std::uint64_t amount;
  double time;
};

// What holds an event loop open.
struct Handle {
  record::HandleKind kind;
  std::string name;
  const Stack* stack;
  std::uint64_t amount;
  std::uint64_t count;
  double age;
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
  using Kind = record::PromiseKind;
  using Status = record::PromiseState;
  using Link = record::PromiseLink;

  std::uint64_t id = 0;
  std::size_t index = 0;
  Isolate* isolate = nullptr;
  const Stack* stack = nullptr;
  const Place* top_level = nullptr;
  const Promise* parent = nullptr;  // Null once that has settled,
  const Promise* owner = nullptr;   // and likewise.
  const Resolver* resolver = nullptr;
  const Object* holder = nullptr;      // Of its resolver.
  std::vector<const Object*> stages;   // The pipeline behind that.
  const Object* connection = nullptr;  // Of the client that keeps its resolver.
  const WasmJob* job = nullptr;
  std::vector<const Promise*> owned;    // What it waits for, through their `link`.
  std::vector<const Promise*> derived;  // The awaits and thens that wait for it.
  std::vector<const Note*> notes;
  std::uint64_t scope = 0;
  std::uint64_t rounds = 0;
  std::uint64_t count = 1;  // Itself, and those like it that have no rows.
  double time = 0;
  Kind kind = Kind::kMade;
  Status status = Status::kPending;
  Link link = Link::kNone;
  bool collected = false;

  bool is_reaction() const { return kind == Kind::kThen || kind == Kind::kAwait; }
  // One step outwards along a chain. Null at its start.
  const Promise* waiter() const { return owner ? owner : derived.empty() ? nullptr : derived[0]; }
  bool needs_only_one() const {
    return stack->builtin == Builtin::kRace || stack->builtin == Builtin::kAny;
  }
  bool is_held_by(ObjectKind what) const { return holder && holder->kind == what; }
  // By a timer, a stream, a socket or the like, and not by the program's own objects.
  bool is_held_by_the_host() const {
    // A timer that only has some queue in sight, as a pool's reaper does, is not what will call it.
    constexpr std::size_t kDirectly = 3;
    return holder && holder->kind != ObjectKind::kEmitter &&
           (holder->kind != ObjectKind::kTimer || resolver->path.size() <= kDirectly);
  }
  // The one that holds its resolver, or is at the far end of the pipeline that does.
  const Object* socket() const {
    const Object* end = stages.empty() ? holder : stages.back();
    return end && end->kind == ObjectKind::kSocket ? end : nullptr;
  }
  bool is_reached_by(Reach reach) const { return resolver && resolver->reach == reach; }
  auto notes_of(NoteKind what) const { return only(notes, what); }
};

struct QueuedTask {
  std::uint64_t id;
  std::string label;
  std::uint64_t job;
  double time;
};

struct RootRecord {
  record::ScopeKind kind;
  std::string name;
  std::uint64_t scope;
  const Promise* promise;
  bool abandoned;
  double time;
};

// An isolate's waits were read from its heap.
struct Look {
  double watched = 0;  // The time between two looks. What is older than the second has not moved.
  std::uint64_t by_likeness = 0;
  std::uint64_t unplaced = 0;
};

struct LockUsers;

struct Isolate {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  bool is_node = false;
  std::uint64_t worker = 0;
  bool tracks_promises = false;
  std::string entry;
  IsolateEnding ending = IsolateEnding::kNone;
  std::uint64_t exit_code = 0;
  std::uint64_t pumps = 0;
  double last_pump = 0;
  double last_microtask = 0;
  double call_began = 0;
  std::uint32_t call_thread = 0;
  record::MicrotaskPolicy policy = record::MicrotaskPolicy::kExplicit;
  record::Counting counting = record::Counting::kOff;

  // From the latest capture. `answered` is empty if there was none.
  std::optional<Answer> answered;
  record::Snapshot snapshot = record::Snapshot::kUnneeded;
  const Stack* running = nullptr;
  bool loop_alive = false;
  bool in_drain = false;
  std::uint64_t heap_bytes = 0;
  double seen_at = 0;

  std::optional<Look> look;
  std::optional<double> parked_since;  // In a pump that waits for work.
  std::vector<QueuedTask> queued_tasks;
  std::vector<const WasmJob*> jobs;
  std::vector<const Note*> notes;
  std::vector<const Object*> connections;
  std::vector<Handle> handles;
  std::vector<RootRecord> roots;
  std::vector<const Promise*> promises;  // Oldest first.
  std::span<const Code* const> own_scripts;
  mutable std::map<source::Node, std::shared_ptr<const LockUsers>> known_lock_users;  // By asker.

  bool ended() const { return ending != IsolateEnding::kNone; }
  auto notes_of(NoteKind what) const { return only(notes, what); }
};

struct NativeStack {
  std::uint32_t pid;
  std::uint32_t thread;
  std::vector<std::string> frames;
};

// Why the state was taken.
enum class Occasion : std::uint8_t { kUnknown, kExit, kStop, kDump };

struct State {
  static Result<State> read(std::string_view metadata);

  State() = default;
  State(State&&) = default;

  Promise* promise(std::uint64_t id);
  Location location_of(source::Node node) const;

  Occasion occasion = Occasion::kUnknown;
  bool is_format_one = false;  // It lacks the facts that later rules go by.
  bool complete = true;
  bool failed = false;  // The command ended with a status other than zero.
  double time = 0;
  std::string folder;
  std::vector<std::string> limits;
  std::uint64_t dropped_events = 0;

  std::map<std::uint64_t, Isolate> isolates;
  std::vector<Promise> promises;
  std::vector<NativeStack> native_stacks;
  std::unordered_map<std::uint64_t, Place> places;
  std::unordered_map<std::uint64_t, Stack> stacks;
  std::map<source::Node, Place> inferred_places;
  std::deque<Stack> inferred_stacks;
  std::deque<Note> notes;
  std::map<std::uint64_t, Code> scripts;
  std::vector<const Code*> own_scripts;
  std::deque<Resolver> resolvers;
  std::deque<Object> objects;
  std::deque<WasmJob> jobs;
};

}  // namespace borescope::diagnose
