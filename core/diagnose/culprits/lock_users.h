#pragma once

// Who uses the lock at which a chain waits, as the source shows it.

#include "core/diagnose/culprits/holdings.h"

namespace borescope::diagnose {

struct LockUsers {
  source::Node asker;                 // The chain's own call. Null if it asks for no lock.
  std::vector<Holding> holdings;      // Calls that take it, and are paired with giving it back.
  std::vector<source::Node> runners;  // Calls that give it a function to run.
  bool is_handed_on = false;          // Some call may take it, and leave the release to others.

  // The call that took the lock for which this step does its work.
  source::Node entry_of(const Promise& step) const;
};

LockUsers lock_users(PromiseSpan chain);

// Null unless the step is an await in the user's code.
const Place* own_await(const Promise& step);

// As holding_at(), with only those releases that are named as such or call what was taken. With no
// counts to go by, much that is no lock would have the form of one.
Holding surely_paired(source::Node call, const Code* code);

// As `lock.run('a', job)` and `lock.run('b', job)`, or `withLock(a, job)` and `withLock(b, job)`.
bool have_different_keys(source::Node one, source::Node other);

// The call by which a chain took what it now waits for.
source::Node earlier_entry(const LockUsers& users, PromiseSpan chain);
// The waits, in any chain, between a taking of the lock and its release.
std::vector<const Promise*> waits_inside(const LockUsers& users, const Isolate& isolate);
// Those of them that are not like a step of this chain.
std::vector<const Promise*> waits_of_other_holders(const LockUsers& users, PromiseSpan chain);

}  // namespace borescope::diagnose
