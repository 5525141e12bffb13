#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool Case::thread_is_busy() const {
  if (isolate.ended() || given_up) return false;
  // A callback that pumps runs tasks, and yet no checkpoint can come before it returns.
  const bool holds_microtasks_up =
      !isolate.is_node && ending == Ending::kQueued &&
      (isolate.policy != record::MicrotaskPolicy::kExplicit || isolate.in_drain);
  if (isolate.answered == Answer::kTask && !holds_microtasks_up) return false;
  if (isolate.is_node && isolate.answered) return true;
  return isolate.call_began != 0 && since(isolate.call_began) > kStaleMicroseconds;
}

}  // namespace borescope::diagnose
