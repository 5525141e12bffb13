// Where a function that nothing calls might have been called.

#include <algorithm>
#include <cmath>

#include "core/source/conventions.h"
#include "core/source/names.h"
#include "core/source/obstacles.h"

namespace borescope::source {

bool ObstacleSearch::is_exported(Node function) const {
  if (!function.is_function()) return false;
  return is_public_method(function) ||
         std::ranges::any_of(flow_.arrivals(function), [](const Flow::Arrival& at) {
           return at.doubt == 0 && (at.node.parent().is(Kind::kExport, Kind::kExportName,
                                                        Kind::kObject, Kind::kPair) ||
                                    (at.node.role() == Role::kRight &&
                                     at.node.parent()[Role::kLeft].is(Kind::kMember)));
         });
}

// The most frequent call by the program of another method of the same class, if it has no call of
// this one.
Node ObstacleSearch::use_of_owner(Node method) const {
  const Node family = method.parent().is(Kind::kClassBody) ? method.parent() : method.function();
  Node use;
  const auto arrivals = flow_.arrivals(method);
  const auto is_the_programs = [&](const Flow::Arrival& at) {
    return call_of(at.node) && !is_a_librarys(at.node);
  };
  if (std::ranges::any_of(arrivals, is_the_programs)) return {};
  for (const Node sibling : family.own()) {
    for (const Node call : flow_.callers(sibling)) {
      if (!is_a_librarys(call) && receiver_of(call) && flow_.runs(call) > flow_.runs(use))
        use = call;
    }
  }
  return use;
}

// Whether the code of `from` calls `function`, itself or through a few others.
bool ObstacleSearch::leads_to(Node from, Node function) const {
  std::vector<Node> level{function};
  for (int depth = 0; depth < 3; ++depth) {
    std::vector<Node> above;
    for (const Node callee : level) {
      if (callee == from) return true;
      for (const Node call : flow_.callers(callee)) above.push_back(call.function());
    }
    level = std::move(above);
  }
  return std::ranges::contains(level, from);
}

// The last statement that ran in the function of `node`, where a call to follow it up would stand.
Node ObstacleSearch::last_statement_of(Node node) const {
  for (const Node later : node.function().own()) {
    if (later.is(Kind::kStatement, Kind::kFinally) && later.start() > node.start() &&
        flow_.runs(later) != 0)
      node = later;
  }
  return node;
}

// The variables and properties that a function goes by, itself or through its getters.
std::vector<Node> ObstacleSearch::shared_reads(Node function, int depth) const {
  std::vector<Node> reads;
  for (const Node read : function[Role::kBody].own()) {
    const bool is_shared = read.is(Kind::kMember) || (read.is(Kind::kName) && read.declaration() &&
                                                      !function.contains(read.declaration()));
    if (!is_shared || read.role() == Role::kCallee) continue;
    reads.push_back(read);
    for (const Node getter : flow_.getters(read)) {
      if (depth == 0 && getter.tree() == function.tree())
        reads.append_range(shared_reads(getter, depth + 1));
    }
  }
  return reads;
}

// The code that ran and changed what `function` works on, and did not go on to call it.
void ObstacleSearch::find_missing_call(Node function, double cost) {
  std::map<Node, std::pair<Node, std::set<std::string_view>>> changers;
  const auto add = [&](Node change, std::string_view what) {
    if (flow_.runs(change) == 0 || change.tree() != function.tree() || sets_up(change.function()))
      return;
    changers[change.function()].first = change;
    changers[change.function()].second.insert(what);
  };
  for (const Node read : shared_reads(function, 0)) {
    for (const Node writer : flow_.writers(read)) {
      // It is for the callers of a helper to follow it up.
      const Node changer = writer.function();
      const bool is_helper = !name_of_function(changer).empty() && !is_exported(changer) &&
                             flow_.callers(changer).size() > 1 && !leads_to(changer, function);
      if (!is_helper) add(writer, word_of(read));
      for (const Node call : is_helper ? flow_.callers(changer) : std::span<const Node>()) {
        add(call, word_of(read));
      }
    }
  }
  const auto is_followed_up = [&](const auto& entry) { return leads_to(entry.first, function); };
  const auto following = static_cast<double>(std::erase_if(changers, is_followed_up));
  std::erase_if(changers, [&](const auto& entry) { return leads_to(function, entry.first); });
  // The more of the others call it, the more this one stands out.
  const double spread = std::log2(static_cast<double>(changers.size()) / (following + 1));
  for (const auto& [changer, change] : changers) {
    found(ObstacleKind::kNoWakeUp, last_statement_of(change.first), function, 0,
          cost + spread * 0.6 + 1.0 / static_cast<double>(change.second.size() + 1));
  }
}

}  // namespace borescope::source
