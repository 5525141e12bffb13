#pragma once

// Pairs the calls that took a lock or a slot with the calls that give it back.

#include "core/diagnose/culprits/culprit.h"

namespace borescope::diagnose {

// A call in the program that takes what the end of a chain now waits for.
struct Holding {
  source::Node call;
  const Code* code;
  std::uint64_t taken = 0;
  double time = 0;                     // Of the latest.
  source::Node handle;                 // The variable for what it was given.
  std::vector<source::Node> releases;  // In the same function.
  // With none of those: the releases in functions that take nothing, as `commit` after `begin`.
  std::vector<source::Node> releases_apart;

  const std::vector<source::Node>& releases_anywhere() const {
    return releases.empty() ? releases_apart : releases;
  }
  // Null if its script was not counted.
  const source::Counts* counts_in(const Isolate& isolate) const;
  // Its function, or the handler that `then` gives the lock to.
  bool is_made_by(source::Node function) const {
    return function == call.function() || function == handle.function();
  }
};

Holding holding_at(source::Node call, const Code* code);

// The calls that were seen to get through. Empty unless at least one of them, or the waiting one,
// has the form of taking and giving back.
std::vector<Holding> takers_for(PromiseSpan chain);
// The same, unless a timer, a child or the like is about to end the wait.
std::vector<Holding> holdings_for(PromiseSpan chain);

bool is_waited_for(source::Node call);
// Whether its name says that it undoes an earlier call.
bool is_opposite(source::Node call);
bool is_in_finally(source::Node release);
bool has_unused_handle(const Holding& holding);
// As in `response.on('close', release)`, or `this.release = await lock.acquire()`.
bool hands_on_its_release(const Holding& holding);
// Whether `wait` stands between a holding's call and its release.
bool lies_inside(const Holding& holding, source::Node wait);
// The await of the chain that does.
const Promise* step_inside(const Holding& holding, PromiseSpan chain);

}  // namespace borescope::diagnose
