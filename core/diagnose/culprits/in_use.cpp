#include "core/diagnose/culprits/in_use.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnose/culprits/lock_users.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;

// Whether a `finally` gives it back on every path, with nothing that could throw before its `try`.
bool cannot_leak(const Holding& holding) {
  return std::ranges::any_of(holding.releases, [&](Node release) {
    const Node statement = release.parent().is(Kind::kAwait, Kind::kYield)
                               ? release.parent().parent()
                               : release.parent();
    const Node clause = statement.parent().parent();
    if (!clause.is(Kind::kFinally) || statement.parent().first() != statement) return false;
    const Node guarded = clause.parent();
    return std::ranges::any_of(guarded.parent().children(), [&](Node before) {
      return before.contains(holding.call) && (before == guarded || before.next() == guarded);
    });
  });
}

// Unlike a listener, or what stands in a function that may be called again to retry.
bool comes_once(Node callback, const Holding& holding) {
  for (; !holding.is_made_by(callback); callback = callback.function()) {
    const Node taker = callback.parent().parent();
    if (!callback.parent().is(Kind::kArguments) || source::adds_listener(taker) ||
        source::called_word(taker) == "setInterval" || callback[source::Role::kName]) {
      return false;
    }
  }
  return true;
}

// Whether a callback has come, and has neither released nor made a further one that would.
bool has_missed_its_turn(Node callback, const Holding& holding, const source::Counts& counts) {
  std::uint64_t passed_on = 0;
  for (Node step : holding.releases) {
    while (step && step.function() != callback) step = step.function();
    // A release elsewhere may be the reason.
    if (!step) return false;
    passed_on += counts.runs(step);
  }
  // Of several that were handed out, only the last may be meant to release.
  const std::uint64_t came = counts.calls(callback);
  return comes_once(callback, holding) && came >= counts.runs(callback) && came > passed_on;
}

// A callback counts only if it holds every release, so those around any one of them will do.
bool is_too_late(const Holding& holding, const source::Counts& counts) {
  const Node release = holding.releases.empty() ? Node() : holding.releases[0];
  for (Node at = release.function(); at && !holding.is_made_by(at); at = at.function()) {
    if (has_missed_its_turn(at, holding, counts)) return true;
  }
  return false;
}

std::vector<Holding> holdings_released_later(PromiseSpan chain) {
  std::vector<Holding> holdings = takers_for(chain);
  std::erase_if(holdings, [&](const Holding& holding) {
    return !may_be_released_later(holding, *chain.back()->isolate);
  });
  return holdings;
}

}  // namespace

std::optional<std::uint64_t> too_few_releases(const Holding& holding, const Isolate& isolate) {
  const source::Counts* counts = holding.counts_in(isolate);
  if (!counts) return {};
  std::uint64_t released = 0;
  for (const Node release : holding.releases_anywhere()) released += counts->runs(release);
  return released < holding.taken ? std::optional(released) : std::nullopt;
}

bool is_under_way(const Holding& holding, const Isolate& isolate) {
  // An await that was compiled to a `yield` leaves no promise at its place.
  if (cannot_leak(holding) && too_few_releases(holding, isolate)) return true;
  return std::ranges::any_of(isolate.promises, [&](const Promise* promise) {
    return promise->kind == Promise::Kind::kAwait && step_inside(holding, {&promise, 1});
  });
}

bool may_be_released_later(const Holding& holding, const Isolate& isolate) {
  if (!isolate.loop_alive) return false;
  if (hands_on_its_release(holding)) return true;
  const source::Counts* counts = holding.counts_in(isolate);
  if (counts && (!too_few_releases(holding, isolate) || is_too_late(holding, *counts)))
    return false;
  return std::ranges::any_of(holding.releases_anywhere(),
                             [&](Node release) { return !holding.is_made_by(release.function()); });
}

bool is_in_use(PromiseSpan chain) {
  const Isolate& isolate = *chain.back()->isolate;
  const auto is_held = [&](const Holding& holding) {
    return is_under_way(holding, isolate) || may_be_released_later(holding, isolate);
  };
  if (std::ranges::any_of(takers_for(chain), is_held)) return true;
  // What the program's own code has made, outside any pair of calls, is seldom a place in a queue.
  const Place* maker = chain.back()->stack->top();
  if (!isolate.look && (!maker || maker->is_user())) return false;
  return !waits_of_other_holders(lock_users(chain), chain).empty();
}

std::vector<Clue> clues_to_holders(PromiseSpan chain, const State& state) {
  if (!is_in_use(chain)) return {};
  std::vector<Clue> clues;
  const LockUsers users = lock_users(chain);
  std::set<std::uint32_t> lines;
  for (const Promise* wait : waits_of_other_holders(users, chain) | std::views::take(2)) {
    if (!lines.insert(wait->stack->top()->shown().line).second) continue;
    clues.push_back(
        clue_at(fmt::format("a call that got past {} waits here, and has not let go",
                            source::quoted(users.entry_of(*wait)[source::Role::kCallee])),
                *wait->stack, wait->time));
  }
  if (!clues.empty() || is_a_leaked_lock(chain)) return clues;
  for (const Holding& holding : holdings_released_later(chain) | std::views::take(2)) {
    clues.push_back({"this took what the promise waits for, and left giving it back to later code",
                     state.location_of(holding.call), holding.time});
  }
  return clues;
}

}  // namespace borescope::diagnose
