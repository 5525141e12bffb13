#include "core/diagnose/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnose/links.h"
#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kMaxEvidence = 4;
constexpr std::size_t kMaxFindings = 200;

// What stops a whole thread comes before what stops one promise.
constexpr bool (*kRules[])(const Case&, Finding&) = {
    microtask_starvation, thread_blocked, loop_not_pumped,  microtasks_not_drained, await_cycle,
    waiting_for_no_work,  external_wait,  resolver_dropped, resolver_never_called};

class Diagnoser {
 public:
  Diagnoser(const State& state, const Options& options)
      : state_(state), options_(options), graph_(state), leaves_(state.promises.size()) {
    for (const Promise& promise : state.promises) {
      if (promise.is_reaction() && promise.parent) ++waiters_[key_of(promise)][promise.stack];
    }
  }

  Diagnosis diagnose() {
    for (const auto& [_, isolate] : state_.isolates) {
      for (const BlockedRoot& root : blocked_roots(state_, graph_, isolate)) add(isolate, root);
    }
    if (findings_.empty()) add_stuck_threads();
    drop_waits_for_explained_children();
    std::ranges::stable_sort(findings_, {}, [](const Finding& finding) {
      return std::tuple(finding.root.kind != "test", !finding.certain, finding.chain.empty(),
                        finding.cause == "external-wait");
    });
    Diagnosis diagnosis{.verdict = verdict(), .limits = limits(), .folder = state_.folder};
    for (const auto& [_, isolate] : state_.isolates) {
      if (!options_.all) break;
      for (const BlockedRoot& wait : background_waits(state_, graph_, isolate)) add(isolate, wait);
    }
    if (left_out_ != 0) {
      diagnosis.limits.push_back(
          fmt::format("Only the first {} findings are listed.", kMaxFindings));
    }
    diagnosis.findings = std::move(findings_);
    return diagnosis;
  }

 private:
  // Roots whose chains end alike are one finding.
  using Key = std::tuple<const Isolate*, const Stack*, Ending>;

  const Promise& leaf_of(const Promise& start) {
    std::vector<const Promise*> path;
    const Promise* at = &start;
    for (; !leaves_[at->index]; at = graph_.outcome(*at).next ? graph_.outcome(*at).next : at) {
      leaves_[at->index] = at;
      path.push_back(at);
    }
    const Promise* leaf = leaves_[at->index];
    for (const Promise* above : path) leaves_[above->index] = leaf;
    return *leaf;
  }

  Key key_of(const Promise& promise) {
    // Of many promises from one place, the heap was searched for only some.
    Ending ending = graph_.outcome(promise).ending;
    if (ending == Ending::kUnknown) ending = Ending::kHeld;
    return {promise.isolate, leaf_of(promise).stack, ending};
  }

  void add(const Isolate& isolate, const BlockedRoot& root) {
    if (root.root.age_seconds < options_.older_than_seconds) return;
    const std::string name = root.root.kind == "test" || !root.promise ? root.root.name : "";
    const Key key = root.promise ? key_of(*root.promise) : Key(&isolate, nullptr, Ending::kUnknown);
    if (root.promise && name.empty() && root.root.kind != "request") {
      // The members of one `Promise.all` that are stuck at one place are one finding too.
      const std::pair joint(&graph_.outermost(*root.promise), leaf_of(*root.promise).stack->top());
      if (!joints_.insert(joint).second) return;
    }
    Group& group = groups_[{key, name}];
    if (group.roots++ != 0) {
      // Several roots of other kinds are often steps of one chain.
      if (group.finding && root.root.kind == "request") {
        findings_[*group.finding].count = std::max(findings_[*group.finding].count, group.roots);
      }
      return;
    }
    if (!name.empty()) groups_[{key, ""}].roots = 1;
    if (findings_.size() == kMaxFindings) {
      ++left_out_;
    } else if (std::optional<Finding> finding = examine(isolate, root)) {
      if (finding->cause == "thread-blocked" || finding->cause == "microtask-starvation") {
        if (!stuck_threads_.insert(&isolate).second) return;
      }
      group.finding = findings_.size();
      findings_.push_back(std::move(*finding));
    }
  }

