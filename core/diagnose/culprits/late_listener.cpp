// An event that came before its listener.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"

namespace borescope::diagnose {
namespace {

// A late listener often comes from Node's own code, for a promise that it only makes afterwards.
bool is_on_a_line_of(const Note& note, PromiseSpan chain) {
  const Place* listener = note.stack->user_frame();
  return listener && std::ranges::any_of(chain, [&](const Promise* wait) {
           const Place* place = wait->stack->user_frame();
           return place && place->location.line == listener->location.line &&
                  place->location.file == listener->location.file;
         });
}

std::vector<const Note*> late_listeners(const Isolate& isolate, PromiseSpan chain) {
  constexpr std::size_t kLastSteps = 6;
  auto notes = chain.back()->notes_of(NoteKind::kEmittedBefore) | std::ranges::to<std::vector>();
  for (const Note* note : isolate.notes_of(NoteKind::kEmittedBefore)) {
    if (is_on_a_line_of(*note, chain.last(std::min(chain.size(), kLastSteps))))
      notes.push_back(note);
  }
  // An event that was heard before and is no last one, such as 'message', comes again and again.
  std::erase_if(notes, [&](const Note* note) {
    return !is_last_event(note->name) &&
           !std::ranges::contains(chain.back()->notes_of(NoteKind::kUnheard), note->name,
                                  &Note::name);
  });
  return notes;
}

}  // namespace

bool came_too_late(const Isolate& isolate, PromiseSpan chain) {
  return !late_listeners(isolate, chain).empty() ||
         std::ranges::contains(chain.back()->notes_of(NoteKind::kUnheard), "abort", &Note::name);
}

void blame_late_listener(Inquiry& inquiry) {
  if (!inquiry.leaf() || !came_too_late(inquiry.isolate, inquiry.chain)) return;
  constexpr const char* kAdvice =
      "Listen before it can happen, with no await in between, or check first whether it has.";
  const std::vector<const Note*> late = late_listeners(inquiry.isolate, inquiry.chain);
  for (const Note* note : late | std::views::take(1)) {
    inquiry.blame(*note->stack,
                  fmt::format("the {} had already emitted '{}' when this began to listen",
                              note->subject, note->name),
                  kAdvice, note->time);
  }
  for (const Note* note : inquiry.leaf()->notes_of(NoteKind::kUnheard)) {
    inquiry.blame(*note->other_stack,
                  fmt::format("'{}' was emitted here, before the listener was added", note->name),
                  kAdvice, note->time);
    inquiry.blame(*note->stack, "this began to listen too late", kAdvice, note->time);
  }
  for (const Note* note : late | std::views::take(1)) {
    inquiry.blame(
        *note->other_stack,
        fmt::format("that {} was made here, and did not wait for listeners", note->subject),
        kAdvice, note->time);
  }
}

}  // namespace borescope::diagnose
