#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool microtasks_not_drained(const Case& subject, Finding& finding) {
  if (!subject.leaf() || subject.ending != Ending::kQueued) return false;
  const Isolate& isolate = subject.isolate;
  finding.cause = Cause::kMicrotasksNotDrained;
  finding.certain = true;
  finding.summary =
      "What this waits for has settled and its reaction is queued, but no microtask checkpoint "
      "followed.";
  finding.advice =
      "Call isolate->PerformMicrotaskCheckpoint() after resolving a promise from C++, "
      "and after each task.";
  if (isolate.policy == record::MicrotaskPolicy::kScoped) {
    finding.advice = "Resolve the promise inside a v8::MicrotasksScope with kRunMicrotasks.";
  } else if (isolate.policy == record::MicrotaskPolicy::kAuto) {
    finding.advice +=
        " With MicrotasksPolicy::kAuto, V8 runs them only when a call into "
        "JavaScript returns.";
  }
  if (!isolate.is_node) return true;

  finding.advice =
      "A context with its own microtask queue drains it only after a script runs in it. Leave out "
      "`microtaskMode`, or run an empty script in the context once its promise is awaited.";
  for (const Note* note : isolate.notes) {
    if (note->what != NoteKind::kOwnMicrotaskQueue) continue;
    finding.culprit.push_back(clue_at("this context was made with a microtask queue of its own",
                                      *note->stack, note->time));
  }
  return true;
}

}  // namespace borescope::diagnose
