#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool Case::thread_is_busy() const {
  if (isolate.ended() || given_up) return false;
  // A callback that pumps runs tasks, and yet no checkpoint can come before it returns.
  const bool holds_microtasks_up = !isolate.is_node && ending == Ending::kQueued &&
                                   (isolate.policy != "explicit" || isolate.in_drain);
  if (isolate.answered == "task" && !holds_microtasks_up) return false;
  if (isolate.is_node && !isolate.answered.empty()) return true;
  return isolate.call_began != 0 && since(isolate.call_began) > kStaleMicroseconds;
}

void add_clues(const Case& subject, Finding& finding) {
  bool advised = false;
  for (Clue& clue : clues_for(subject.isolate, subject.chain.promises)) {
    finding.evidence.push_back(std::move(clue.evidence));
    if (!clue.advice.empty() && !std::exchange(advised, true))
      finding.advice = std::move(clue.advice);
  }
}

}  // namespace borescope::diagnose
