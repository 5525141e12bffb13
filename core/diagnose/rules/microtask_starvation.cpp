#include <fmt/format.h>

#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

// A running stack may be caught on any line of the loop or of what it calls, so it comes second.
void blame_the_loop(const Isolate& isolate, Finding& finding) {
  const Stack& running = *isolate.running;
  for (const Note* note : isolate.notes_of(NoteKind::kQueued)) {
    if (!note->stack->user_frame() && (running.user_frame() || !note->stack->program_frame()))
      continue;
    finding.culprit.push_back(clue_at("this queued one of the latest", *note->stack, note->time));
    return;
  }
  if (running.program_frame()) {
    finding.culprit.push_back(clue_at("the drain was running this", running, isolate.seen_at));
  }
}

}  // namespace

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
  if (finding.culprit.empty()) blame_the_loop(isolate, finding);
  return true;
}

}  // namespace borescope::diagnose
