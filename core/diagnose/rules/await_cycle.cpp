#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool await_cycle(const Case& subject, Finding& finding) {
  const Promise* first = subject.chain.cycle_to;
  if (!first && (subject.ending == Ending::kRunning || !reenters(subject.chain.promises)))
    return false;
  finding.cause = Cause::kAwaitCycle;
  finding.certain = first || subject.isolate.ended() || subject.given_up;
  if (!first) {
    finding.summary = "This chain waits for a lock or a slot that it holds itself.";
  } else if (waits_for_a_module(*subject.leaf())) {
    finding.summary =
        "A module that is imported here itself imports, statically, a module that is still waiting "
        "for that import at its top level.";
  } else if (is_held_behind(*subject.leaf(), *first)) {
    finding.summary =
        "This is a deadlock: each of these tasks holds the resolver that another waits for.";
  } else {
    finding.summary = "These waits form a cycle: each can end only after the next one has.";
  }
  return true;
}

}  // namespace borescope::diagnose
