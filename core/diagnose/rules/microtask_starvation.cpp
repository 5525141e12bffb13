#include <fmt/format.h>

#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool microtask_starvation(const Case& subject, Finding& finding) {
  const Isolate& isolate = subject.isolate;
  if (!subject.thread_is_busy() || isolate.last_microtask <= isolate.last_pump ||
      subject.since(isolate.last_microtask) > kStaleMicroseconds) {
    return false;
  }
  finding.cause = Cause::kMicrotaskStarvation;
  finding.certain = subject.state.occasion != Occasion::kDump;
  finding.summary =
      "Microtasks keep queueing more microtasks, so one drain never ends and no timer, I/O or task "
      "gets a turn.";
  finding.advice =
      "Make the loop yield to the event loop, with a timer or setImmediate. Awaiting a promise "
      "that has already settled does not.";

  for (const Note* note : isolate.notes_of(NoteKind::kResolvedAgain)) {
    finding.culprit.push_back(clue_at(
        fmt::format("a `then` method here resolved one promise with a thenable {} times or more",
                    note->count),
        *note->stack, note->time));
    finding.advice =
        "A `then` method must not pass on its own object, or any that leads back to it. Wrap the "
        "value, or delete `then` before resolving with it.";
  }
  const Stack* running = isolate.running;
  for (const Note* note : isolate.notes) {
    if (note->what == NoteKind::kQueued && !running->user_frame()) running = note->stack;
  }
  if (finding.culprit.empty() && running->program_frame()) {
    finding.culprit.push_back(clue_at("the drain was running this", *running, isolate.seen_at));
  }
  return true;
}

}  // namespace borescope::diagnose
