#pragma once

#include <vector>

#include "core/diagnose/state.h"

namespace borescope::diagnose {

// Why the promise at the end of a chain has not settled, from the least suspicious to the most.
enum class Ending : std::uint8_t {
  kRunning,  // Its code is on the stack.
  kLive,     // A timer, I/O or a worker may still settle it.
  kNative,   // V8 or the host made it, and holds it.
  kUnknown,  // The program made it, and nothing says who holds its resolver.
  kHeld,
  kQueued,  // What it waited for has settled, and the reaction has not run.
  kDropped,
  kCycle,
};

// Follows each promise's waits to where they end. All of it takes time linear in the promises.
class WaitGraph {
 public:
  struct Outcome {
    const Promise* next = nullptr;  // The most suspicious thing that it waits for.
    Ending ending = Ending::kUnknown;
    bool may_be_woken = false;  // A live rival in a race, or a deadline, stands along the way.
  };
  struct Chain {
    std::vector<const Promise*> promises;
    const Promise* cycle_to = nullptr;
  };

  explicit WaitGraph(const State& state);

  const Outcome& outcome(const Promise& promise) const { return outcomes_[promise.index]; }
  Chain chain_from(const Promise& root) const;
  // Only so much of a chain decides whether its root matters, so that many roots cost little.
  std::vector<const Promise*> start_of_chain(const Promise& root) const;
  // Whether the chain of another call leads through this promise, other than by a plain `then`.
  bool is_followed(const Promise& promise) const { return followed_[promise.index]; }
  // The promise that waits for this one and that nothing waits for in turn.
  const Promise& outermost(const Promise& promise) const { return *outermost_[promise.index]; }

 private:
  std::vector<const Promise*> waits_of(const Promise& promise, bool crossed_over) const;
  const Promise* module_behind(const Promise& capability) const;
  void follow(const Promise& start);
  void conclude(const Promise& promise, const std::vector<const Promise*>& waits);
  void find_outermost();
  void find_followed();

  enum class Visit : std::uint8_t { kNew, kOnPath, kDone };

  const State& state_;
  std::vector<const Promise*> waiting_modules_;
  std::vector<const Promise*> busy_generators_;
  std::vector<Visit> visits_;
  std::vector<Outcome> outcomes_;
  std::vector<const Promise*> outermost_;
  std::vector<bool> followed_;
};

// Only code that waits for `other` can reach the resolver of `promise`.
bool is_held_behind(const Promise& promise, const Promise& other);
// A timer is what will settle it.
bool is_sleep(const Promise& promise);
// A timer that was set for this promise and had neither fired nor been cleared at `time`.
const Note* running_timer(const Promise& promise, double time);

}  // namespace borescope::diagnose
