// The last thing that the program did to what would have settled the promise.

#include <fmt/format.h>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

void blame_timers(Inquiry& inquiry, const Promise& leaf) {
  for (const Note* note : leaf.notes_of(NoteKind::kTimerCleared)) {
    // A deadline that was called off was not what the promise waited for.
    if (leaf.is_reached_by(Reach::kPath) && !leaf.is_held_by(ObjectKind::kTimer)) continue;
    inquiry.blame(
        *note->stack, "this cleared the timer that was to settle the promise",
        "Settle the promise when you clear its timer, or let the callers share one promise.",
        note->time);
  }
  if (inquiry.isolate.ending != IsolateEnding::kIdle) return;
  const auto blame_unref = [&](const Note* note) {
    if (!note->stack->top() || !note->stack->top()->is_user()) return;
    inquiry.blame(*note->stack, "this unref'd a timer, so Node exited without waiting for it",
                  "Keep a timer referenced for as long as something waits for what it does.",
                  note->time);
  };
  const bool by_unreferenced = leaf.is_held_by(ObjectKind::kTimer) && leaf.holder->unref;
  if (by_unreferenced || !leaf.resolver) {
    std::ranges::for_each(leaf.notes_of(NoteKind::kTimerUnref), blame_unref);
  }
  if (inquiry.suspects.empty() && (leaf.kind == Promise::Kind::kNative || by_unreferenced)) {
    std::ranges::for_each(inquiry.isolate.notes_of(NoteKind::kTimerUnref), blame_unref);
  }
  if (leaf.holder && leaf.holder->unref && inquiry.suspects.empty()) {
    inquiry.blame(leaf.holder->stack->program_frame() ? *leaf.holder->stack : *leaf.stack,
                  fmt::format("this {} is unref'd, so Node exited without waiting for it",
                              noun_for(*leaf.holder)),
                  "Keep it referenced for as long as something waits for it.");
  }
}

void blame_stop(Inquiry& inquiry, const Object& object) {
  const Place* stopper = object.last_stack->program_frame();
  const std::string_view method = stopper ? source::called_word(stopper->syntax().call) : "";
  const bool is_paused =
      object.state == ObjectState::kPaused && (method == "pause" || method == "unpipe");
  // A stream that has ended destroys itself, on whatever stack it happens to be.
  const bool is_stopped =
      (object.state == ObjectState::kOver || object.state == ObjectState::kClosed) &&
      stopper == object.last_stack->top() && object.name != "end";
  if (!stopper || (!is_paused && !is_stopped)) return;
  inquiry.blame({fmt::format("this {} the {} that the promise depends on",
                             is_paused ? "paused" : "stopped", noun_for(object)),
                 stopper->shown()},
                is_paused ? "Resume it, or read from it."
                          : fmt::format("Wait first and call {}() afterwards, or make that call "
                                        "settle the promise too.",
                                        method));
}

}  // namespace

void blame_last_deed(Inquiry& inquiry) {
  if (!inquiry.leaf()) return;
  const Promise& leaf = *inquiry.leaf();
  blame_timers(inquiry, leaf);
  for (const Note* note : leaf.notes_of(NoteKind::kListenerRemoved)) {
    // A listener that was added with `once` is removed by Node as it is called.
    if (!note->stack->top() || note->stack->top()->is_runtime()) continue;
    // Its own clean-up is not to blame.
    if (leaf.stack->top() &&
        leaf.stack->top()->syntax().call.contains(note->stack->top()->syntax().node)) {
      continue;
    }
    inquiry.blame(*note->stack,
                  fmt::format("this removed the promise's listener for '{}' from the {}",
                              note->name, note->subject),
                  "Remove only your own listeners, or settle the promise too.", note->time);
  }
  if (leaf.holder) blame_stop(inquiry, *leaf.holder);
  for (const Object* stage : leaf.stages) blame_stop(inquiry, *stage);
}

}  // namespace borescope::diagnose
