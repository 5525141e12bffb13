#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool resolver_dropped(const Case& subject, Finding& finding) {
  if (!subject.leaf() || subject.ending != Ending::kDropped) return false;
  finding.cause = "resolver-dropped";
  finding.certain = true;
  finding.held_by_known = true;
  finding.summary = "Nothing can settle the promise any more: nothing holds its resolve or reject.";
  finding.advice = "Make every path through the code that makes it call resolve or reject.";
  add_clues(subject, finding);
  return true;
}

}  // namespace borescope::diagnose
