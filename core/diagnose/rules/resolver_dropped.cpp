#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool resolver_dropped(const Case& subject, Finding& finding) {
  if (!subject.leaf() || subject.ending != Ending::kDropped) return false;
  finding.cause = "resolver-dropped";
  finding.certain = true;
  finding.held_by_known = true;
  finding.summary = "Nothing can settle the promise any more: nothing holds its resolve or reject.";
  finding.advice = "Make every path through the code that makes it call resolve or reject.";
  if (subject.leaf()->collected) {
    finding.summary =
        "Nothing can settle the promise any more: it has been garbage-collected, with whatever "
        "held its resolver.";
    finding.advice +=
        " If a task was to call it later, that task is stuck too: `why --all` lists it.";
  }
  add_clues(subject, finding);
  return true;
}

}  // namespace borescope::diagnose
