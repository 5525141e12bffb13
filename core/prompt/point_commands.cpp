// The commands that say where to stop.

#include "core/base/text.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

struct Guarded {
  std::string_view subject;
  std::string_view condition;
};

// "main if n > 3"
Result<Guarded> split_condition(std::string_view text) {
  for (std::size_t at = text.find("if"); at != text.npos; at = text.find("if", at + 1)) {
    const std::string_view after = text.substr(at + 2);
    if (at != 0 && !trimmed(text.substr(at - 1, 1)).empty()) continue;
    if (after.empty()) return failure("a condition must follow 'if'");
    if (after.starts_with('(') || trimmed(after.substr(0, 1)).empty()) {
      return Guarded{trimmed(text.substr(0, at)), trimmed(after)};
    }
  }
  return Guarded{text};
}

}  // namespace

void Prompt::show_point(std::uint32_t id) {
  const StopPoint& point = *session_.points().find(id);
  const std::uint64_t ignored = point.hits_to_ignore;
  say("{} {}: {}{}", point.kind(), id, printable(point.describe()),
      ignored != 0 ? fmt::format(", ignoring {} hit{}", ignored, ignored == 1 ? "" : "s") : "");
}

void Prompt::list_points() {
  for (const StopPoint& point : session_.points().all()) show_point(point.id);
  if (session_.points().all().empty()) say("None.");
}

Result<> Prompt::add_breakpoint(const Request& request) {
  return split_condition(request.argument)
      .and_then([&](Guarded it) { return session_.add_breakpoint(it.subject, it.condition); })
      .transform([&](std::uint32_t id) { show_point(id); });
}

Result<> Prompt::add_temporary_breakpoint(const Request& request) {
  return split_condition(request.argument)
      .and_then([&](Guarded it) { return session_.add_breakpoint(it.subject, it.condition, true); })
      .transform([&](std::uint32_t id) { show_point(id); });
}

Result<> Prompt::add_watchpoint(const Request& request) {
  // Every watchpoint is on a place, which gdb's users ask for with this.
  const auto [option, rest] = request.split();
  const bool has_option = option.argument == "-l" || option.argument == "-location";
  return split_condition(has_option ? rest.argument : request.argument)
      .and_then([&](Guarded it) { return session_.add_watchpoint(it.subject, it.condition); })
      .transform([&](std::uint32_t id) { show_point(id); });
}

Result<> Prompt::add_catchpoint(const Request& request) {
  if (request.argument != "throw") return failure("usage: catch throw");
  show_point(session_.points().add({.label = "throw"}));
  return {};
}

Result<StopPoint*> Prompt::point_named(const Request& id) {
  StopPoint* point = session_.points().find(parse_number(id.argument).value_or(0));
  if (point != nullptr) return point;
  return failure(fmt::format("there is no breakpoint or watchpoint {}", id.argument));
}

Result<> Prompt::set_condition(const Request& request) {
  const auto [id, condition] = request.split();
  return point_named(id).and_then([&](StopPoint* point) {
    return session_.set_condition(*point, condition.argument).transform([&] {
      show_point(point->id);
    });
  });
}

Result<> Prompt::ignore(const Request& request) {
  const auto [id, count] = request.split();
  if (count.argument.empty()) return failure("usage: ignore ID COUNT");
  return point_named(id).and_then([&](StopPoint* point) {
    return count.count(0).transform([&](std::uint64_t hits) {
      point->hits_to_ignore = hits;
      show_point(point->id);
    });
  });
}

Result<> Prompt::remove_points(const Request& request) {
  if (!request.argument.empty()) {
    return point_named(request).transform([&](StopPoint* it) { session_.points().remove(it->id); });
  }
  session_.points().clear();
  return {};
}

}  // namespace borescope::replay
