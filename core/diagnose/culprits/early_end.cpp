// An emitter that has ended with another event than the one that the promise waits for.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {

void blame_early_end(Inquiry& inquiry) {
  if (!inquiry.leaf()) return;
  const Promise& leaf = *inquiry.leaf();
  auto listeners = leaf.notes_of(NoteKind::kListens);
  auto emitted = leaf.notes_of(NoteKind::kEmitted);
  std::vector<std::string> awaited;
  for (const Note* note : listeners) {
    if (!is_trouble(note->name)) awaited.push_back("'" + note->name + "'");
  }
  for (const Note* event : emitted) {
    const auto listener = std::ranges::find(listeners, event->name, &Note::name);
    // Node's own listeners, as in a pipeline, rightly wait for more.
    const bool is_nodes = leaf.stack->top() && leaf.stack->top()->is_runtime();
    if (listener == listeners.end() || !is_last_event(event->name) || is_nodes) continue;
    inquiry.blame(
        *(*listener)->stack,
        fmt::format("the {} emitted '{}', and this listener did not settle the promise",
                    event->subject, event->name),
        fmt::format("No more will come after '{}': settle the promise there.", event->name),
        event->time);
    return;
  }
  for (const Note* event : emitted | std::views::reverse) {
    const bool is_over = event->name == "exit" || event->name == "close" || event->name == "error";
    const bool by_the_user = event->stack->top() && event->stack->top()->is_user();
    if (awaited.empty() || (!is_over && !by_the_user)) continue;
    const std::string wanted = fmt::to_string(fmt::join(awaited, " or "));
    if (!is_over) {
      constexpr const char* kAdvice = "If these mean the same event, give them the same name.";
      inquiry.blame(
          *event->stack,
          fmt::format("this emitted '{}' to no listener, while the promise listens for {}",
                      event->name, wanted),
          kAdvice, event->time);
      return inquiry.blame(*listeners.front()->stack, fmt::format("this listens for {}", wanted),
                           kAdvice);
    }
    const std::string advice = fmt::format(
        "Find out why {} did not come first. Reject on '{}', so that this fails and does not hang.",
        wanted, event->name);
    inquiry.blame(*listeners.front()->stack,
                  fmt::format("the {} ended with '{}', and this listens only for {}",
                              event->subject, event->name, wanted),
                  advice, event->time);
    return inquiry.blame_origin(fmt::format("nothing settles this on '{}'", event->name), advice);
  }
  const Object* holder = leaf.holder;
  if (!holder || (holder->state != ObjectState::kClosed && holder->state != ObjectState::kOver) ||
      holder->kind == ObjectKind::kTimer) {
    return;
  }
  if (inquiry.isolate.look && !listeners.empty()) {
    return inquiry.blame_origin(
        fmt::format("the {} that this listens to has already ended", noun_for(*holder)),
        "Check before listening whether it has ended, and end the wait when it does.");
  }
  if (!leaf.stack->top() || !leaf.stack->top()->is_runtime()) return;
  inquiry.blame_origin(fmt::format("the {} closed while this was waiting, which does not settle it",
                                   noun_for(*holder)),
                       "End the wait when it closes, with a signal or a race.");
}

}  // namespace borescope::diagnose
