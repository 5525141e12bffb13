#include "core/diagnose/culprits/lock_users.h"

#include <algorithm>
#include <set>

#include "core/source/callees.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;
using source::Role;
using source::target_of;

bool are_one_variable(Node one, Node other) {
  return one.text() == other.text() && one.declaration() == other.declaration();
}

bool is_fixed(Node name) {
  return name.is(Kind::kName) && !name.declaration().function().is_function();
}

// Many objects have a `lock`, so that its owner counts too where that is plain to see.
bool are_one_lock(Node one, Node other) {
  if (source::word_of(one) != source::word_of(other)) return false;
  const Node first = one[Role::kObject];
  const Node second = other[Role::kObject];
  if (first.is(Kind::kThis) && second.is(Kind::kThis))
    return source::class_around(first) == source::class_around(second);
  if (one.tree() != other.tree()) return true;
  if (one.is(Kind::kName) && other.is(Kind::kName)) return are_one_variable(one, other);
  return !is_fixed(first) || !is_fixed(second) || are_one_variable(first, second);
}

// The calls on the same lock. None, if its name is too common to follow.
std::vector<std::pair<Node, const Code*>> calls_beside(Node asker, const Isolate& isolate) {
  constexpr std::size_t kMaxMentions = 200'000;
  constexpr std::size_t kMaxCalls = 100;
  const std::string_view name = source::word_of(target_of(asker));
  std::vector<std::pair<Node, const Code*>> calls;
  std::size_t mentions = 0;
  for (const Code* code : isolate.own_scripts) {
    const std::string& text = code->script.text.text();
    for (std::size_t at = text.find(name); at != text.npos;
         at = text.find(name, at + name.size())) {
      if (++mentions > kMaxMentions || calls.size() > kMaxCalls) return {};
      Node lock = code->tree().at(at);
      if (lock.text() != name) continue;
      if (lock.is(Kind::kProperty)) lock = lock.parent();
      const Node call = source::call_at(lock.role() == Role::kObject ? lock.parent() : lock);
      if (call.is(Kind::kCall) && target_of(call) == lock && are_one_lock(lock, target_of(asker)))
        calls.emplace_back(call, code);
    }
  }
  return calls;
}

bool passes_on_a_parameter(Node call) {
  return std::ranges::any_of(call[Role::kArguments].children(), source::is_parameter);
}

// A helper that is given the lock too may have another one at each call.
std::vector<Node> work_of(Node call) {
  if (source::adds_listener(call)) return {};
  const Node owner = source::base_of(target_of(call));
  if (source::is_parameter(owner) && passes_on_a_parameter(call)) return {};
  return source::functions_given_to(call);
}

bool is_given_work(Node call) {
  return !work_of(call).empty();
}

LockUsers users_beside(Node asker, const Isolate& isolate) {
  const std::string_view name = source::word_of(target_of(asker));
  if (name.empty() || !asker.is(Kind::kCall) || (!is_waited_for(asker) && !is_given_work(asker)))
    return {};
  LockUsers users;
  std::vector<Holding> unpaired;
  for (const auto& [call, code] : calls_beside(asker, isolate)) {
    Holding holding = surely_paired(call, code);
    if (holding.releases.empty() && is_given_work(call)) {
      users.runners.push_back(call);
    } else {
      (holding.releases.empty() ? unpaired : users.holdings).push_back(std::move(holding));
    }
  }
  const auto takes = [&, paired = users.holdings](Node call) {
    return std::ranges::any_of(paired, [&](const Holding& holding) {
      return source::called_word(holding.call) == source::called_word(call);
    });
  };
  for (Holding& holding : unpaired) {
    if (!takes(holding.call)) {
      // That may be work, from callers that are out of sight.
      users.is_handed_on = users.is_handed_on || passes_on_a_parameter(holding.call);
    } else if (has_unused_handle(holding)) {
      users.holdings.push_back(std::move(holding));
    } else {
      users.is_handed_on = true;
    }
  }
  if (!takes(asker) && !std::ranges::contains(users.runners, asker)) return {};
  users.asker = asker;
  return users;
}

// Whether a function that a call is given has `wait` in it, or calls the function that has.
bool runs(Node call, Node wait) {
  return std::ranges::any_of(work_of(call), [&](Node work) {
    return work.contains(wait) || std::ranges::any_of(work.own(), [&](Node node) {
             return source::function_called_by(node).contains(wait);
           });
  });
}

}  // namespace

