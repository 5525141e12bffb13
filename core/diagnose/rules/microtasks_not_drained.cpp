#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool microtasks_not_drained(const Case& subject, Finding& finding) {
  if (!subject.leaf() || subject.ending != Ending::kQueued) return false;
  const Isolate& isolate = subject.isolate;
  finding.cause = "microtasks-not-drained";
  finding.certain = true;
  finding.summary =
      "What this waits for has settled and its reaction is queued, but no microtask checkpoint "
      "followed.";
  finding.advice =
      "Call isolate->PerformMicrotaskCheckpoint() after resolving a promise from C++, "
      "and after each task.";
  if (isolate.policy == "scoped") {
    finding.advice = "Resolve the promise inside a v8::MicrotasksScope with kRunMicrotasks.";
  } else if (isolate.policy == "auto") {
    finding.advice +=
        " With MicrotasksPolicy::kAuto, V8 runs them only when a call into "
        "JavaScript returns.";
  }
  if (!isolate.is_node) return true;

  finding.advice =
      "A context with its own microtask queue drains it only after a script runs in it. Leave out "
      "`microtaskMode`, or run an empty script in the context once its promise is awaited.";
  for (const Note* note : isolate.notes) {
    if (note->what != "own-microtask-queue") continue;
    finding.evidence.push_back(evidence_at(
        "this context was made with a microtask queue of its own", *note->stack, note->time));
  }
  return true;
}

}  // namespace borescope::diagnose
