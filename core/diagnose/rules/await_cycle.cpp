#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool await_cycle(const Case& subject, Finding& finding) {
  if (!subject.chain.cycle_to) return false;
  finding.cause = "await-cycle";
  finding.certain = true;
  finding.summary = "These waits form a cycle: each can end only after the next one has.";
  finding.advice = "Break the cycle: the inner call must not wait for the work that it is part of.";
  if (is_module_evaluation(*subject.leaf())) {
    finding.summary =
        "A module that is imported here itself imports, statically, a module that is still waiting "
        "for that import at its top level.";
    finding.advice =
        "Move what both need into a third module, or import it without a top-level await.";
  }
  const Promise& reentered = *subject.chain.cycle_to;
  if (is_held_behind(*subject.leaf(), reentered)) {
    finding.summary =
        "This is a deadlock: each of these tasks holds the resolver that another waits for.";
    finding.advice =
        "Take locks in one order everywhere, or release one before waiting for another.";
    finding.evidence.push_back(evidence_at("only a task that is itself waiting can settle this",
                                           *subject.leaf()->stack, subject.leaf()->time));
    return true;
  }
  const auto& frames = reentered.stack->frames;
  if (reentered.kind == Promise::Kind::kAsync && frames.size() > 1 && !frames[1]->is_runtime()) {
    finding.evidence.push_back({"the call that ends up waiting for itself was made here",
                                frames[1]->location, reentered.time});
  }
  return true;
}

}  // namespace borescope::diagnose
