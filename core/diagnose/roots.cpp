#include "core/diagnose/roots.h"

#include <algorithm>
#include <map>
#include <span>

#include "core/diagnose/node_names.h"
#include "core/diagnose/test_calls.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using PromiseKind = Promise::Kind;

bool has_user_frame(const Promise* promise) {
  return promise->stack->user_frame() != nullptr;
}

// A `then` that the program wrote, and that still waits.
bool is_written_reaction(const Promise& promise) {
  return promise.kind == PromiseKind::kThen && promise.link == Promise::Link::kNone &&
         promise.parent;
}

Root::Kind kind_of(record::ScopeKind kind) {
  if (kind == record::ScopeKind::kTest) return Root::Kind::kTest;
  return kind == record::ScopeKind::kScript ? Root::Kind::kScript : Root::Kind::kRequest;
}

class RootFinder {
 public:
  RootFinder(const State& state, const WaitGraph& graph, const Isolate& isolate)
      : state_(state), graph_(graph), isolate_(isolate) {}

  Roots find() {
    add_recorded_roots();
    add_test_calls();
    // An error or a kill explains by itself why nothing finished.
    if (isolate_.ending == IsolateEnding::kError ||
        (isolate_.is_node && isolate_.ending == IsolateEnding::kDisposed)) {
      std::erase_if(roots_.blocked, [](const BlockedRoot& root) {
        return root.root.kind != Root::Kind::kTest || (root.record && !root.is_given_up());
      });
      return std::move(roots_);
    }
    for (const Promise* promise : isolate_.promises) {
      if (promise->kind != PromiseKind::kModule || promise->owned.empty() || !matters(*promise)) {
        continue;
      }
      const Place* top = promise->stack->top();
      add(Root::Kind::kModule, top ? top->location.file : "", promise);
    }
    IdleJudge judge(state_, graph_, isolate_, /*main_line_waits=*/!roots_.blocked.empty());
    for (const Promise* promise : isolate_.promises) add_if_launched(*promise, judge);
    if (!isolate_.is_node) add_stranded_reactions();
    return std::move(roots_);
  }

  std::vector<BlockedRoot> find_background() {
    for (const Promise* promise : isolate_.promises) {
      if (&graph_.outermost(*promise) == promise &&
          std::ranges::any_of(graph_.start_of_chain(*promise), has_user_frame)) {
        add(Root::Kind::kBackground, "", promise);
      }
    }
    return std::move(roots_.blocked);
  }

 private:
  void add(Root::Kind kind, std::string name, const Promise* promise) {
    roots_.blocked.push_back({{kind, std::move(name), age_at(promise->time)}, promise});
  }

  double age_at(double time) const { return std::max(0.0, isolate_.seen_at - time) / 1e6; }

