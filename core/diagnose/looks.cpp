#include "core/diagnose/looks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnose/node_names.h"
#include "core/source/callees.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kMaxCallers = 4;

// The hooks see an await at the call that is its operand, and a heap at its keyword.
void move_to_operand(Place& place) {
  const source::Node wait = place.syntax().wait;
  if (!wait.is(source::Kind::kAwait, source::Kind::kYield) || !wait.first().is_call()) return;
  const std::size_t offset = source::focus_of(wait.first()).start();
  place.in_script = place.code->script.text.position_of(offset);
  place.known_syntax.reset();
}

// The call whose result the only waiter of a promise awaits.
const Place* awaited_call(const Promise& promise) {
  if (promise.derived.size() != 1 || promise.derived[0]->kind != Promise::Kind::kAwait)
    return nullptr;
  const Place* top = promise.derived[0]->stack->top();
  return top && top->syntax().awaited && top->syntax().call ? top : nullptr;
}

const Place* place_of(source::Node call, const Code& code, State& state) {
  const auto [known, is_new] = state.inferred_places.try_emplace(call);
  if (!is_new) return &known->second;
  const std::size_t offset = source::focus_of(call).start();
  return &(known->second = {code.location_at(offset), &code, code.script.text.position_of(offset)});
}

// The await shows where a promise was made, if that is in its operand or in what the operand calls.
std::vector<const Place*> origin_of(const Promise& leaf, State& state) {
  if (is_fetch(*leaf.derived[0])) return leaf.derived[0]->stack->frames;
  const Place* await = awaited_call(leaf);
  const auto calls = source::calls_behind(await ? await->syntax().call : source::Node());
  if (calls.empty() || !calls.back().is(source::Kind::kNew) ||
      source::called_word(calls.back()) != "Promise") {
    return {};
  }
  std::vector<const Place*> frames;
  for (const source::Node call : calls | std::views::drop(1) | std::views::reverse) {
    frames.push_back(place_of(call, *await->code, state));
  }
  for (const Promise* at = &leaf; at && awaited_call(*at) && frames.size() <= kMaxCallers;
       at = at->derived[0]->owner) {
    frames.push_back(awaited_call(*at));
  }
  return frames;
}

// The innermost await of the user's that leads to a promise, or else the nearest reaction.
const Stack* telling_waiter(const Promise& leaf) {
  constexpr int kMaxSteps = 32;
  const Promise* at = &leaf;
  for (int step = 0; at && step < kMaxSteps; ++step) {
    if (at->is_reaction() && at->stack->user_frame()) return at->stack;
    at = at->waiter();
  }
  return leaf.derived[0]->stack;
}

}  // namespace

void read_looks(Tables& tables, State& state) {
  tables.for_each_row("looks", [&](const Row& row) {
    const auto isolate = state.isolates.find(row.id("isolate"));
    if (isolate == state.isolates.end()) return;
    isolate->second.look = {row.number("watched_us"), row.id("by_likeness"), row.id("unplaced")};
  });
  std::set<const Place*> awaits;
  for (const Promise& promise : state.promises) {
    if (promise.isolate->look && promise.kind == Promise::Kind::kAwait)
      awaits.insert(promise.stack->top());
  }
  for (auto& [_, place] : state.places) {
    if (awaits.contains(&place)) move_to_operand(place);
  }
  // Promises are told apart by their stacks, so those of unknown origin get an empty one for each
  // place at which they are awaited.
  std::map<std::tuple<std::vector<const Place*>, const Stack*, Builtin>, const Stack*> stand_ins;
  for (Promise& promise : state.promises) {
    if (!promise.isolate->look || promise.stack->top() || promise.is_reaction() ||
        promise.derived.empty()) {
      continue;
    }
    const std::vector<const Place*> frames = origin_of(promise, state);
    const Builtin builtin = promise.stack->builtin;
    const Stack*& stack = stand_ins[{frames, telling_waiter(promise), builtin}];
    if (!stack) stack = &state.inferred_stacks.emplace_back(frames, builtin);
    promise.stack = stack;
  }
}

const char* why_at_rest(const WaitGraph& graph, const Isolate& isolate, const BlockedRoot& root,
                        const Promise* leaf) {
  if (!isolate.look || isolate.answered != Answer::kTask ||
      root.root.kind == Root::Kind::kBackground) {
    return nullptr;
  }
  if (root.root.kind == Root::Kind::kCall && leaf->is_held_by(ObjectKind::kTimer) &&
      leaf->holder->unref) {
    return "waits for something that was unref'd";
  }
  const auto is_new = [&](const Promise* step) { return step->time >= isolate.seen_at; };
  const bool has_moved =
      leaf ? is_new(leaf) || std::ranges::any_of(graph.start_of_chain(*root.promise), is_new)
           : root.root.age_seconds * 1e6 + 1 < isolate.look->watched;
  return isolate.look->watched != 0 && has_moved ? "has moved, or begun, between the two looks"
                                                 : nullptr;
}

std::vector<std::string> limits_of_looks(const State& state, const std::vector<Finding>& findings) {
  std::optional<Look> all;
  for (const auto& [_, isolate] : state.isolates) {
    if (!isolate.look) continue;
    const Look sum = all.value_or(Look());
    all = {isolate.look->watched, sum.by_likeness + isolate.look->by_likeness,
           sum.unplaced + isolate.look->unplaced};
  }
  if (!all) return {};
  std::vector<std::string> limits = {
      "A heap shows no past events, and no wait that has been garbage-collected. `borescope run` "
      "sees both."};
  if (all->watched == 0 && !std::ranges::all_of(findings, &Finding::certain)) {
    limits.emplace_back(
        "One look cannot tell what is stuck from what is in flight. `attach --for SECONDS` looks "
        "twice.");
  }
  if (std::ranges::contains(findings, Cause::kResolverDropped, &Finding::cause)) {
    limits.emplace_back(
        "Calls further in than a dropped promise's last await may have been collected with it.");
  }
  if (all->by_likeness != 0) {
    limits.push_back(
        fmt::format("To keep the pause short, {} calls were given the await of one like them.",
                    all->by_likeness));
  }
  if (all->unplaced != 0) {
    limits.push_back(fmt::format(
        "The awaits of {} calls were not found in time, and show as the start of their function.",
        all->unplaced));
  }
  return limits;
}

}  // namespace borescope::diagnose
