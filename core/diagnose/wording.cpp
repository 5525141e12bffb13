#include "core/diagnose/wording.h"

#include <fmt/format.h>

namespace borescope::diagnose {

Clue clue_at(std::string what, const Stack& stack, double time) {
  const Place* place = stack.best_frame();
  // Node's own lines differ with its version, and are nothing to change.
  const bool can_be_shown = place && !place->is_runtime();
  return {std::move(what), can_be_shown ? std::optional(place->shown()) : std::nullopt, time};
}

std::string spelled_duration(double microseconds) {
  if (microseconds < 1e6) return fmt::format("{:.0f} ms", std::max(microseconds, 0.0) / 1e3);
  if (microseconds < 120e6) return fmt::format("{:.1f} s", microseconds / 1e6);
  return fmt::format("{:.0f} min", microseconds / 60e6);
}

std::string spelled_times(std::uint64_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : fmt::format("{} times", count);
}

std::string with_article(const std::string& noun) {
  return (!noun.empty() && std::string_view("AEIOUaeiou").contains(noun[0]) ? "an " : "a ") + noun;
}

std::string error_name(const Note& note) {
  return note.name.empty() ? "a value" : with_article(note.name);
}

std::string noun_for(const Object& object) {
  switch (object.kind) {
    case ObjectKind::kSocket:
      return "connection to " + object.name;
    case ObjectKind::kTimer:
      return "timer";
    case ObjectKind::kChild:
      return "child process";
    case ObjectKind::kWorker:
      return "worker";
    case ObjectKind::kWebStream:
      return "web stream";
    case ObjectKind::kOperation:
      return "operation of the host's";
    default:
      return object.subject.empty() ? "object" : object.subject;
  }
}

}  // namespace borescope::diagnose
