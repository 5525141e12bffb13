#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "core/heap/paths.h"
#include "core/inspector/snapshot.h"
#include "core/record/facts.h"

namespace borescope::inspector {

using Object = Snapshot::Object;

// A pending promise, or a reaction that has none of its own, as the promise hook would give it.
struct Wait {
  const Object* node = nullptr;
  record::PromiseKind kind = record::PromiseKind::kMade;
  record::PromiseState state = record::PromiseState::kPending;
  record::PromiseLink link = record::PromiseLink::kNone;
  record::Builtin builtin = record::Builtin::kOther;
  Wait* parent = nullptr;
  Wait* owner = nullptr;
  std::vector<Wait*> owned;
  const Object* generator = nullptr;  // Of an await: the call that is suspended at it.
  const Object* function = nullptr;   // Of that call, or the handler of a `then`.
  bool collected = false;
  bool is_awaited = false;

  // Filled in later.
  std::optional<Position> position;
  std::uint64_t id = 0;
  std::uint64_t scope = 0;
  bool is_outermost_call = false;

  // Only a resolver can settle it.
  bool needs_resolver() const;
};

// Who waits for what in a heap. The fields of V8's records are unnamed there, and numbered
// differently in each version, so they are recognised by what they point at.
class Waits {
 public:
  // `is_drained` says that the host has just run its microtasks, so that any left are stranded.
  Waits(const Snapshot& heap, bool is_drained);

  // A call in `unexplained` has turned out to be suspended, or to be on the stack.
  Wait& add_abandoned(const Object& generator);
  void add_running(const Object& generator);
  // The last steps, after those two and in this order.
  void link_modules();
  heap::Paths::Promises for_paths() const;
  void classify(const heap::Paths& paths);

  std::deque<Wait> all;
  // Async calls that no promise will resume. Most have finished.
  std::vector<const Object*> unexplained;
  bool has_microtasks = false;

 private:
  struct Reaction {
    const Object* node;
    const Object* next = nullptr;
    const Object* derived = nullptr;
    std::vector<const Object*> handlers;  // That of rejection comes first.
    bool only_catches = false;
  };

  bool is_promise(const Object* object) const;
  bool is_generator(const Object* object) const;
  const Object* first_reaction(const Object* promise) const;
  Reaction read_reaction(const Object& node) const;
  const Object* generator_resumed_by(const Object* handler) const;
  std::vector<const Object*> promises_of_call(const Object& generator) const;
  bool is_resolver(const Object* function) const;
  const Object* promise_settled_by(const Object* builtin) const;

  Wait& promise(const Object* node);
  Wait& add_link(const Object* node, Wait& parent);
  void add_reaction(Wait& parent, const Reaction& reaction);
  void add_builtin_handler(Wait& then, const Reaction& reaction, const Object* handler);
  void add_own_handler(Wait& then, const Object* handler);
  Wait* add_call(const Object& generator);
  Wait& add_await(Wait& wait, const Object& generator);
  void note_queued(const Object& job, bool is_stranded);
  std::vector<std::pair<Wait*, record::Builtin>> held_by_the_host() const;
  void mark_native_promises(const heap::Paths& paths);

  const Snapshot& heap_;
  std::unordered_map<const Object*, Wait*> promises_;
  std::unordered_set<const Object*> explained_;
  std::vector<const Object*> modules_;
  std::unordered_map<const Object*, Wait*> calls_;
};

}  // namespace borescope::inspector