  std::optional<Finding> examine(const Isolate& isolate, const BlockedRoot& root) {
    WaitGraph::Chain chain = root.promise ? graph_.chain_from(*root.promise) : WaitGraph::Chain();
    const WaitGraph::Outcome outcome =
        root.promise ? graph_.outcome(*root.promise) : WaitGraph::Outcome();
    // A runner waits for a test's `done` with a promise of its own.
    if (root.root.kind == "test" && chain.promises.size() == 1 &&
        !chain.promises[0]->stack->user_frame()) {
      chain = {};
    }
    const Case subject{state_, isolate, chain, outcome.ending,
                       root.given_up && root.root.kind == "test"};
    Finding finding{.root = root.root,
                    .blocks_root = root.root.kind != "background",
                    .pid = isolate.pid,
                    .tid = isolate.tid};
    if (std::ranges::none_of(kRules, [&](auto rule) { return rule(subject, finding); })) return {};
    if (outcome.may_be_woken && !isolate.ended() && !subject.given_up) finding.certain = false;
    add_links(chain, finding);
    if (const Promise* leaf = subject.leaf()) describe_leaf(chain, *leaf, finding);
    // An await that has resumed is not where a blocked thread is.
    const bool resumed = finding.cause == "thread-blocked" && outcome.ending == Ending::kRunning;
    if (resumed && isolate.running->top() && !finding.chain.empty() &&
        finding.chain.back().promise == subject.leaf()->id && subject.leaf()->is_reaction()) {
      finding.chain.pop_back();
    }
    if ((finding.chain.empty() || resumed) && isolate.running->top() && subject.thread_is_busy()) {
      std::erase_if(finding.evidence,
                    [](const Evidence& item) { return item.what == "the thread was here"; });
      finding.chain.push_back({isolate.running->best_frame()->location, "runs"});
    }
    if (finding.evidence.size() > kMaxEvidence) finding.evidence.resize(kMaxEvidence);
    const Holder* holder = subject.leaf() ? subject.leaf()->holder : nullptr;
    if (holder && holder->live && holder->kind == "worker" && isolate.worker == 0) {
      continue_in_worker(holder->peer, finding);
    }
    if (holder && holder->kind == "child") awaited_children_[finding.origin_promise] = holder->peer;
    return finding;
  }

  void describe_leaf(const WaitGraph::Chain& chain, const Promise& leaf, Finding& finding) {
    const Promise& made = chain.cycle_to ? *chain.cycle_to : leaf;
    const Place* origin = made.stack->best_frame();
    if (origin && !made.is_reaction() && made.kind != Promise::Kind::kModule)
      finding.origin = origin->location;
    finding.origin_promise = made.id;
    if (leaf.holder && !chain.cycle_to) {
      finding.held_by = leaf.holder->path;
      finding.held_by_known = true;
    }
    const auto innermost = std::ranges::find_last_if(chain.promises, [](const Promise* promise) {
      return promise->is_reaction() && promise->stack->user_frame();
    });
    if (innermost.empty()) return;
    const std::uint64_t alike = waiters_[key_of(leaf)][innermost.front()->stack];
    const bool recursive =
        std::ranges::count(chain.promises, innermost.front()->stack, &Promise::stack) > 1;
    if (!recursive) finding.count = std::max<std::uint64_t>(alike, 1);
  }

  // The main thread's wait for a worker is explained by what the worker is stuck on.
  void continue_in_worker(std::uint64_t thread_id, Finding& finding) {
    for (const auto& [_, worker] : state_.isolates) {
      if (worker.pid != finding.pid || worker.worker != thread_id || thread_id == 0) continue;
      BlockedRoot worst{.promise = nullptr};
      for (const BlockedRoot& wait : background_waits(state_, graph_, worker)) {
        const Ending ending = graph_.outcome(*wait.promise).ending;
        const bool is_wait = graph_.outcome(*wait.promise).next != nullptr;
        if (is_wait && ending >= Ending::kUnknown && !is_parked_loop(graph_, *wait.promise) &&
            (!worst.promise || ending > graph_.outcome(*worst.promise).ending)) {
          worst = wait;
        }
      }
      std::optional<Finding> inner = examine(worker, worst);
      if (!inner) return;
      if (worst.promise) groups_[{key_of(*worst.promise), ""}].roots = 1;
      if (inner->cycle_to) *inner->cycle_to += finding.chain.size();
      inner->chain.insert(inner->chain.begin(), finding.chain.begin(), finding.chain.end());
      inner->summary =
          fmt::format("This waits for worker {}. There: {}", thread_id, inner->summary);
      inner->root = finding.root;
      inner->blocks_root = finding.blocks_root;
      finding = std::move(*inner);
    }
  }