  void add_recorded_roots() {
    std::unordered_map<std::uint64_t, const Promise*> by_scope;
    const auto rank = [&](const Promise* promise) {
      return std::pair(promise->kind == PromiseKind::kAsync && has_user_frame(promise),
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
      const Root::Kind kind = kind_of(record.kind);
      const bool is_request = kind == Root::Kind::kRequest;
      // A handler may rightly just return when its client has left.
      if (is_request && (record.abandoned ? !promise : isolate_.ending == IsolateEnding::kExit)) {
        continue;
      }
      if (!is_request && !record.abandoned && !promise) continue;
      if (kind == Root::Kind::kTest && !record.abandoned && !matters(*promise)) continue;
      const bool is_begun = is_request && record.kind != record::ScopeKind::kRequest;
      if (is_begun && !(promise && has_stalled(record, *promise))) continue;
      roots_.blocked.push_back(
          {{kind, record.name, age_at(record.time), is_begun}, promise, &record});
    }
    std::ranges::stable_sort(roots_.blocked, std::greater(),
                             [](const BlockedRoot& root) { return root.root.age_seconds; });
  }

  // A response may rightly stay open for ever, so only what its handler waits for can tell.
  bool has_stalled(const RootRecord& response, const Promise& handler) const {
    const std::vector<const Promise*> chain = graph_.start_of_chain(handler);
    const bool is_fed_by_others = response.time > std::ranges::max(chain, {}, &Promise::time)->time;
    const WaitGraph::Outcome& outcome = graph_.outcome(handler);
    if (is_fed_by_others || outcome.may_be_woken || outcome.ending < Ending::kHeld) return false;
    if (response.kind == record::ScopeKind::kResponse && outcome.ending == Ending::kHeld) {
      // A loop at its wait for the next item is as a feed should be.
      return std::ranges::none_of(chain, [](const Promise* step) {
        const Place* frame = step->stack->user_frame();
        return frame && frame->syntax().shape.loop != source::Loop::kNone;
      });
    }
    // Events may come from elsewhere, while the handler only keeps the stream open.
    return response.kind == record::ScopeKind::kResponse || outcome.ending == Ending::kCycle;
  }

  // The tests of a runner that the probe does not know, and what it could not tell of the others.
  void add_test_calls() {
    const bool is_running =
        state_.occasion == Occasion::kStop || state_.occasion == Occasion::kDump;
    if (!isolate_.is_node || !(state_.failed || is_running || !roots_.blocked.empty())) return;
    std::map<const Promise*, std::size_t> known;
    const std::size_t recorded = roots_.blocked.size();
    for (std::size_t index = 0; index < recorded; ++index) {
      if (!roots_.blocked[index].promise) continue;
      for (const Promise* step : graph_.start_of_chain(*roots_.blocked[index].promise)) {
        known.emplace(step, index);
      }
    }
    for (TestCall& test : pending_test_calls(isolate_)) {
      if (const auto found = known.find(test.promise); found != known.end()) {
        std::string& name = roots_.blocked[found->second].root.name;
        if (name.empty()) name = std::move(test.name);
      } else if (!test.is_awaited) {
        for (BlockedRoot& root : roots_.blocked | std::views::take(recorded)) {
          if (!root.promise && root.is_given_up() && root.root.name.ends_with(test.title)) {
            root.promise = test.promise;
          }
        }
      } else if (state_.failed || is_running) {
        add(Root::Kind::kTest, std::move(test.name), test.promise);
      }
    }
  }

  bool matters(const Promise& root) const {
    const std::vector<const Promise*> chain = graph_.start_of_chain(root);
    const Ending ending = graph_.outcome(root).ending;
    // A tool's own waits matter only when it has exited without a word.
    if (!std::ranges::any_of(chain, has_user_frame) &&
        (isolate_.ending != IsolateEnding::kIdle || isolate_.worker != 0)) {
      return false;
    }
    const auto sleeps_for_ever = [maker = chain.back()->stack->top()] {
      return maker && maker->syntax().empty_executor && maker->syntax().awaited;
    };
    if (isolate_.ending != IsolateEnding::kExit) {
      return state_.occasion != Occasion::kDump || !sleeps_for_ever();
    }
    if (ending == Ending::kRunning || ending == Ending::kQueued || was_cut_short(chain, ending))
      return false;
    return isolate_.exit_code != 0 || (ending >= Ending::kHeld && !sleeps_for_ever());
  }

  // A program that calls `exit` leaves behind whatever was on the move just then.
  bool was_cut_short(std::span<const Promise* const> chain, Ending ending) const {
    constexpr double kOperationSeconds = 1;
    constexpr double kRoundSeconds = 0.25;
    constexpr std::uint64_t kManyRounds = 100;
    const double age = age_at(std::ranges::max(chain, {}, &Promise::time)->time);
    const Place* maker = chain.back()->stack->top();
    if (ending <= Ending::kNative && !is_sleep(*chain.back()) && maker && maker->is_runtime()) {
      return age < kOperationSeconds;
    }
    return age < kRoundSeconds &&
           std::ranges::max(chain, {}, &Promise::rounds)->rounds >= kManyRounds;
  }

  // Whether a promise stands for work that was begun, and is not only one that somebody might want.
  bool is_work(const Promise& promise) const {
    const Place* top = promise.stack->top();
    if (!top) return false;
    // In `setUp().then(main)`, the promise of `then` has taken on that of `main`.
    if (promise.kind == PromiseKind::kThen) return promise.status == Promise::Status::kAdopted;
    if (promise.kind == PromiseKind::kAwait || promise.kind == PromiseKind::kModule) return false;
    if (promise.kind == PromiseKind::kAsync && !top->is_runtime()) return true;
    // A function that was compiled from `async` returns a promise whose executor waits.
    const bool compiled = promise.kind == PromiseKind::kMade && !promise.owned.empty() &&
                          !top->is_runtime() && top != promise.top_level &&
                          promise.owned[0]->link == Promise::Link::kExecutor;
    return compiled || std::ranges::any_of(promise.derived, [&](const Promise* waiter) {
             return is_written_reaction(*waiter) && !graph_.is_followed(*waiter) &&
                    waiter->stack->top() && !waiter->stack->top()->is_runtime();
           });
  }

  // Start-up is whatever the entry leads to, through `require`, `import`, `then` or a callback.
  bool is_launched(const Promise& call) const {
    if (!is_work(call)) return false;
    if (call.top_level) return is_users_own(call);
    if (call.link != Promise::Link::kNone || call.scope != 0 || graph_.is_followed(call) ||
        !isolate_.is_node || state_.is_format_one || runs_a_launcher(isolate_)) {
      return false;
    }
    const auto by_user = [](const Promise* at) {
      return at->stack->top() && at->stack->top()->is_user();
    };
    return by_user(&call) || std::ranges::any_of(call.derived, by_user);
  }

  bool is_users_own(const Promise& call) const {
    return call.top_level->is_user() || call.top_level->location.file == isolate_.entry ||
           (call.top_level->code && call.top_level->code->script.file == isolate_.entry);
  }

  void add_if_launched(const Promise& call, IdleJudge& judge) {
    if (!is_launched(call) || !matters(call)) return;
    if (const std::optional<Idleness> reason = judge.idleness_of(call)) {
      roots_.parked.push_back({&call, *reason, name_of_call(call)});
    } else {
      add(Root::Kind::kCall, name_of_call(call), &call);
    }
  }

  std::string name_of_call(const Promise& call) const {
    const Promise* named = &call;
    for (const Promise* step : graph_.start_of_chain(call)) {
      if (named->kind == PromiseKind::kThen) named = step;
    }
    const auto& frames = named->stack->frames;
    const auto caller = std::ranges::find(frames, named->top_level);
    if (named->kind == PromiseKind::kAsync && named->stack->top() &&
        named->stack->top()->is_user()) {
      return frames[0]->shown().function;
    }
    if (caller == frames.begin() || caller == frames.end()) return "";
    const std::string_view written = source::called_word((*caller)->syntax().call);
    return written.empty() || (*caller)->code->script.map ? caller[-1]->shown().function
                                                          : std::string(written);
  }

  void add_stranded_reactions() {
    for (const Promise* promise : isolate_.promises) {
      const bool is_leaf = !graph_.outcome(*promise).next;
      const bool behind_a_task = promise->job || (promise->kind == PromiseKind::kNative &&
                                                  !isolate_.queued_tasks.empty() &&
                                                  promise->stack->builtin == Builtin::kWaitAsync);
      if (is_leaf && (behind_a_task || graph_.outcome(*promise).ending == Ending::kQueued)) {
        add(Root::Kind::kReaction, "", &graph_.outermost(*promise));
      }
    }
  }

  const State& state_;
  const WaitGraph& graph_;
  const Isolate& isolate_;
  Roots roots_;
};

}  // namespace

Roots find_roots(const State& state, const WaitGraph& graph, const Isolate& isolate) {
  return RootFinder(state, graph, isolate).find();
}

std::vector<BlockedRoot> background_waits(const State& state, const WaitGraph& graph,
                                          const Isolate& isolate) {
  return RootFinder(state, graph, isolate).find_background();
}

}  // namespace borescope::diagnose
