#include "core/diagnose/wait_graph.h"

#include <algorithm>
#include <unordered_set>

#include "core/diagnose/node_names.h"

namespace borescope::diagnose {
namespace {

bool is_generator_request(const Promise& promise) {
  return promise.kind == Promise::Kind::kMade &&
         (promise.stack->builtin == Builtin::kGeneratorNext ||
          promise.stack->builtin == Builtin::kGeneratorReturn);
}

bool waits_for(const Promise& waiter, const Promise& promise) {
  constexpr std::size_t kEnough = 256;
  std::vector<const Promise*> waiters = {&promise};
  for (std::size_t at = 0; at < waiters.size() && waiters.size() < kEnough; ++at) {
    const Promise& step = *waiters[at];
    if (step.owner) waiters.push_back(step.owner);
    waiters.append_range(step.derived | std::views::take(kEnough));
  }
  return std::ranges::contains(waiters, &waiter);
}

Ending ending_of_made(const Promise& leaf) {
  const Isolate& isolate = *leaf.isolate;
  const bool alive =
      isolate.loop_alive || isolate.ending == IsolateEnding::kExit || leaf.scope != 0;
  if (leaf.collected || leaf.is_reached_by(Reach::kNobody)) {
    // A generator keeps the requests that it has not begun without any resolver.
    return is_generator_request(leaf) ? Ending::kUnknown : Ending::kDropped;
  }
  if (alive && leaf.is_reached_by(Reach::kPath) && leaf.holder && leaf.holder->live) {
    return Ending::kLive;
  }
  if (alive && running_timer(leaf, leaf.resolver ? leaf.resolver->time : isolate.seen_at)) {
    return Ending::kLive;
  }
  // The way from a socket to the resolver of a fetch leads through too many callbacks to follow.
  if (alive && is_fetch(leaf)) return Ending::kLive;
  if (leaf.resolver || !leaf.notes_of(NoteKind::kTimerCleared).empty() ||
      !leaf.notes_of(NoteKind::kEmittedBefore).empty()) {
    return Ending::kHeld;
  }
  const bool made_by_node = leaf.stack->top() && leaf.stack->top()->is_runtime();
  return alive && made_by_node ? Ending::kLive : Ending::kUnknown;
}

Ending ending_of(const Promise& leaf) {
  using Kind = Promise::Kind;
  if (leaf.status == Promise::Status::kRunning) return Ending::kRunning;
  if (leaf.is_reaction() || (leaf.job && leaf.job->needs_only_microtasks)) return Ending::kQueued;
  if (leaf.status == Promise::Status::kAdopted) {
    // Once its `then` has been called, a thenable that is no promise holds the resolver.
    return leaf.rounds == 0 ? Ending::kQueued : ending_of_made(leaf);
  }
  if (leaf.kind == Kind::kAsync || leaf.kind == Kind::kModule) return Ending::kRunning;
  if (leaf.kind == Kind::kNative) return leaf.collected ? Ending::kDropped : Ending::kNative;
  return ending_of_made(leaf);
}

}  // namespace

bool is_held_behind(const Promise& promise, const Promise& other) {
  return promise.resolver && promise.resolver->waits_for == &other;
}

bool is_sleep(const Promise& promise) {
  if (promise.resolver)
    return promise.is_held_by(ObjectKind::kTimer) && promise.is_held_by_the_host();
  return running_timer(promise, promise.isolate->seen_at) || is_made_by_timers(promise);
}

const Note* running_timer(const Promise& promise, double time) {
  for (const Note* note : promise.notes_of(NoteKind::kTimerSet)) {
    const bool cleared =
        std::ranges::any_of(promise.notes_of(NoteKind::kTimerCleared), [&](const Note* later) {
          return later->other_stack == note->stack && later->time >= note->time;
        });
    const bool due_later = note->time + static_cast<double>(note->count + 1) * 1000 > time;
    if (!cleared && (due_later || repeats(*note))) return note;
  }
  return nullptr;
}

WaitGraph::WaitGraph(const State& state)
    : state_(state), visits_(state.promises.size()), outcomes_(state.promises.size()) {
  for (const Promise& promise : state.promises) {
    if (promise.kind == Promise::Kind::kModule && !promise.owned.empty()) {
      waiting_modules_.push_back(&promise);
    }
    if (is_generator_request(promise) && !promise.owned.empty()) {
      busy_generators_.push_back(&promise);
    }
  }
  // Modules go first, so that a cycle through one is seen from the outside.
  for (const Promise* module : waiting_modules_) follow(*module);
  for (const Promise& promise : state.promises) follow(promise);
  find_outermost();
  find_followed();
}

// An evaluation waits for a module that it began itself or, failing that, for one begun before.
const Promise* WaitGraph::module_behind(const Promise& capability) const {
  const Promise* best = nullptr;
  for (const Promise* module : waiting_modules_) {
    if (module->isolate == capability.isolate && module->time < capability.time) best = module;
  }
  return best;
}

std::vector<const Promise*> WaitGraph::waits_of(const Promise& promise, bool crossed_over) const {
  if (promise.is_reaction() && promise.status == Promise::Status::kPending) {
    return promise.parent ? std::vector{promise.parent} : std::vector<const Promise*>();
  }
  if (is_module_evaluation(promise) && module_behind(promise)) return {module_behind(promise)};
  // A generator serves one request at a time. Nothing says which generator, unless only one is
  // busy.
  if (is_generator_request(promise) && promise.owned.empty() && busy_generators_.size() == 1 &&
      busy_generators_[0]->isolate == promise.isolate && busy_generators_[0]->id < promise.id &&
      (!promise.resolver || promise.resolver->path.empty())) {
    return busy_generators_;
  }
  std::vector<const Promise*> waits = promise.owned;
  const auto is_guess = [](const Promise* wait) { return wait->link == Promise::Link::kExecutor; };
  if (promise.status == Promise::Status::kAdopted || !std::ranges::all_of(waits, is_guess)) {
    std::erase_if(waits, is_guess);
    return waits;
  }
  // A resolver that only this chain's own waiters can reach leads nowhere new. Once the chain has
  // crossed over to another party, the same thing is a deadlock.
  const Promise* behind = promise.resolver ? promise.resolver->waits_for : nullptr;
  const bool leads_back = behind && !crossed_over &&
                          (visits_[behind->index] == Visit::kOnPath ||
                           (behind->id > promise.id && waits_for(*behind, promise)));
  if (behind && !leads_back && waits.empty()) return {behind};
  return waits;
}

void WaitGraph::follow(const Promise& start) {
  struct Step {
    const Promise* promise;
    std::vector<const Promise*> waits;
    bool crossed_over;
    std::size_t next = 0;
  };
  if (visits_[start.index] != Visit::kNew) return;
  std::vector<Step> path;
  const auto enter = [&](const Promise& promise) {
    visits_[promise.index] = Visit::kOnPath;
    const bool crossed_over = !path.empty() && (path.back().crossed_over ||
                                                is_held_behind(*path.back().promise, promise));
    path.push_back({&promise, waits_of(promise, crossed_over), crossed_over});
  };
  for (enter(start); !path.empty();) {
    Step& step = path.back();
    if (step.next < step.waits.size()) {
      const Promise& wait = *step.waits[step.next++];
      if (visits_[wait.index] == Visit::kNew) enter(wait);
      continue;
    }
    conclude(*step.promise, step.waits);
    visits_[step.promise->index] = Visit::kDone;
    path.pop_back();
  }
}

void WaitGraph::conclude(const Promise& promise, const std::vector<const Promise*>& waits) {
  Outcome result{.ending = ending_of(promise)};
  bool any_hope = false;
  for (const Promise* wait : waits) {
    const bool closes_cycle = visits_[wait->index] == Visit::kOnPath;
    // What an executor began is only likely to matter, which is not enough to call it a cycle.
    if (closes_cycle && wait->link == Promise::Link::kExecutor) continue;
    const Outcome below = closes_cycle ? Outcome{.ending = Ending::kCycle} : outcome(*wait);
    any_hope = any_hope || below.may_be_woken || below.ending <= Ending::kHeld;
    if (!result.next || below.ending > result.ending)
      result = {wait, below.ending, below.may_be_woken};
  }
  if (result.next) {
    const bool has_deadline = running_timer(promise, promise.isolate->seen_at) != nullptr;
    result.may_be_woken =
        result.may_be_woken || has_deadline || (promise.needs_only_one() && any_hope);
  }
  outcomes_[promise.index] = result;
}

WaitGraph::Chain WaitGraph::chain_from(const Promise& root) const {
  Chain chain;
  const bool cyclic = outcome(root).ending == Ending::kCycle;
  std::unordered_set<const Promise*> seen;
  for (const Promise* promise = &root; promise; promise = outcome(*promise).next) {
    if (cyclic && !seen.insert(promise).second) {
      chain.cycle_to = promise;
      break;
    }
    chain.promises.push_back(promise);
  }
  return chain;
}

std::vector<const Promise*> WaitGraph::start_of_chain(const Promise& root) const {
  constexpr std::size_t kEnough = 64;
  std::vector<const Promise*> chain;
  for (const Promise* at = &root; at && chain.size() < kEnough; at = outcome(*at).next) {
    chain.push_back(at);
  }
  return chain;
}

void WaitGraph::find_followed() {
  followed_.assign(state_.promises.size(), false);
  // A `then` is younger than what it waits for, so its own answer is known by then.
  for (const Promise& promise : state_.promises | std::views::reverse) {
    const bool is_owned = promise.owner && promise.link != Promise::Link::kNested;
    if (is_owned) followed_[promise.index] = true;
    if (promise.parent && followed_[promise.index]) followed_[promise.parent->index] = true;
  }
}

void WaitGraph::find_outermost() {
  const auto waiter_of = [](const Promise& promise) -> const Promise* {
    if (promise.owner && promise.link != Promise::Link::kNested) return promise.owner;
    return promise.derived.empty() ? nullptr : promise.derived[0];
  };
  outermost_.assign(state_.promises.size(), nullptr);
  std::vector<const Promise*> path;
  for (const Promise& start : state_.promises) {
    const Promise* top = &start;
    for (const Promise* at = &start; at; at = waiter_of(*at)) {
      if (outermost_[at->index]) {
        top = outermost_[at->index];
        break;
      }
      top = outermost_[at->index] = at;
      path.push_back(at);
    }
    for (const Promise* below : path) outermost_[below->index] = top;
    path.clear();
  }
}

}  // namespace borescope::diagnose