  void add_stuck_threads() {
    for (const auto& [_, isolate] : state_.isolates) {
      // Workers are routinely parked in Atomics.wait.
      if (isolate.worker != 0) continue;
      std::optional<Finding> finding = examine(isolate, {.promise = nullptr});
      if (finding) findings_.push_back(std::move(*finding));
    }
    // A parent that waits synchronously for a child is stuck only because the child is.
    std::ranges::reverse(findings_);
  }

  void drop_waits_for_explained_children() {
    std::set<std::uint64_t> explained;
    for (const Finding& finding : findings_) explained.insert(finding.pid);
    std::erase_if(findings_, [&](const Finding& finding) {
      const auto child = awaited_children_.find(finding.origin_promise);
      return finding.root.kind != "test" && !finding.certain && child != awaited_children_.end() &&
             explained.contains(child->second);
    });
  }

  bool lacks_promises() const {
    return std::ranges::any_of(state_.isolates,
                               [](const auto& entry) { return !entry.second.tracks_promises; });
  }

  Verdict verdict() const {
    if (std::ranges::any_of(findings_, &Finding::certain)) return Verdict::kHung;
    if (!findings_.empty()) return Verdict::kWaiting;
    return state_.isolates.empty() || lacks_promises() ? Verdict::kUnknown : Verdict::kOk;
  }

  std::vector<std::string> limits() const {
    std::vector<std::string> limits = state_.limits;
    const auto add = [&](std::string limit) {
      if (!std::ranges::contains(limits, limit)) limits.push_back(std::move(limit));
    };
    if (state_.isolates.empty() && limits.empty())
      add("No V8 isolate was traced, so there are no promises to explain.");
    if (lacks_promises()) add("Promises were not followed: run without `--promises off`.");
    if (state_.dropped_events != 0) {
      add(fmt::format("The oldest {} timeline events were dropped. Pending promises are all kept.",
                      state_.dropped_events));
    }
    for (const Finding& finding : findings_) {
      if (finding.held_by_known || finding.origin_promise == 0 ||
          (finding.cause != "resolver-never-called" && finding.cause != "external-wait")) {
        continue;
      }
      const Promise& leaf =
          *std::ranges::lower_bound(state_.promises, finding.origin_promise, {}, &Promise::id);
      if (leaf.kind != Promise::Kind::kNative)
        add("`held_by` is unknown: " + why_no_holders(*leaf.isolate));
    }
    return limits;
  }

  static std::string why_no_holders(const Isolate& isolate) {
    if (isolate.snapshot == "disabled") return "no heap snapshot was taken, as asked.";
    if (isolate.snapshot == "too-large") {
      return fmt::format("the heap of {} MB is above --snapshot-limit.", isolate.heap_bytes >> 20);
    }
    return "the heap was not searched for this promise.";
  }

  struct Group {
    std::uint64_t roots = 0;
    std::optional<std::size_t> finding;
  };

  const State& state_;
  const Options& options_;
  WaitGraph graph_;
  std::vector<const Promise*> leaves_;
  std::map<Key, std::map<const Stack*, std::uint64_t>> waiters_;
  std::map<std::pair<Key, std::string>, Group> groups_;
  std::set<std::pair<const Promise*, const Place*>> joints_;
  std::set<const Isolate*> stuck_threads_;
  std::map<std::uint64_t, std::uint64_t> awaited_children_;
  std::vector<Finding> findings_;
  std::size_t left_out_ = 0;
};

}  // namespace

Result<Diagnosis> diagnose(std::string_view metadata, const Options& options) {
  const Result<State> state = State::read(metadata);
  if (!state) return std::unexpected(state.error());
  // Once a recording has stopped, its state is that of a moment long before the end.
  if (!state->complete) return Diagnosis{.limits = state->limits, .folder = state->folder};
  return Diagnoser(*state, options).diagnose();
}

}  // namespace borescope::diagnose
