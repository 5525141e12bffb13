#pragma once

#include <array>

#include "probes/v8/stacks.h"

namespace borescope::probe {

struct Note {
  // In the order of the choices in the event table.
  enum class What : std::uint8_t {
    kTimerSet,
    kTimerCleared,
    kListens,
    kEmittedBefore,
    kEmitted,
    kListenerRemoved,
    kResolvedAgain,
    kTimerUnref,
    kOwnMicrotaskQueue,
    kRejected,
    kPassed,
    kBlocks,  // Noted on the way in and on the way out, so an odd count is a call in progress.
    kUnheard,
    kThrown,
    kQueued,
  };

  What what;
  std::uint64_t subject = 0;  // Interned strings.
  std::uint64_t name = 0;
  std::uint64_t stack = 0;
  std::uint64_t other_stack = 0;
  std::uint64_t count = 1;
};

// Past events that may explain a hang, in a fixed amount of memory.
class Notes {
 public:
  Notes(v8::Isolate* isolate, std::uint64_t isolate_id, StackTable& stacks);

  // Lasts until the promise settles.
  void about(Tracked& promise, const Note& note);
  // Goes into a ring, where a repeat only raises the count.
  void about_isolate(const Note& note);
  // Keeps where the latest of some microtasks came from.
  void queued(const Stack& from);

  // Remembers who last had a promise from the same place settled, as the holder of a lock has.
  void settled(const Tracked& promise);
  void rejected(const Tracked& promise, v8::Local<v8::Value> reason);
  // Frees every slot.
  void clear();

 private:
  record::Slot* open(std::uint64_t promise, const Note& note) const;

  v8::Isolate* isolate_;
  std::uint64_t isolate_id_;
  StackTable& stacks_;
  std::array<record::Slot*, 64> ring_ = {};
  std::size_t oldest_ = 0;
  std::vector<Site*> passed_sites_;
  record::Slot* last_queued_ = nullptr;
  int last_reason_ = 0;
  record::Nanoseconds rejection_budget_ = 0;
};

}  // namespace borescope::probe
