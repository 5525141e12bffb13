// Which of the user's points the run has come to.

#include <algorithm>

#include "core/base/text.h"
#include "core/debug/debugger.h"
#include "core/debug/values/scope.h"

namespace borescope::replay {
namespace {

using interp::StopReason;

bool needs_frame(const Expression& expression) {
  return expression.kind == Expression::Kind::kLocal ||
         expression.kind == Expression::Kind::kStack ||
         (expression.variable != nullptr && expression.variable->block != nullptr) ||
         std::ranges::any_of(expression.operands, needs_frame);
}

// A doubled brace, and one that is not closed, stand for themselves.
std::string with_values(std::string_view message, const Scope& scope) {
  std::string text;
  while (!message.empty()) {
    const std::size_t end = message.starts_with('{') ? message.find('}') : message.npos;
    const bool is_doubled = message.starts_with("{{") || message.starts_with("}}");
    if (is_doubled || end == message.npos) {
      text += message.front();
      message.remove_prefix(is_doubled ? 2 : 1);
      continue;
    }
    const Result<Datum> datum = scope.evaluate(message.substr(1, end - 1));
    text +=
        datum ? datum_text(scope.reader(), *datum) : "<" + printable(datum.error().message) + ">";
    message.remove_prefix(end + 1);
  }
  return text;
}

}  // namespace

// A condition that cannot be evaluated stops the run, since passing over it could hide the hit.
void Debugger::add_if_met(Hit hit, const StopPoint& point, std::size_t location,
                          std::vector<Hit>& hits) const {
  hit.stop.point = point.id;
  if (point.conditions) {
    const auto& [expression, block] = (*point.conditions)[location];
    const std::optional<std::uint32_t> frame =
        point.place ? point.condition_frame.find(thread_) : 0;
    const Result<bool> is_met = expression.and_then([&](const Expression& it) -> Result<bool> {
      if (!frame && needs_frame(it)) {
        return failure("the call whose variables it names is not running: $_ is the watched value");
      }
      return Scope(store_, thread_, symbols(), frame.value_or(0), block).holds(it);
    });
    if (is_met && !*is_met) return;
    if (!is_met) hit.stop.problem = "its condition cannot be tested: " + is_met.error().message;
  }
  if (!point.message.empty() && hit.stop.problem.empty()) {
    const auto [module, offset] = point.locations[location];
    const dwarf::Block* block = symbols().of(*module).debug_info().block_at(offset);
    hit.message = with_values(point.message, Scope(store_, thread_, symbols(), 0, block));
  }
  hits.push_back(std::move(hit));
}

void Debugger::add_breakpoint_hits(const Triggers& triggers, std::vector<Hit>& hits) const {
  if (!thread_.is_at_breakpoint()) return;
  const interp::FrameInfo frame = thread_.frame(0);
  const interp::CodeLocation here{frame.function->instance->module.get(), frame.offset};
  const Hit hit{step(), {StopReason::kBreakpoint}};
  for (const StopPoint& point : points_.all()) {
    const auto found = std::ranges::find(point.locations, here);
    if (!triggers.are_users || found == point.locations.end()) continue;
    add_if_met(hit, point, found - point.locations.begin(), hits);
  }
  const bool is_in_frame = !triggers.goal_frame || triggers.goal_frame->find(thread_) == 0U;
  if (is_in_frame && std::ranges::binary_search(triggers.goals, here)) hits.push_back(hit);
}

void Debugger::add_effect_hits(const Triggers& triggers, std::vector<Hit>& hits) const {
  const std::optional<interp::Place>& written = thread_.watch_hit();
  const std::optional<std::uint64_t> thrown = triggers.throws ? thread_.throw_hit() : std::nullopt;
  if (!written && !thrown) return;
  const Hit write{step() - 1, {StopReason::kWatchpoint, 0, written}};
  if (!triggers.are_users) return hits.push_back(write);
  for (const StopPoint& point : points_.all()) {
    if (written && point.place && point.place->overlaps(*written))
      add_if_met(write, point, 0, hits);
    if (thrown && point.is_for_throws()) {
      hits.push_back({*thrown, {StopReason::kThrown, point.id}});
    }
  }
}

// The first that is neither to be ignored nor only logged.
std::optional<Debugger::Hit> Debugger::take_first(std::span<const Hit> hits) {
  for (const Hit& hit : hits) {
    StopPoint* point = points_.find(hit.stop.point);
    if (point != nullptr && point->hits_to_ignore != 0) {
      --point->hits_to_ignore;
    } else if (hit.message) {
      log_(*hit.message);
    } else {
      return hit;
    }
  }
  return std::nullopt;
}

}  // namespace borescope::replay
