// Where the program's own code last had a part in a wait that a library then sat on.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {
namespace {

// A library may have been waiting for the promise that a callback of the program's did not return.
void blame_dropped_promise(Inquiry& inquiry) {
  const Note* last = nullptr;
  for (const Note* note : inquiry.isolate.notes_of(NoteKind::kReturned)) {
    const bool is_later = note->time > (last ? last->time : inquiry.request->time);
    if (is_later && note->stack->user_frame()) last = note;
  }
  if (!last) return;
  const auto& frames = last->stack->frames;
  for (std::size_t at = 1; at + 1 < frames.size(); ++at) {
    const source::Node call = frames[at]->syntax().call;
    if (!frames[at]->is_user() || frames[at + 1]->is_user() || call.function().is_async() ||
        !call.parent().is(source::Kind::kStatement)) {
      continue;
    }
    inquiry.suspects.clear();
    return inquiry.blame(
        {"the last of the program's code to run for the request got a promise here, "
         "and did not return it to the library",
         frames[at]->shown(), last->time},
        "Return that promise, so that the library knows when to go on.");
  }
}

void blame_idle_holder(Inquiry& inquiry, const Object& holder) {
  const Place* maker = holder.stack->program_frame();
  if (!maker || maker->is_user() || !holder.stack->user_frame()) return;
  if (inquiry.suspects.size() >= kMaxCulprits) inquiry.suspects.resize(kMaxCulprits - 1);
  inquiry.blame(*holder.stack,
                fmt::format("the {} made here has the wait in its queue, and does not work on it",
                            noun_for(holder)),
                "Check its limits and options, and whether something still occupies it.");
}

}  // namespace

void blame_last_sight(Inquiry& inquiry) {
  const bool names_own_code = std::ranges::any_of(inquiry.suspects, [](const Suspect& suspect) {
    return suspect.clue.at->origin == Location::Origin::kUser;
  });
  const Promise* leaf = inquiry.leaf();
  if (names_own_code || inquiry.may_be_in_flight) return;
  if (!leaf && inquiry.request) blame_dropped_promise(inquiry);
  if (leaf && leaf->is_held_by(ObjectKind::kEmitter) &&
      leaf->notes_of(NoteKind::kListens).empty() &&
      std::ranges::contains(leaf->resolver->path, "[0]")) {
    blame_idle_holder(inquiry, *leaf->holder);
  }
}

}  // namespace borescope::diagnose
