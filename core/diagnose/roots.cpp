#include "core/diagnose/roots.h"

#include <algorithm>

#include "core/diagnose/evidence.h"

namespace borescope::diagnose {
namespace {

using Kind = Promise::Kind;

// Only so much of a chain decides whether its root matters, so that many roots cost little.
std::vector<const Promise*> start_of_chain(const WaitGraph& graph, const Promise& root) {
  constexpr std::size_t kEnough = 64;
  std::vector<const Promise*> chain;
  for (const Promise* at = &root; at && chain.size() < kEnough; at = graph.outcome(*at).next) {
    chain.push_back(at);
  }
  return chain;
}

bool has_user_frame(const Promise* promise) {
  return promise->stack->user_frame() != nullptr;
}

bool is_observed_by(const Promise& call, std::initializer_list<std::string_view> methods) {
  return std::ranges::any_of(call.derived, [&](const Promise* waiter) {
    return waiter->kind == Kind::kThen && waiter->link == Promise::Link::kNone &&
           std::ranges::contains(methods, waiter->word()) &&
           (call.kind == Kind::kAsync || waiter->stack->top()->chained);
  });
}

// Those that waited for it, in a race or behind a deadline, have moved on.
bool has_lost_a_race(const WaitGraph& graph, const Promise& call) {
  const Promise& last = graph.outermost(call);
  return !last.owner &&
         (last.link == Promise::Link::kMember || last.link == Promise::Link::kExecutor);
}

bool is_async_call(const Promise& promise) {
  // In `setUp().then(main)`, the promise of `then` has taken on that of `main`.
  if (promise.kind == Kind::kThen && promise.status == Promise::Status::kAdopted) return true;
  if (promise.is_reaction() || promise.kind == Kind::kModule || !promise.stack->top()) return false;
  if (promise.kind == Kind::kAsync && !promise.stack->top()->is_runtime()) return true;
  if (promise.stack->top() == promise.top_level) return false;
  // A function that was compiled from `async` returns a promise whose executor waits.
  const bool compiled = promise.kind == Kind::kMade && !promise.owned.empty() &&
                        !promise.stack->top()->is_runtime() &&
                        promise.owned[0]->link == Promise::Link::kExecutor;
  return compiled || is_observed_by(promise, {"then", "catch", "finally"});
}

// A loop that has done a round's work sleeps, or has only just asked for something.
bool is_between_rounds(const WaitGraph& graph, const Promise& call, const Promise& leaf) {
  constexpr double kMoment = 1e6;
  const Isolate& isolate = *call.isolate;
  return is_sleep(leaf) || (graph.outcome(call).ending == Ending::kLive && !isolate.ended() &&
                            isolate.seen_at - leaf.time < kMoment);
}

// Nobody means an error to come.
bool waits_for_trouble(const Promise& leaf) {
  const auto listens = [](const Note* note) { return note->what == "listens"; };
  return std::ranges::any_of(leaf.notes, listens) &&
         std::ranges::all_of(
             leaf.notes, [&](const Note* note) { return listens(note) && note->name == "error"; });
}

bool is_from_entry(const Isolate& isolate, const Place& top_level) {
  // A launcher such as a test runner stands in for the modules that it loads.
  const bool launched = isolate.entry.empty() || isolate.entry.contains("node_modules/");
  return top_level.script == isolate.entry || (launched && top_level.is_user());
}

class RootFinder {
 public:
  RootFinder(const State& state, const WaitGraph& graph, const Isolate& isolate)
      : state_(state), graph_(graph), isolate_(isolate) {}

  std::vector<BlockedRoot> find() {
    add_recorded_roots();
    // An error or a kill explains by itself why nothing finished.
    if (isolate_.ending == "error" || (isolate_.is_node && isolate_.ending == "disposed")) {
      std::erase_if(roots_, [](const BlockedRoot& root) {
        return !root.given_up || root.root.kind != "test";
      });
      return std::move(roots_);
    }
    for (const Promise* promise : isolate_.promises) {
      if (promise->kind == Kind::kModule && !promise->owned.empty() && matters(*promise)) {
        add("module", promise->stack->top() ? promise->stack->top()->location.file : "", promise);
      }
    }
    for (const Promise* promise : isolate_.promises) {
      if (is_blocked_call(*promise)) add("call", name_of_call(*promise), promise);
    }
    if (!isolate_.is_node) add_stranded_reactions();
    return std::move(roots_);
  }

  std::vector<BlockedRoot> find_background() {
    for (const Promise* promise : isolate_.promises) {
      if (&graph_.outermost(*promise) == promise &&
          std::ranges::any_of(start_of_chain(graph_, *promise), has_user_frame)) {
        add("background", "", promise);
      }
    }
    return std::move(roots_);
  }

 private:
  void add(std::string kind, std::string name, const Promise* promise) {
    roots_.push_back({{std::move(kind), std::move(name), age_at(promise->time)}, promise});
  }

  double age_at(double time) const { return std::max(0.0, isolate_.seen_at - time) / 1e6; }

