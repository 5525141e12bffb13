#include "core/diagnose/links.h"

#include <algorithm>
#include <set>

namespace borescope::diagnose {
namespace {

using Verb = Link::Verb;

struct Wait {
  const Location* at;
  Link::Verb verb;
  const Promise* promise;
  std::uint64_t repeats = 1;
};

const Location& keyword_of(const Place* operand) {
  const Syntax& syntax = operand->syntax();
  return syntax.await ? *syntax.await : syntax.shown;
}

bool is_same_place(const Location& one, const Location& other) {
  return one.line == other.line && one.column == other.column && one.file == other.file;
}

// A loader such as tsx wraps a module in a function, which it calls from a line of its own.
const Place* top_level_as_written(const Promise& promise) {
  const auto& frames = promise.stack->frames;
  const auto outer = std::ranges::find(frames, promise.top_level);
  if (promise.top_level->is_user() || outer == frames.end() || outer - frames.begin() < 2) {
    return promise.top_level;
  }
  return outer[-1]->is_user() && outer[-1]->code == (*outer)->code ? outer[-1] : promise.top_level;
}

class WaitList {
 public:
  void add(const Promise& promise, const Promise* waiter, const Promise* next) {
    const Place* top = promise.stack->top();
    if (!top) return;
    if (promise.kind == Promise::Kind::kAwait) return push(keyword_of(top), Verb::kAwaits, promise);
    if (promise.kind == Promise::Kind::kThen) {
      // A combinator's or an adoption's own `then` was written by nobody.
      if (promise.link == Promise::Link::kNone) push_new(top, Verb::kWaitsFor, promise);
      return;
    }
    if (promise.kind == Promise::Kind::kModule) return;
    if (!waiter && promise.top_level && !promise.top_level->syntax().awaited &&
        promise.top_level != top) {
      push_new(top_level_as_written(promise), Verb::kCalls, promise);
      // With no await anywhere, the first reaction is what is stuck.
      if (!next && !promise.derived.empty()) add(*promise.derived[0], &promise, nullptr);
    }
    if (waiter && waiter->link == Promise::Link::kExecutor) add_compiled_await(promise, *waiter);
    if (next && next->link == Promise::Link::kMember && next->owner == &promise) {
      push_new(top, promise.needs_only_one() ? Verb::kWaitsForAny : Verb::kWaitsForAll, promise);
    }
  }

  std::vector<Wait> waits;

 private:
  // Where `await` became `yield`, only the stack that made the operand still shows the line.
  void add_compiled_await(const Promise& operand, const Promise& then) {
    const auto& frames = operand.stack->frames;
    auto caller =
        std::ranges::find_if(frames, [](const Place* at) { return at->syntax().awaited; });
    if (caller == frames.end() && then.stack->top() && !then.stack->top()->is_user()) {
      // A state machine has no `yield` either. Its body is what the compiler's helper called.
      caller = std::ranges::adjacent_find(frames, [&](const Place* frame, const Place* outer) {
        return frame->is_user() && outer->location.origin == Location::Origin::kLibrary;
      });
    }
    if (caller != frames.end() && !seen_.contains(key_of(keyword_of(*caller)))) {
      push(keyword_of(*caller), Verb::kAwaits, then);
    } else if (const Place* site = then.stack->top(); site && site->is_user()) {
      push_new(site, Verb::kWaitsFor, then);
    }
  }

  using Key = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;

  static Key key_of(const Location& at) { return {at.file, at.line, at.column}; }

  void push(const Location& at, Verb verb, const Promise& promise) {
    seen_.insert(key_of(at));
    waits.push_back({&at, verb, &promise});
  }

  void push_new(const Place* place, Verb verb, const Promise& promise) {
    const bool same_line = !waits.empty() && waits.back().at->line == place->location.line &&
                           waits.back().at->file == place->location.file;
    if (!same_line) push(place->shown(), verb, promise);
  }

  std::set<Key> seen_;
};

// Folds a recursion, through up to a few places, into one round of it.
std::vector<Wait> folded(const std::vector<Wait>& waits) {
  constexpr std::size_t kLongestRound = 8;
  constexpr std::size_t kLeastRounds = 4;
  const auto same = [&](std::size_t left, std::size_t right) {
    return is_same_place(*waits[left].at, *waits[right].at);
  };
  std::vector<Wait> result;
  for (std::size_t at = 0; at < waits.size();) {
    std::size_t round = 1;
    std::size_t rounds = 1;
    for (std::size_t length = 1; length <= kLongestRound && rounds == 1; ++length) {
      std::size_t end = at + length;
      while (end < waits.size() && same(end, end - length)) ++end;
      if ((end - at) / length >= kLeastRounds)
        std::tie(round, rounds) = std::pair(length, (end - at) / length);
    }
    for (std::size_t index = at; index < at + round; ++index) {
      result.emplace_back(waits[index]).repeats = rounds;
    }
    at += round * rounds;
  }
  return result;
}

}  // namespace

void add_links(const WaitGraph::Chain& chain, Finding& finding) {
  WaitList list;
  const std::vector<const Promise*>& promises = chain.promises;
  const Promise* first_in_cycle = nullptr;
  bool in_cycle = false;
  for (std::size_t index = 0; index < promises.size(); ++index) {
    const std::size_t before = list.waits.size();
    // The call that waits there is the one that has the resolver.
    if (index != 0 && !chain.cycle_to && is_held_behind(*promises[index - 1], *promises[index]) &&
        !promises[index]->derived.empty()) {
      list.add(*promises[index]->derived[0], promises[index - 1], nullptr);
    }
    list.add(*promises[index], index == 0 ? nullptr : promises[index - 1],
             index + 1 < promises.size() ? promises[index + 1] : nullptr);
    in_cycle = in_cycle || promises[index] == chain.cycle_to;
    if (in_cycle && !first_in_cycle && list.waits.size() > before &&
        list.waits.back().at->origin != Location::Origin::kRuntime) {
      first_in_cycle = list.waits.back().promise;
    }
  }
  // Node's own awaits have no source to show, and nothing to change.
  const auto is_runtime = [](const Wait& wait) {
    return wait.at->origin == Location::Origin::kRuntime;
  };
  if (!std::ranges::all_of(list.waits, is_runtime)) std::erase_if(list.waits, is_runtime);
  for (const Wait& wait : folded(list.waits)) {
    if (wait.promise == first_in_cycle) finding.cycle_to = finding.chain.size();
    finding.chain.push_back(
        {*wait.at, wait.verb, wait.promise->id, wait.promise->time, wait.repeats});
  }
  if (chain.cycle_to && !finding.cycle_to && !finding.chain.empty()) {
    finding.cycle_to = finding.chain.size() - 1;
  }
}

}  // namespace borescope::diagnose
