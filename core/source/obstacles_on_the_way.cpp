// What stood between the start of a function and a place in it.

#include <algorithm>
#include <cmath>

#include "core/source/conventions.h"
#include "core/source/names.h"
#include "core/source/obstacles.h"

namespace borescope::source {
namespace {

// What a reader would call the thing that a site does.
Node deed_at(Node site) {
  if (const Node call = call_of(site)) return call;
  if (site.parent().is(Kind::kArguments)) return site.parent().parent();
  return site;
}

}  // namespace

void ObstacleSearch::follow_site(Node site, double cost) {
  const Node function = site.function();
  const bool site_ran = flow_.runs(site) != 0;
  const Node deed = deed_at(site);
  if (flow_.calls(function) == 0) {
    if (flow_.runs(function) == 0) return push(Goal::Kind::kReach, function, cost);
    return push(Goal::Kind::kCall, function, cost + 0.3);
  }
  // What ran for other callers was turned away only at times, which says less.
  double here = cost + (site_ran ? 1 : 0);
  // Code that has put the resolver away was right not to call it at once.
  const auto is_here = [&](Node frame) { return frame.function() == function; };
  if (!held_by_.empty() && !site_ran && function.is_function() &&
      std::ranges::any_of(frames_, is_here))
    here += 2;
  if (!site_ran && is_done_another_way(deed)) here += 3;
  // In `f?.()`, the callee is the condition.
  if (site.is_call() && flow_.runs(site[Role::kCallee]) > flow_.runs(site) &&
      site.text().contains("?.")) {
    follow_condition(site, site[Role::kCallee], site,
                     flow_.runs(site[Role::kCallee]) - flow_.runs(site), here);
  }
  for (Node at = site; at && at != function; at = at.parent()) {
    const Node parent = at.parent();
    const std::uint64_t reached = flow_.runs(at);
    const bool is_branch = at.role() == Role::kThen || at.role() == Role::kElse ||
                           (at.role() == Role::kRight && parent.is(Kind::kBinary)) ||
                           at.is(Kind::kCase);
    const Node guard = at.is(Kind::kCase) ? parent.parent() : parent;
    const std::size_t before = obstacles_.size();
    if (is_branch && flow_.runs(guard.first()) > reached) {
      follow_condition(guard, guard.first(), deed, flow_.runs(guard.first()) - reached, here);
    } else if (parent.is_loop() && at.role() == Role::kBody && flow_.runs(parent) != 0) {
      const bool in_executor = function.parent().parent().is(Kind::kNew);
      if (!is_a_librarys(parent) && (reached == 0 || (in_executor && flow_.runs(parent) > 1))) {
        found(ObstacleKind::kEmptyLoop, parent, deed, flow_.runs(parent),
              here - (reached == 0 ? 0 : 1.5));
      }
      follow_data(parent.is(Kind::kForIn) ? parent[Role::kRight] : parent[Role::kCondition], deed,
                  here + 1, 0);
    } else if (parent.is(Kind::kTry) && at.role() == Role::kBody && at.next().is(Kind::kCatch)) {
      const std::uint64_t caught = flow_.runs(at.next()[Role::kBody]);
      const bool settles = std::ranges::any_of(at.next().all(), [](Node node) {
        const Node declaration = node.declaration();
        return node.role() == Role::kCallee &&
               declaration.function()[Role::kParameters].contains(declaration);
      });
      if (caught != 0 && !settles) found(ObstacleKind::kCaught, at.next(), deed, caught, cost);
    } else if (parent.is(Kind::kBlock, Kind::kProgram, Kind::kCase)) {
      follow_exits(at, deed, here);
    }
    if (obstacles_.size() != before) here += 1;
  }
  if (function.is_function()) push(Goal::Kind::kCall, function, here + (site_ran ? -0.7 : 1));
}

// Whether the same function has another call like this one, which did run.
bool ObstacleSearch::is_done_another_way(Node call) const {
  if (!call.is_call()) return false;
  const bool is_emit = called_word(call) == "emit";
  return std::ranges::any_of(call.function().own(), [&](Node other) {
    return other.is_call() && other[Role::kCallee].text() == call[Role::kCallee].text() &&
           (!is_emit || argument_of(other, 0).text() == argument_of(call, 0).text()) &&
           flow_.runs(other) != 0;
  });
}

void ObstacleSearch::follow_condition(Node guard, Node condition, Node site,
                                      std::uint64_t turned_away, double cost) {
  // A countdown is meant to turn away all but the last.
  const bool counts_down =
      std::ranges::any_of(condition.own(), [](Node node) { return node.is(Kind::kUpdate); });
  if (counts_down) cost += 1.6;
  if (chooses_a_variant(condition)) cost += std::min(cost, 3.0);
  found(ObstacleKind::kCondition, guard.is(Kind::kIf, Kind::kSwitch) ? guard : condition, site,
        turned_away, cost + 0.5);
  follow_data(condition, site, cost + 1, 0);
}

// The returns and awaits before a statement, where runs that began its block were lost.
void ObstacleSearch::follow_exits(Node statement, Node site, double cost) {
  for (Node earlier = statement.parent().first(); earlier && earlier != statement;
       earlier = earlier.next()) {
    if (earlier.is_function() || flow_.runs(earlier) <= flow_.runs(statement)) continue;
    for (const Node node : earlier.own()) {
      const std::uint64_t times = flow_.runs(node);
      if (times == 0) continue;
      // All that follows a stuck await has not run, so only a short way from there says anything.
      if (node.is(Kind::kAwait) && std::ranges::contains(frames_, node) && cost < 4 && !by_data_ &&
          flow_.calls(node.function()) == 1 && !is_a_librarys(node)) {
        found(ObstacleKind::kOwnAwait, node, site, times, cost);
      }
      if (node.is(Kind::kAwait) && flow_.runs(earlier) > flow_.runs(earlier.next()) &&
          earlier.is(Kind::kStatement, Kind::kLet, Kind::kVar) &&
          !std::ranges::contains(frames_, node)) {
        found(ObstacleKind::kSuspended, node, site, times, cost + 1.5);
      }
      if (!node.is(Kind::kReturn, Kind::kThrow, Kind::kContinue)) continue;
      found(ObstacleKind::kExit, node, site, times, cost + 0.5);
      Node guard = node;
      while (guard != earlier && !guard.is(Kind::kIf)) guard = guard.parent();
      follow_data(guard[Role::kCondition], site, cost + 1, 0);
    }
  }
}

// The writes that would have changed a condition's value.
void ObstacleSearch::follow_data(Node expression, Node site, double cost, int depth) {
  for (const Node read : expression.own()) {
    if (depth < 2 && read.is(Kind::kCall)) {
      for (const Node callee : flow_.callees(read)) {
        if (callee.end() - callee.start() < 300)
          follow_data(callee[Role::kBody], site, cost + 0.3, depth + 1);
      }
    }
    if (!read.is(Kind::kName, Kind::kMember) || read.role() == Role::kCallee) continue;
    for (const Node getter : depth < 2 ? flow_.getters(read) : std::span<const Node>()) {
      follow_data(getter[Role::kBody], site, cost + 0.3 + distance(read, getter), depth + 1);
    }
    const Node initial = read.declaration().parent()[Role::kValue];
    if (depth < 2 && initial && initial.function() == read.function())
      follow_data(initial, site, cost, depth + 1);
    judge_count(read, cost);
    const auto writers = flow_.writers(read);
    const bool was_by_data = std::exchange(by_data_, true);
    const double doubt = std::log2(static_cast<double>(writers.size()) + 1) * 0.4;
    for (const Node writer : writers) {
      const double there = cost + doubt + distance(read, writer);
      if (flow_.runs(writer) == 0) {
        push(Goal::Kind::kReach, writer, there + 0.5 + (handles_an_error(writer) ? 3 : 0));
      } else if (writer.function() != site.function()) {
        push(Goal::Kind::kReach, writer, there + 1.5);
      }
    }
    by_data_ = was_by_data;
  }
}

}  // namespace borescope::source