  void add_recorded_roots() {
    std::unordered_map<std::uint64_t, const Promise*> by_scope;
    const auto rank = [&](const Promise* promise) {
      return std::pair(promise->kind == Kind::kAsync && has_user_frame(promise),
                       has_user_frame(promise));
    };
    for (const Promise* promise : isolate_.promises) {
      if (promise->scope == 0) continue;
      const Promise*& best = by_scope[promise->scope];
      if (!best || rank(promise) > rank(best)) best = promise;
    }
    for (const RootRecord& record : isolate_.roots) {
      const Promise* promise = record.promise ? record.promise : by_scope[record.scope];
      if (promise && !record.promise && !has_user_frame(promise)) promise = nullptr;
      const bool is_request = record.kind == "request";
      // A handler may rightly just return when its client has left.
      if (is_request && (record.abandoned ? !promise : isolate_.ending == "exit")) continue;
      if (!is_request && !record.abandoned && !promise) continue;
      if (record.kind == "test" && !record.abandoned && !matters(*promise)) continue;
      roots_.push_back(
          {{record.kind, record.name, age_at(record.time)}, promise, record.abandoned});
    }
    std::ranges::stable_sort(roots_, std::greater(),
                             [](const BlockedRoot& root) { return root.root.age_seconds; });
  }

  bool matters(const Promise& root) const {
    const std::vector<const Promise*> chain = start_of_chain(graph_, root);
    const Ending ending = graph_.outcome(root).ending;
    // A tool's own waits matter only when it has exited without a word.
    if (!std::ranges::any_of(chain, has_user_frame) &&
        (isolate_.ending != "idle" || isolate_.worker != 0)) {
      return false;
    }
    const Place* maker = chain.back()->stack->top();
    const bool parked_for_ever = maker && maker->empty_executor && maker->awaited;
    if (isolate_.ending != "exit") return !(parked_for_ever && state_.run_ending == "dump");
    if (ending == Ending::kRunning || ending == Ending::kQueued) return false;
    return isolate_.exit_code != 0 || (ending >= Ending::kHeld && !parked_for_ever);
  }

  bool is_blocked_call(const Promise& call) const {
    if (!call.top_level || !is_async_call(call) || !is_from_entry(isolate_, *call.top_level) ||
        has_lost_a_race(graph_, call) || !matters(call)) {
      return false;
    }
    const std::vector<const Promise*> chain = start_of_chain(graph_, call);
    const Promise& leaf = *chain.back();
    if ((leaf.holder && leaf.holder->kind == "signal") || waits_for_trouble(leaf)) return false;
    return !is_parked_loop(graph_, call) || is_observed_by(call, {"then"}) ||
           came_too_late(isolate_, chain);
  }

  static std::string name_of_call(const Promise& call) {
    const auto& frames = call.stack->frames;
    const auto caller = std::ranges::find(frames, call.top_level);
    const bool has_callee = caller != frames.begin() && caller != frames.end();
    return has_callee ? caller[-1]->location.function : "";
  }

  void add_stranded_reactions() {
    for (const Promise* promise : isolate_.promises) {
      const bool is_leaf = !graph_.outcome(*promise).next;
      const bool behind_a_task =
          promise->job || (promise->kind == Kind::kNative && !isolate_.queued_tasks.empty() &&
                           promise->word() == "waitAsync");
      if (is_leaf && (behind_a_task || graph_.outcome(*promise).ending == Ending::kQueued)) {
        add("reaction", "", &graph_.outermost(*promise));
      }
    }
  }

  const State& state_;
  const WaitGraph& graph_;
  const Isolate& isolate_;
  std::vector<BlockedRoot> roots_;
};

}  // namespace

bool is_parked_loop(const WaitGraph& graph, const Promise& call) {
  const std::vector<const Promise*> chain = start_of_chain(graph, call);
  const Holder* holder = chain.back()->holder;
  const Ending ending = graph.outcome(call).ending;
  if (ending == Ending::kCycle || ending == Ending::kQueued ||
      (holder && holder->reach == "nobody" && ending == Ending::kDropped)) {
    return false;
  }
  // A function that ends each round by returning a call of itself is a loop too.
  if (chain.size() > 2 && call.status == Promise::Status::kAdopted && call.kind == Kind::kAsync &&
      chain[2]->stack->top() == call.stack->top() && holder && holder->reach == "path" &&
      last_to_pass(*call.isolate, *chain.back())) {
    return true;
  }
  bool outermost_await = true;
  for (const Promise* wait : chain) {
    const auto is_await = [&](const Place* frame) {
      return wait->kind == Promise::Kind::kAwait ? frame == wait->stack->top() : frame->awaited;
    };
    const auto at = std::ranges::find_if(wait->stack->frames, is_await);
    if (wait == &call || at == wait->stack->frames.end()) continue;
    const Place& place = **at;
    if (place.mid_round && !is_between_rounds(graph, call, *chain.back())) return false;
    if (place.loop == "endless") return true;
    if (std::exchange(outermost_await, false) && !place.loop.empty()) {
      // With work after it, a loop is meant to end, unless it has been serving a queue that is
      // still there.
      return !place.work_follows ||
             (place.loop == "while" && call.rounds > 0 && holder && holder->reach == "path");
    }
  }
  return false;
}

std::vector<BlockedRoot> blocked_roots(const State& state, const WaitGraph& graph,
                                       const Isolate& isolate) {
  return RootFinder(state, graph, isolate).find();
}

std::vector<BlockedRoot> background_waits(const State& state, const WaitGraph& graph,
                                          const Isolate& isolate) {
  return RootFinder(state, graph, isolate).find_background();
}

}  // namespace borescope::diagnose
