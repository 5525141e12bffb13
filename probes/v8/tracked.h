#pragma once

#include <v8.h>

#include <cstdint>
#include <vector>

#include "core/record/recorder.h"

namespace borescope::probe {

struct Crowd;
struct Stack;
struct Tracked;

// Names a tracked promise, and is null once that has settled.
class TrackedRef {
 public:
  TrackedRef() = default;
  TrackedRef(Tracked* tracked);

  Tracked* get() const;
  std::uint64_t id() const { return id_; }

 private:
  Tracked* tracked_ = nullptr;  // Pooled, so it can always be read.
  std::uint64_t id_ = 0;
};

// A promise that has not settled. Its slot keeps the spool's picture of it up to date.
struct Tracked {
  using Kind = record::PromiseKind;
  using State = record::PromiseState;
  using Link = record::PromiseLink;

  struct Field {
    static constexpr record::Event kEvent = record::Event::kPromise;
    static constexpr std::size_t kStack = record::field(kEvent, "stack");
    static constexpr std::size_t kKind = record::field(kEvent, "kind");
    static constexpr std::size_t kState = record::field(kEvent, "state");
    static constexpr std::size_t kParent = record::field(kEvent, "parent");
    static constexpr std::size_t kOwner = record::field(kEvent, "owner");
    static constexpr std::size_t kLink = record::field(kEvent, "link");
    static constexpr std::size_t kScope = record::field(kEvent, "scope");
    static constexpr std::size_t kTopLevel = record::field(kEvent, "top_level");
    static constexpr std::size_t kCollected = record::field(kEvent, "collected");
    static constexpr std::size_t kRounds = record::field(kEvent, "rounds");
  };

  void set_kind(Kind value) { (*slot)[Field::kKind] = static_cast<std::uint64_t>(kind = value); }
  void set_state(State value) {
    (*slot)[Field::kState] = static_cast<std::uint64_t>(state = value);
  }
  void set_parent(TrackedRef value) { (*slot)[Field::kParent] = (parent = value).id(); }
  void set_owner(TrackedRef value, Link how) {
    (*slot)[Field::kOwner] = (owner = value).id();
    (*slot)[Field::kLink] = static_cast<std::uint64_t>(link = how);
  }
  void count_round() { (*slot)[Field::kRounds] = ++rounds; }

  std::uint64_t id = 0;            // Zero while it lies in the pool.
  v8::Global<v8::Promise> handle;  // Weak in a full collection.
  record::Slot* slot = nullptr;
  Stack* stack = nullptr;
  Tracked* next = nullptr;  // In its bucket, or in the pool.
  Crowd* crowd = nullptr;   // Of which it is part of the face.
  TrackedRef parent;
  TrackedRef owner;
  std::vector<record::Slot*> notes;
  std::uint64_t scope = 0;
  std::uint32_t index = 0;  // In the table's storage.
  std::uint32_t hash = 0;
  std::uint32_t epoch = 0;  // The drain, or the gap between two, in which it was made.
  std::uint32_t rounds = 0;
  Kind kind = Kind::kMade;
  State state = State::kPending;
  Link link = Link::kNone;
  bool top_level = false;
  bool wraps_awaited_value = false;
  bool marked = false;
};

inline TrackedRef::TrackedRef(Tracked* tracked)
    : tracked_(tracked), id_(tracked ? tracked->id : 0) {}

inline Tracked* TrackedRef::get() const {
  return tracked_ && tracked_->id == id_ ? tracked_ : nullptr;
}

}  // namespace borescope::probe
