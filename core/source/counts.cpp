#include "core/source/counts.h"

#include <algorithm>

namespace borescope::source {

void Counts::add_reading(std::vector<Range> ranges) {
  std::ranges::stable_sort(ranges, [](const Range& left, const Range& right) {
    return std::pair(left.start, right.end) < std::pair(right.start, left.end);
  });
  std::vector<Step>& steps = readings_.emplace_back();
  std::vector<Range> open;
  const auto close_until = [&](std::uint32_t offset) {
    while (!open.empty() && open.back().end <= offset) {
      const std::uint32_t end = open.back().end;
      open.pop_back();
      steps.push_back({end, open.empty() ? 0 : open.back().count});
    }
  };
  for (Range range : ranges) {
    close_until(range.start);
    if (!open.empty()) range.end = std::min(range.end, open.back().end);
    if (range.end <= range.start) continue;
    steps.push_back({range.start, range.count});
    open.push_back(range);
  }
  close_until(UINT32_MAX);
}

std::uint64_t Counts::at(std::uint32_t offset) const {
  std::uint64_t count = 0;
  for (const std::vector<Step>& steps : readings_) {
    const auto later = std::ranges::upper_bound(steps, offset, {}, &Step::from);
    if (later != steps.begin()) count += later[-1].count;
  }
  return count;
}

std::uint64_t Counts::calls(Node function) const {
  if (function.is_function()) return at(function[Role::kParameters].start());
  return function.tree() ? 1 : 0;
}

std::uint64_t Counts::runs(Node node) const {
  // A call is made only once its arguments have got past their awaits.
  if (node.is_call() && node[Role::kArguments]) return at(node.end() - 1);
  const bool is_declaration = node.is_function() && !node.parent().is(Kind::kArguments) &&
                              node.role() == Role::kNone && !node.parent().is(Kind::kReturn);
  if (is_declaration || (node.is_function() && node.role() == Role::kBody)) {
    return calls(node.function());
  }
  if (node.function().is(Kind::kProgram) && node.start() == 0) return 1;
  return at(node.is_function() ? node.start() - 1 : node.start());
}

}  // namespace borescope::source
