#include "core/diagnose/wait_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "core/diagnose/report.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kMaxDepth = 100;

using Group = std::vector<const Promise*>;

bool is_shown(const Promise& promise) {
  const Place* top = promise.stack->top();
  return promise.kind == Promise::Kind::kAwait && top && !top->is_runtime();
}

std::uint64_t count_of(const Group& group) {
  std::uint64_t count = 0;
  for (const Promise* each : group) count += each->count;
  return count;
}

class TreeBuilder {
 public:
  TreeBuilder(const State& state, const WaitGraph& graph)
      : graph_(graph), expanded_(state.promises.size()) {
    Group awaits;
    for (const Promise& promise : state.promises) {
      if (is_shown(promise)) awaits.push_back(&promise);
    }
    std::vector<bool> is_inner(state.promises.size());
    for (const Promise* inner : below(awaits)) is_inner[inner->index] = true;
    Group outermost = awaits;
    std::erase_if(outermost, [&](const Promise* wait) { return is_inner[wait->index]; });
    std::vector<Group> tops = grouped(outermost);
    // What two trees share is shown in the first, which had better be the user's.
    std::ranges::stable_partition(tops,
                                  [](const Group& top) { return top[0]->stack->top()->is_user(); });
    for (const Group& group : tops) add(group, 0);
    // What is left is a cycle for which nothing else waits, or lies too deep.
    for (const Promise* wait : awaits) {
      if (!expanded_[wait->index]) add({wait}, 0);
    }
  }

  std::vector<Branch> branches;

 private:
  Group waits_of(const Promise& promise) const {
    if (promise.is_reaction() && promise.status == Promise::Status::kPending) {
      return promise.parent ? Group{promise.parent} : Group();
    }
    const Promise* next = graph_.outcome(promise).next;
    const bool is_implied = promise.owned.empty() && next && !is_held_behind(promise, *next);
    return is_implied ? Group{next} : promise.owned;
  }

  // The nearest awaits that `waiters` lead to, and the promises at which they end without one.
  Group below(const Group& waiters) const {
    Group found;
    Group next;
    std::unordered_set<const Promise*> seen;
    for (const Promise* waiter : waiters) next.append_range(waits_of(*waiter));
    for (std::size_t index = 0; index < next.size(); ++index) {
      const Promise* promise = next[index];
      if (!seen.insert(promise).second) continue;
      const Group further = is_shown(*promise) ? Group() : waits_of(*promise);
      if (further.empty()) found.push_back(promise);
      next.append_range(further);
    }
    return found;
  }

  // The largest group comes first.
  std::vector<Group> grouped(const Group& promises) const {
    std::map<std::tuple<const Place*, bool, Ending>, std::size_t> positions;
    std::vector<Group> groups;
    for (const Promise* each : promises) {
      const bool shown = is_shown(*each);
      const auto [known, is_new] = positions.try_emplace(
          {shown ? each->stack->top() : each->stack->program_frame(), expanded_[each->index],
           shown ? Ending::kCycle : graph_.outcome(*each).ending},
          groups.size());
      (is_new ? groups.emplace_back() : groups[known->second]).push_back(each);
    }
    std::ranges::stable_sort(groups, std::greater(), count_of);
    return groups;
  }

  std::string what_it_is(const Promise& end) const {
    const Ending ending = graph_.outcome(end).ending;
    if (ending == Ending::kRunning || ending == Ending::kQueued) return "code that is about to run";
    if (ending == Ending::kDropped) return "a promise that nothing can settle";
    if (end.resolver && !end.resolver->path.empty()) {
      return "a promise held by " + spelled_path(end.resolver->path);
    }
    return ending <= Ending::kNative ? "a promise of the host's" : "a promise";
  }

  void add_end(const Group& ends, std::size_t depth) {
    const Promise& end = **std::ranges::max_element(
        ends, {}, [](const Promise* each) { return each->resolver != nullptr; });
    const Place* origin = end.stack->program_frame();
    branches.push_back({depth, what_it_is(end),
                        origin ? std::optional(origin->shown()) : std::nullopt, count_of(ends)});
  }

  void add(Group group, std::size_t depth) {
    if (!is_shown(*group[0])) return add_end(group, depth);
    const Place* place = group[0]->stack->top();
    const Location& at = place->syntax().await ? *place->syntax().await : place->shown();
    const bool is_module = group[0]->owner && group[0]->owner->kind == Promise::Kind::kModule;
    const char* unnamed = is_module ? "(top level)" : "(anonymous)";
    Branch branch{depth, at.function.empty() ? unnamed : at.function, at, count_of(group)};
    std::erase_if(group, [&](const Promise* each) { return expanded_[each->index]; });
    std::vector<Group> inner;
    std::uint64_t levels = 0;
    // A recursion is one branch, however deep it is.
    for (; !group.empty(); ++levels) {
      for (const Promise* each : group) expanded_[each->index] = true;
      inner = grouped(below(group));
      const Promise* only = inner.size() == 1 ? inner[0][0] : nullptr;
      const bool recurs =
          only && is_shown(*only) && only->stack->top() == place && !expanded_[only->index];
      group = recurs ? inner[0] : Group();
    }
    if (levels == 0) branch.what += ", as above";
    if (levels > 1) branch.what += fmt::format(", {} calls deep", levels);
    if (depth == kMaxDepth && !inner.empty()) branch.what += ", continued below";
    branches.push_back(std::move(branch));
    if (depth == kMaxDepth) return;
    for (Group& each : inner) add(std::move(each), depth + 1);
  }

  const WaitGraph& graph_;
  std::vector<bool> expanded_;
};

}  // namespace

std::vector<Branch> wait_tree(const State& state, const WaitGraph& graph) {
  return TreeBuilder(state, graph).branches;
}

}  // namespace borescope::diagnose
