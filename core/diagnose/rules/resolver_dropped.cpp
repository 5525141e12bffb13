#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool resolver_dropped(const Case& subject, Finding& finding) {
  if (!subject.leaf() || subject.ending != Ending::kDropped) return false;
  finding.cause = Cause::kResolverDropped;
  finding.certain = true;
  finding.held_by_known = true;
  finding.summary = "Nothing can settle the promise any more: nothing holds its resolve or reject.";
  if (subject.leaf()->collected) {
    finding.summary =
        "Nothing can settle the promise any more: it has been garbage-collected, with whatever "
        "held its resolver.";
  }
  return true;
}

}  // namespace borescope::diagnose
