#pragma once

#include "core/diagnose/wait_graph.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {

// Less than this is no sign of a hang: the thread may simply be in the middle of its work.
constexpr double kStaleMicroseconds = 300e3;

// One blocked root, or an isolate alone, in which case the chain is empty.
struct Case {
  const State& state;
  const Isolate& isolate;
  const WaitGraph::Chain& chain;
  Ending ending;
  bool given_up;  // By a test's runner, while the isolate's loop still turned.

  const Promise* leaf() const { return chain.promises.empty() ? nullptr : chain.promises.back(); }
  double since(double time) const { return isolate.seen_at - time; }
  // It did not run the task that asked for its state or, if nobody asked, is long in one call.
  bool thread_is_busy() const;
};

// Each rule, if its cause applies, fills in the cause, the summary and the certainty. The rules for
// a thread or a host know the advice too. For the others it follows from the culprit.
bool microtask_starvation(const Case& subject, Finding& finding);
bool thread_blocked(const Case& subject, Finding& finding);
bool loop_not_pumped(const Case& subject, Finding& finding);
bool microtasks_not_drained(const Case& subject, Finding& finding);
bool await_cycle(const Case& subject, Finding& finding);
bool waiting_for_no_work(const Case& subject, Finding& finding);
bool external_wait(const Case& subject, Finding& finding);
bool resolver_dropped(const Case& subject, Finding& finding);
bool resolver_never_called(const Case& subject, Finding& finding);

}  // namespace borescope::diagnose
