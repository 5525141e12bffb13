#include "core/diagnose/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/evidence.h"
#include "core/diagnose/keeps_alive.h"
#include "core/diagnose/limits.h"
#include "core/diagnose/links.h"
#include "core/diagnose/looks.h"
#include "core/diagnose/parties.h"
#include "core/diagnose/rules/rule.h"
#include "core/diagnose/wait_tree.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kMaxEvidence = 4;
constexpr std::size_t kMaxFindings = 200;
constexpr std::size_t kMaxInquiries = 20;
constexpr std::size_t kMaxParties = 8;

// What stops a whole thread comes before what stops one promise.
constexpr bool (*kRules[])(const Case&, Finding&) = {
    microtask_starvation, thread_blocked, loop_not_pumped,  microtasks_not_drained, await_cycle,
    waiting_for_no_work,  external_wait,  resolver_dropped, resolver_never_called};

class Diagnoser {
 public:
  Diagnoser(const State& state, const Options& options)
      : state_(state), options_(options), graph_(state), leaves_(state.promises.size()) {
    for (const Promise& promise : state.promises) {
      if (promise.is_reaction() && promise.parent)
        waiters_[key_of(promise)][promise.stack] += promise.count;
    }
  }

  Diagnosis diagnose() {
    for (const auto& [_, isolate] : state_.isolates) {
      roots_[&isolate] = find_roots(state_, graph_, isolate);
    }
    // A request is told as the end of its client's chain, where that is traced too. A heap shows no
    // client, and may have a call that works for a request as a root of its own.
    for (const bool late : {false, true}) {
      for (const auto& [_, isolate] : state_.isolates) {
        for (const BlockedRoot& root : roots_[&isolate].blocked) {
          if ((root.root.kind == Root::Kind::kRequest && !isolate.look) == late) add(isolate, root);
        }
      }
    }
    if (findings_.empty()) add_stuck_threads();
    drop_waits_for_explained_children();
    std::ranges::stable_sort(findings_, {}, [&](const Finding& finding) {
      return std::tuple(finding.root.kind != Root::Kind::kTest, !finding.certain,
                        ends_of_service_.contains(finding.origin_promise), finding.chain.empty(),
                        finding.cause == Cause::kExternalWait,
                        finding.root.kind != Root::Kind::kRequest && finding.culprit.empty(),
                        finding.root.kind == Root::Kind::kTest ? 0 : finding.doubt);
    });
    Diagnosis diagnosis{.verdict = verdict(),
                        .parked = parked(),
                        .keeps_alive = what_keeps_alive(state_),
                        .limits = limits_of(state_, findings_),
                        .folder = state_.folder};
    if (diagnosis.verdict == Verdict::kOk) explain_silence(state_, diagnosis);
    for (const auto& [_, isolate] : state_.isolates) {
      if (!options_.all) break;
      for (const BlockedRoot& wait : background_waits(state_, graph_, isolate)) add(isolate, wait);
    }
    if (left_out_ != 0) {
      diagnosis.limits.push_back(
          fmt::format("Only the first {} findings are listed.", kMaxFindings));
    }
    if (options_.tree) diagnosis.tree = wait_tree(state_, graph_);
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

  // A heap has no past to judge a root by, so it has reasons of its own to park one.
  bool is_parked_by_look(const Isolate& isolate, const BlockedRoot& root) {
    const char* reason =
        why_at_rest(graph_, isolate, root, root.promise ? &leaf_of(*root.promise) : nullptr);
    if (!reason || resting_.size() == kMaxFindings) return reason != nullptr;
    const Place* place = root.promise ? root.promise->stack->top() : nullptr;
    const std::string name =
        root.root.name.empty() ? "an async call"
                               : root.root.name + (root.root.kind == Root::Kind::kCall ? "()" : "");
    resting_[{place, name}] = {name + " " + reason,
                               place ? std::optional(place->shown()) : std::nullopt};
    return true;
  }

  void add(const Isolate& isolate, const BlockedRoot& root) {
    if (root.root.age_seconds < options_.older_than_seconds || told_.contains(root.record)) return;
    if (is_parked_by_look(isolate, root)) return;
    const std::string name =
        root.root.kind == Root::Kind::kTest || !root.promise ? root.root.name : "";
    const Key key = root.promise ? key_of(*root.promise) : Key(&isolate, nullptr, Ending::kUnknown);
    if (root.promise && name.empty() && root.root.kind != Root::Kind::kRequest) {
      // The members of one `Promise.all` that are stuck at one place are one finding too.
      const std::pair joint(&graph_.outermost(*root.promise), leaf_of(*root.promise).stack->top());
      if (!joints_.insert(joint).second) return;
    }
    Group& group = groups_[{key, name}];
    if (group.roots++ != 0) {
      // Several roots of other kinds are often steps of one chain.
      if (group.finding && root.root.kind == Root::Kind::kRequest) {
        findings_[*group.finding].count = std::max(findings_[*group.finding].count, group.roots);
      }
      return;
    }
    if (!name.empty()) groups_[{key, ""}].roots = 1;
    if (findings_.size() == kMaxFindings) {
      ++left_out_;
    } else if (std::optional<Finding> finding = examine(isolate, root)) {
      if (finding->cause == Cause::kThreadBlocked ||
          finding->cause == Cause::kMicrotaskStarvation) {
        if (!stuck_threads_.insert(&isolate).second) return;
      }
      group.finding = findings_.size();
      findings_.push_back(std::move(*finding));
    }
  }

  std::optional<Finding> examine(const Isolate& isolate, const BlockedRoot& root,
                                 std::size_t depth = 0) {
    WaitGraph::Chain chain = root.promise ? graph_.chain_from(*root.promise) : WaitGraph::Chain();
    WaitGraph::Outcome outcome =
        root.promise ? graph_.outcome(*root.promise) : WaitGraph::Outcome();
    if (const Promise* work = parties_.work_given_by(chain)) {
      const WaitGraph::Chain rest = graph_.chain_from(*work);
      chain.promises.append_range(rest.promises);
      chain.cycle_to = rest.cycle_to;
      outcome = graph_.outcome(*work);
      groups_[{key_of(*work), ""}].roots = 1;
    }
    const bool is_test = root.root.kind == Root::Kind::kTest;
    // A runner waits for a test's `done` with a promise of its own.
    if (is_test && chain.promises.size() == 1 && !chain.promises[0]->stack->user_frame())
      chain = {};
    const Case subject{state_, isolate, chain, outcome.ending, is_test && root.is_given_up()};
    Finding finding{.root = root.root,
                    .blocks_root = root.root.kind != Root::Kind::kBackground,
                    .pid = isolate.pid,
                    .tid = isolate.tid};
    if (std::ranges::none_of(kRules, [&](auto rule) { return rule(subject, finding); })) return {};
    if (outcome.may_be_woken && !isolate.ended() && !subject.given_up) finding.certain = false;
    add_links(chain, finding);
    if (const Promise* leaf = subject.leaf()) describe_leaf(chain, *leaf, finding);
    add_running_link(subject, finding);
    if (finding.cause >= Cause::kResolverDropped) {
      const std::optional<Party> party =
          depth < kMaxParties ? parties_.behind(isolate, root, subject.leaf()) : std::nullopt;
      if (!party || !continue_with(*party, depth, finding)) add_culprits(subject, root, finding);
    }
    std::erase_if(finding.culprit, [](const Clue& clue) { return !clue.at; });
    if (finding.culprit.size() > kMaxCulprits) finding.culprit.resize(kMaxCulprits);
    if (finding.evidence.size() > kMaxEvidence) finding.evidence.resize(kMaxEvidence);
    if (subject.leaf() && subject.leaf()->is_held_by(ObjectKind::kChild)) {
      awaited_children_[finding.origin_promise] = subject.leaf()->holder->peer;
    }
    if (subject.leaf() && finding.culprit.empty() &&
        (subject.leaf()->is_held_by(ObjectKind::kServer) ||
         subject.leaf()->is_held_by(ObjectKind::kProcess))) {
      ends_of_service_.insert(finding.origin_promise);
    }
    return finding;
  }

  static void add_running_link(const Case& subject, Finding& finding) {
    const Stack& running = *subject.isolate.running;
    if (!running.top()) return;
    // An await that has resumed is not where a blocked thread is.
    const bool resumed =
        finding.cause == Cause::kThreadBlocked && subject.ending == Ending::kRunning;
    if (resumed && !finding.chain.empty() && finding.chain.back().promise == subject.leaf()->id &&
        subject.leaf()->is_reaction()) {
      finding.chain.pop_back();
    }
    if ((finding.chain.empty() || resumed) && subject.thread_is_busy()) {
      finding.chain.push_back({running.best_frame()->shown(), Link::Verb::kRuns});
    }
  }

  bool may_be_in_flight(const Case& subject, const Finding& finding) const {
    const Promise* leaf = subject.leaf();
    if (!leaf || finding.certain || is_sleep(*leaf)) return false;
    return (finding.cause == Cause::kExternalWait && parties_.talks_to_an_outsider(*leaf)) ||
           (state_.occasion == Occasion::kDump && subject.since(leaf->time) < kStaleMicroseconds);
  }

  void add_culprits(const Case& subject, const BlockedRoot& root, Finding& finding) {
    Inquiry inquiry{.state = state_,
                    .isolate = subject.isolate,
                    .chain = subject.chain.promises,
                    .request = root.root.kind == Root::Kind::kRequest ? root.record : nullptr,
                    .flows = ++inquiries_ <= kMaxInquiries ? &flows_ : nullptr,
                    .may_be_in_flight = may_be_in_flight(subject, finding)};
    find_suspects(inquiry, subject.chain.cycle_to != nullptr);
    std::vector<Suspect>& suspects = inquiry.suspects;
    finding.doubt = inquiry.doubt;
    for (Suspect& suspect : suspects) finding.culprit.push_back(std::move(suspect.clue));
    if (subject.leaf()) finding.evidence = evidence_about(inquiry.chain, state_);
    if (!suspects.empty()) finding.advice = std::move(suspects[0].advice);
    if (finding.advice.empty()) finding.advice = std::move(inquiry.advice);
    if (finding.advice.empty()) finding.advice = what_to_try_next(subject.isolate, finding);
  }

  void describe_leaf(const WaitGraph::Chain& chain, const Promise& leaf, Finding& finding) {
    const Promise& made = chain.cycle_to ? *chain.cycle_to : leaf;
    const Place* origin = made.stack->best_frame();
    if (origin && !made.is_reaction() && made.kind != Promise::Kind::kModule)
      finding.origin = origin->shown();
    finding.origin_promise = made.id;
    if (leaf.resolver && !chain.cycle_to) {
      finding.held_by = leaf.resolver->path;
      finding.held_by_known = true;
    }
    const auto innermost = std::ranges::find_last_if(chain.promises, [](const Promise* promise) {
      return promise->is_reaction() && promise->stack->user_frame();
    });
    if (innermost.empty()) return;
    const std::uint64_t alike = waiters_[key_of(leaf)][innermost.front()->stack];
    const bool recursive = std::ranges::count_if(chain.promises, [&](const Promise* step) {
                             return step->is_reaction() && step->stack == innermost.front()->stack;
                           }) > 1;
    if (!recursive) finding.count = std::max<std::uint64_t>(alike, 1);
  }

  // A wait for another party is explained by what that is stuck on.
  bool continue_with(const Party& party, std::size_t depth, Finding& finding) {
    std::optional<Finding> inner = examine(*party.isolate, party.root, depth + 1);
    if (!inner) return false;
    if (party.root.promise) groups_[{key_of(*party.root.promise), ""}].roots = 1;
    if (party.root.record) told_.insert(party.root.record);
    if (inner->cycle_to) *inner->cycle_to += finding.chain.size();
    inner->chain.insert(inner->chain.begin(), finding.chain.begin(), finding.chain.end());
    if (party.link && party.link->stack->user_frame() &&
        finding.root.kind == Root::Kind::kRequest && finding.chain.empty()) {
      if (inner->culprit.empty()) {
        inner->advice =
            "Check what is passed on. A body that was already read, for example, is never sent.";
      }
      const auto place =
          inner->culprit.begin() + std::min<std::ptrdiff_t>(std::ssize(inner->culprit), 2);
      inner->culprit.insert(place, clue_at("the request was passed on from here, and the server "
                                           "behind is stuck on it",
                                           *party.link->stack, party.root.record->time));
    }
    inner->summary = fmt::format("This waits for {}. There: {}", party.name, inner->summary);
    inner->root = finding.root;
    inner->blocks_root = finding.blocks_root;
    finding = std::move(*inner);
    return true;
  }

  std::vector<Clue> parked() const {
    auto clues = resting_ | std::views::values | std::ranges::to<std::vector>();
    std::set<std::pair<const Place*, Idleness>> said;
    for (const auto& [_, isolate] : state_.isolates) {
      for (const ParkedCall& call : roots_.at(&isolate).parked) {
        if (clues.size() < kMaxFindings &&
            said.emplace(call.promise->stack->best_frame(), call.reason).second) {
          clues.push_back(worded(call, graph_));
        }
      }
    }
    return clues;
  }

  void add_stuck_threads() {
    for (const auto& [_, isolate] : state_.isolates) {
      // Workers are routinely parked in Atomics.wait.
      if (isolate.worker != 0) continue;
      std::optional<Finding> finding = examine(isolate, {});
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
      return finding.root.kind != Root::Kind::kTest && !finding.certain &&
             child != awaited_children_.end() && explained.contains(child->second);
    });
  }

  Verdict verdict() const {
    if (std::ranges::any_of(findings_, &Finding::certain)) return Verdict::kHung;
    if (!findings_.empty()) return Verdict::kWaiting;
    return state_.isolates.empty() || lacks_promises(state_) ? Verdict::kUnknown : Verdict::kOk;
  }

  struct Group {
    std::uint64_t roots = 0;
    std::optional<std::size_t> finding;
  };

  const State& state_;
  const Options& options_;
  WaitGraph graph_;
  std::map<const Isolate*, Roots> roots_;
  Parties parties_{state_, graph_, roots_};
  Flows flows_{state_};
  std::size_t inquiries_ = 0;
  std::set<const RootRecord*> told_;
  std::vector<const Promise*> leaves_;
  std::map<Key, std::map<const Stack*, std::uint64_t>> waiters_;
  std::map<std::pair<Key, std::string>, Group> groups_;
  std::set<std::pair<const Promise*, const Place*>> joints_;
  std::set<const Isolate*> stuck_threads_;
  std::map<std::uint64_t, std::uint64_t> awaited_children_;
  std::set<std::uint64_t> ends_of_service_;  // Promises that may rightly wait as long as it runs.
  std::map<std::pair<const Place*, std::string>, Clue> resting_;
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