const Place* own_await(const Promise& step) {
  const Place* top = step.kind == Promise::Kind::kAwait ? step.stack->top() : nullptr;
  return top && top->is_user() ? top : nullptr;
}

Holding surely_paired(Node call, const Code* code) {
  Holding holding = holding_at(call, code);
  std::erase_if(holding.releases, [&](Node release) {
    return release.is_call() && !is_opposite(release) &&
           (!holding.handle || release[Role::kCallee].declaration() != holding.handle);
  });
  return holding;
}

Node LockUsers::entry_of(const Promise& step) const {
  const Place* place = step.is_reaction() ? step.stack->top() : nullptr;
  if (!place || !place->is_user()) return {};
  for (const Holding& holding : holdings) {
    if (lies_inside(holding, place->syntax().wait)) return holding.call;
  }
  const auto runner =
      std::ranges::find_if(runners, [&](Node call) { return runs(call, place->syntax().node); });
  return runner == runners.end() ? Node() : *runner;
}

LockUsers lock_users(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  if (leaf.is_held_by_the_host() || !leaf.resolver || leaf.is_reached_by(Reach::kNobody)) return {};
  // The lock may be the user's own code, and then the innermost awaits are its methods'.
  Node inner;
  for (const Promise* step : chain | std::views::reverse | std::views::take(12)) {
    const Place* place = own_await(*step);
    if (!place) continue;
    const std::vector<Node> calls = source::calls_behind(place->syntax().call);
    if (calls.empty() || !place->syntax().awaited ||
        (inner && source::name_of_function(inner) != source::called_word(calls.back()))) {
      break;
    }
    for (const Node call : calls | std::views::reverse) {
      auto& known = leaf.isolate->known_lock_users[call];
      if (!known) known = std::make_shared<LockUsers>(users_beside(call, *leaf.isolate));
      if (known->asker) return *known;
    }
    inner = calls[0].function();
  }
  return {};
}

bool have_different_keys(Node one, Node other) {
  const Node first = source::argument_of(one, 0);
  const Node second = source::argument_of(other, 0);
  if (first.is(Kind::kString) && second.is(Kind::kString))
    return source::word_of(first) != source::word_of(second);
  const auto is_key = [](Node name) {
    return is_fixed(name) && name.next() && !source::function_named_by(name);
  };
  return is_key(first) && is_key(second) && first.tree() == second.tree() &&
         source::function_named_by(first.next()) && !are_one_variable(first, second);
}

Node earlier_entry(const LockUsers& users, PromiseSpan chain) {
  bool has_asked_before = false;
  for (const Promise* step : chain.last(std::min<std::size_t>(chain.size(), 64))) {
    const Place* place = own_await(*step);
    if (!place) continue;
    const Node entry = users.entry_of(*step);
    const bool is_the_same = entry && target_of(entry).text() == target_of(users.asker).text() &&
                             !have_different_keys(entry, users.asker);
    if (is_the_same && std::ranges::contains(users.holdings, entry, &Holding::call)) return entry;
    // Its work may be called from elsewhere too, and another method may not queue at all.
    if (is_the_same && has_asked_before &&
        source::called_word(entry) == source::called_word(users.asker)) {
      return entry;
    }
    has_asked_before =
        has_asked_before || std::ranges::any_of(users.runners, [&](Node runner) {
          return place->syntax().wait.contains(runner) ||
                 std::ranges::contains(source::calls_behind(place->syntax().call), runner);
        });
  }
  return {};
}

std::vector<const Promise*> waits_inside(const LockUsers& users, const Isolate& isolate) {
  std::set<const Stack*> known;
  std::vector<const Promise*> waits;
  for (const Promise* promise : users.asker ? isolate.promises : std::vector<const Promise*>()) {
    if (!promise->is_reaction() || !known.insert(promise->stack).second) continue;
    if (users.entry_of(*promise)) waits.push_back(promise);
  }
  return waits;
}

std::vector<const Promise*> waits_of_other_holders(const LockUsers& users, PromiseSpan chain) {
  std::vector<const Promise*> waits = waits_inside(users, *chain.back()->isolate);
  std::erase_if(waits, [&](const Promise* wait) {
    return std::ranges::contains(chain, wait->stack, &Promise::stack) ||
           have_different_keys(users.entry_of(*wait), users.asker);
  });
  return waits;
}

}  // namespace borescope::diagnose
