// An error that should have ended the wait, and went elsewhere.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

bool is_failure(const Note* note) {
  return note->what == NoteKind::kRejected || note->what == NoteKind::kThrown;
}

bool lies_in_the_executor(const Note& note, const Promise& leaf) {
  const Place* maker = leaf.stack->top();
  return maker && note.stack->top() &&
         maker->syntax().call.contains(note.stack->top()->syntax().node);
}

void blame_in_executor(Inquiry& inquiry, const Note& note) {
  const Place* maker = inquiry.leaf()->stack->top();
  const bool is_async = maker && source::argument_of(maker->syntax().call, 0).is_async();
  const char* advice = is_async ? "An async executor's failure rejects nothing. Make the function "
                                  "itself async, and drop `new Promise`."
                                : "Catch the error there, and pass it to `reject`.";
  inquiry.blame(
      *note.stack,
      fmt::format("this failed with {}, which did not reject the promise", error_name(note)),
      advice, note.time);
  inquiry.blame_origin("this promise's executor began the code that failed", advice);
}

void blame_in_request(Inquiry& inquiry, const Note& note) {
  constexpr const char* kAdvice = "Catch the error in the handler, and answer or pass it on.";
  inquiry.blame(*note.stack,
                fmt::format("handling {} failed here with {}, and no answer followed",
                            inquiry.request->name, error_name(note)),
                kAdvice, note.time);
  for (const Place* frame : note.other_stack->frames | std::views::drop(1)) {
    if (frame->is_user()) inquiry.blame({"the error passed through here", frame->shown()}, kAdvice);
  }
}

}  // namespace

void blame_swallowed_failure(Inquiry& inquiry) {
  const Promise* leaf = inquiry.leaf();
  if (leaf) {
    for (const Note* note : leaf->notes_of(NoteKind::kRejected)) blame_in_executor(inquiry, *note);
  }
  for (const Note* note : inquiry.isolate.notes | std::views::filter(is_failure)) {
    constexpr std::uint64_t kRetries = 3;
    if (!leaf && inquiry.request && note->scope == inquiry.request->scope) {
      blame_in_request(inquiry, *note);
    } else if (leaf && note->time >= leaf->time && lies_in_the_executor(*note, *leaf)) {
      blame_in_executor(inquiry, *note);
    } else if (leaf && note->time >= leaf->time && note->count >= kRetries &&
               note->stack->user_frame() && !inquiry.isolate.ended() &&
               !leaf->is_held_by_the_host()) {
      inquiry.blame(
          *note->stack,
          fmt::format("this has failed with {} {} while the promise waited", error_name(*note),
                      spelled_times(note->count)),
          "If the wait depends on this, it is being retried without end: fix the failure, "
          "and limit the retries or the wait.",
          note->time);
    }
  }
}

}  // namespace borescope::diagnose
