#include "core/debug/stop_points.h"

#include <algorithm>

namespace borescope::replay {
namespace {

// A function can begin with code that was inlined into it, whose names the user does not mean.
const dwarf::Block* block_of_function(const dwarf::Block* innermost, std::string_view function) {
  for (const dwarf::Block* block = innermost; block != nullptr; block = block->routine().parent) {
    if (dwarf::is_named(block->routine().name, function)) return block;
  }
  return innermost;
}

}  // namespace

Result<> StopPoint::set_condition(std::string_view text, const Symbols& symbols) {
  if (locations.empty()) return failure("only a breakpoint or a watchpoint takes a condition");
  std::vector<Condition> parsed;
  for (const auto [module, offset] : locations) {
    if (text.empty()) break;
    CodeScope scope = CodeScope::at(symbols.of(*module), offset);
    scope.block = block_of_function(scope.block, function);
    parsed.push_back({parse_expression(text, scope), scope.block});
  }
  const auto is_sound = [](const Condition& each) { return each.expression.has_value(); };
  if (!parsed.empty() && std::ranges::none_of(parsed, is_sound)) {
    return std::unexpected(parsed.front().expression.error());
  }
  condition_text = text;
  conditions = text.empty() ? nullptr : std::make_shared<std::vector<Condition>>(std::move(parsed));
  return {};
}

Result<> StopPoint::set_condition(std::string_view text, CodeScope scope, Activation frame) {
  scope.watched = watched;
  const Result<Expression> parsed = parse_expression(text, scope);
  if (!parsed && !text.empty()) return std::unexpected(parsed.error());
  condition_text = text;
  conditions = text.empty()
                   ? nullptr
                   : std::make_shared<std::vector<Condition>>(1, Condition{parsed, scope.block});
  condition_frame = frame;
  return {};
}

std::string_view StopPoint::kind() const {
  if (place) return "Watchpoint";
  if (locations.empty()) return "Catchpoint";
  if (!message.empty()) return "Log point";
  return is_temporary ? "Temporary breakpoint" : "Breakpoint";
}

std::string StopPoint::describe() const {
  return condition_text.empty() ? label : label + " if " + condition_text;
}

StopPoint* StopPoints::find(std::uint64_t id) {
  const auto found = std::ranges::find(points_, id, &StopPoint::id);
  return found == points_.end() ? nullptr : &*found;
}

const StopPoint* StopPoints::find(std::uint64_t id) const {
  return const_cast<StopPoints*>(this)->find(id);
}

bool StopPoints::breaks_at(interp::CodeLocation location) const {
  return std::ranges::any_of(points_, [&](const StopPoint& point) {
    return std::ranges::contains(point.locations, location);
  });
}

bool StopPoints::watches(const interp::Place& place) const {
  return std::ranges::any_of(
      points_, [&](const StopPoint& point) { return point.place && point.place->overlaps(place); });
}

std::uint32_t StopPoints::add(StopPoint point) {
  point.id = ++last_id_;
  points_.push_back(std::move(point));
  return last_id_;
}

void StopPoints::toggle_watchpoint(const interp::Place& place, std::string label) {
  if (remove_if(
          [&](const StopPoint& point) { return point.place && point.place->overlaps(place); })) {
    return;
  }
  add({.label = std::move(label), .place = place});
}

bool StopPoints::remove(std::uint64_t id) {
  return remove_if([&](const StopPoint& point) { return point.id == id; });
}

bool StopPoints::remove_if(const std::function<bool(const StopPoint&)>& is_unwanted) {
  return std::erase_if(points_, is_unwanted) != 0;
}

void StopPoints::move_to(const Symbols& before, const Symbols& after) {
  for (StopPoint& point : points_) {
    for (interp::CodeLocation& location : point.locations) {
      const auto old = std::ranges::find(before.modules(), location.module,
                                         [](const auto& each) { return each->module.get(); });
      location.module = after.modules()[old - before.modules().begin()]->module.get();
    }
    // These point into the old modules' DWARF.
    const std::string text = std::exchange(point.condition_text, {});
    point.conditions.reset();
    point.watched.reset();
    std::ignore = point.set_condition(text, after);
  }
}

}  // namespace borescope::replay
