#include "core/diagnose/evidence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diagnose/culprits/in_use.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {
namespace {

void add_listeners(const Promise& leaf, std::vector<Clue>& clues) {
  auto listeners = leaf.notes_of(NoteKind::kListens);
  if (listeners.empty()) {
    if (leaf.holder && leaf.holder->stack->user_frame() &&
        leaf.holder->kind != ObjectKind::kTimer) {
      clues.push_back(clue_at(fmt::format("this {} holds its resolver", noun_for(*leaf.holder)),
                              *leaf.holder->stack, leaf.holder->time));
    }
    return;
  }
  std::vector<std::string> events;
  for (const Note* note : listeners) {
    std::string event = "'" + note->name + "'";
    if (!std::ranges::contains(events, event)) events.push_back(std::move(event));
  }
  const Note& first = *listeners.front();
  const bool is_a_socket = leaf.is_held_by(ObjectKind::kSocket);
  Clue clue = clue_at(fmt::format("it listens for {} on the {}", fmt::join(events, ", "),
                                  is_a_socket ? noun_for(*leaf.holder) : first.subject),
                      *first.other_stack, first.time);
  if (clue.at) clue.what += " made here";
  clues.push_back(std::move(clue));
}

void add_failures_elsewhere(const Promise& leaf, std::vector<Clue>& clues) {
  std::vector<const Note*> since;
  std::ranges::copy_if(leaf.isolate->notes, std::back_inserter(since), [&](const Note* note) {
    return note->time >= leaf.time &&
           (note->what == NoteKind::kThrown ||
            (note->what == NoteKind::kRejected && note->stack->user_frame()));
  });
  std::ranges::stable_sort(since, std::greater(), &Note::count);
  for (const Note* note : since | std::views::take(2)) {
    const std::string what =
        note->what == NoteKind::kThrown
            ? fmt::format("while it waited, {} went uncaught", error_name(*note))
            : fmt::format("while it waited, another promise was rejected with {}",
                          error_name(*note));
    clues.push_back(clue_at(note->count > 1 ? what + ", " + spelled_times(note->count) : what,
                            *note->stack, note->time));
  }
}

}  // namespace

std::vector<Clue> evidence_about(std::span<const Promise* const> chain, const State& state) {
  const Promise& leaf = *chain.back();
  std::vector<Clue> clues = clues_to_holders(chain, state);
  add_listeners(leaf, clues);
  add_failures_elsewhere(leaf, clues);
  if (leaf.notes_of(NoteKind::kTimerCleared).empty() &&
      !running_timer(leaf, leaf.isolate->seen_at)) {
    for (const Note* note : leaf.notes_of(NoteKind::kTimerSet) | std::views::take(1)) {
      clues.push_back(clue_at("the timer that was set here has fired, and did not settle it",
                              *note->stack, note->time));
    }
  }
  return clues;
}

}  // namespace borescope::diagnose
