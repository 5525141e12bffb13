// The caller that took a lock or a slot, and never gave it back.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/in_use.h"
#include "core/diagnose/culprits/lock_users.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;

struct Leak {
  const Holding* holding;
  Node exit;                      // The return or throw that skips the release.
  const Note* failure = nullptr;  // Or the error that did.
  Node caught;                    // Or the `catch` that one led to.
  std::optional<std::uint64_t> released;
};

// Whether a release comes just before `exit`, in its own block.
bool is_covered(Node exit, const Holding& holding) {
  return std::ranges::any_of(holding.releases, [&](Node release) {
    Node guarded = release;
    while (guarded && !guarded.is(Kind::kTry)) guarded = guarded.parent();
    return (is_in_finally(release) && guarded.contains(exit)) ||
           (release.start() < exit.end() && exit.parent().contains(release) &&
            !exit.parent().is(Kind::kIf));
  });
}

// A jump within a loop or a `try` that ends before the release.
bool stays_inside(Node jump, const Holding& holding) {
  for (Node at = jump; at && at.start() > holding.call.start(); at = at.parent()) {
    const bool is_target =
        jump.is(Kind::kThrow)
            ? at.parent().is(Kind::kTry) && at.next().is(Kind::kCatch)
            : !jump.is(Kind::kReturn) && !jump[source::Role::kLabel] &&
                  (at.is_loop() || (at.is(Kind::kSwitch) && jump.is(Kind::kBreak)));
    if (is_target) return true;
  }
  return false;
}

// As in `if (!ticket) return`, and in a `catch` around the taking itself.
bool follows_a_refusal(Node exit, const Holding& holding) {
  for (Node at = exit; at && !at.is_function(); at = at.parent()) {
    const Node test =
        at.role() == source::Role::kThen ? at.parent()[source::Role::kCondition] : Node();
    if (holding.handle && test.mark() == "!" && test.first().declaration() == holding.handle)
      return true;
    if (at.is(Kind::kCatch) && at.parent().first().last().contains(holding.call)) return true;
  }
  return false;
}

// The last jump past the release, among those that `may_have_run`.
Node exit_before_release(const Holding& holding, const auto& may_have_run) {
  Node exit;
  for (const Node node : (holding.handle ? holding.handle : holding.call).function().own()) {
    const bool skips = node.is(Kind::kReturn, Kind::kThrow, Kind::kContinue, Kind::kBreak) &&
                       lies_inside(holding, node) && node.end() <= holding.releases.back().start();
    if (skips && !is_covered(node, holding) && !follows_a_refusal(node, holding) &&
        !stays_inside(node, holding) && may_have_run(node)) {
      exit = node;
    }
  }
  return exit;
}

const Note* failure_in(const Isolate& isolate, const Holding& holding) {
  for (const Note* note : isolate.notes_of(NoteKind::kRejected)) {
    const auto holds = [&](const Place* frame) {
      return frame->syntax().node.function() == holding.call.function();
    };
    if (std::ranges::any_of(note->other_stack->frames, holds)) return note;
  }
  return nullptr;
}

// Whether it is in a `finally`, or in a handler of a rejection.
bool follows_a_failure(Node release, const Holding& holding) {
  const Node handler = release.function();
  const Node chained = holding.is_made_by(handler) ? Node() : handler.parent().parent();
  return is_in_finally(release) || source::called_word(chained) == "catch" ||
         (source::called_word(chained) == "then" && source::argument_of(chained, 1) == handler);
}

// The counts take a release for done if a call before it in its block threw.
Node catch_that_skipped(const Holding& holding, const source::Counts& counts) {
  const Node statement = source::statement_around(holding.releases.back());
  const Node block = statement.parent();
  const bool ends_a_try = block.parent().is(Kind::kTry) && block.next().is(Kind::kCatch) &&
                          block.last() == statement && !block.contains(holding.call);
  if (!ends_a_try || holding.releases.size() != 1) return {};
  const Node clause = block.next();
  const bool hands_it_on = std::ranges::any_of(holding.handle.references(),
                                               [&](Node use) { return clause.contains(use); });
  return !hands_it_on && counts.runs(clause.last()) != 0 ? clause : Node();
}

std::optional<Leak> leak_of(const Holding& holding, const Isolate& isolate) {
  const Node call = holding.call;
  if (!holding.releases_apart.empty()) {
    const Leak leak{.holding = &holding, .released = too_few_releases(holding, isolate)};
    return leak.released && !isolate.loop_alive ? std::optional(leak) : std::nullopt;
  }
  if (holding.releases.empty()) {
    // What is returned or stored is somebody else's to give back.
    const bool is_handed_on =
        holding.handle
            ? std::ranges::any_of(holding.handle.references(),
                                  [](Node use) { return use.role() != source::Role::kObject; })
            : !call.parent().parent().is(Kind::kStatement);
    return is_handed_on ? std::nullopt : std::optional(Leak{&holding});
  }
  const source::Counts* counts = holding.counts_in(isolate);
  Leak leak{&holding, exit_before_release(
                          holding, [&](Node exit) { return !counts || counts->runs(exit) != 0; })};
  if (std::ranges::none_of(holding.releases,
                           [&](Node each) { return follows_a_failure(each, holding); }))
    leak.failure = failure_in(isolate, holding);
  leak.released = too_few_releases(holding, isolate);
  if (counts && !leak.exit) leak.caught = catch_that_skipped(holding, *counts);
  const bool is_leaked = leak.failure || leak.caught || (!counts && leak.exit) ||
                         (leak.released && (leak.exit || !may_be_released_later(holding, isolate)));
  return is_leaked && !is_under_way(holding, isolate) ? std::optional(leak) : std::nullopt;
}

std::string fact_about(const Leak& leak) {
  const std::vector<Node>& releases = leak.holding->releases_anywhere();
  constexpr std::string_view kTook = "took what the promise waits for";
  if (releases.empty())
    return fmt::format("this {}, and its function never gives that back", kTook);
  const std::string call = source::quoted(releases.back());
  if (!leak.released) return fmt::format("this {}, and not every path reaches {}", kTook, call);
  if (*leak.released == 0) return fmt::format("this {}, and {} never ran", kTook, call);
  return fmt::format("{} calls here {}, and {} ran only {}", leak.holding->taken, kTook, call,
                     spelled_times(*leak.released));
}

std::string advice_for(const Holding& holding) {
  return holding.releases.empty() ? "Give it back when the work is done, in `finally`."
                                  : fmt::format("Call {} on every path, in `finally`.",
                                                source::quoted(holding.releases.back()));
}

// In a heap: the ways to keep the lock that the source has.
std::vector<Leak> possible_leaks(const LockUsers& users) {
  std::vector<Leak> leaks;
  for (const Holding& holding : users.holdings) {
    const Node exit = exit_before_release(holding, [](Node) { return true; });
    if (exit || holding.releases.empty()) leaks.push_back({&holding, exit});
  }
  return leaks;
}

bool can_fail_while_held(const Holding& holding) {
  const auto is_plain = [&](Node release) {
    return release.function() == holding.call.function() && !is_in_finally(release);
  };
  return std::ranges::all_of(holding.releases, is_plain) &&
         std::ranges::any_of(holding.call.function().own(), [&](Node node) {
           return node.is_call() && !std::ranges::contains(holding.releases, node) &&
                  lies_inside(holding, node);
         });
}

void blame_from_source(Inquiry& inquiry) {
  constexpr std::string_view kTakes = "this takes what the promise waits for";
  constexpr std::string_view kWhy =
      "No suspended call is seen to hold it, so one that has ended may have kept it. ";
  const LockUsers users = lock_users(inquiry.chain);
  if (!waits_inside(users, inquiry.isolate).empty()) return;
  for (const Leak& leak : possible_leaks(users)) {
    const Holding& holding = *leak.holding;
    const std::string advice = std::string(kWhy) + advice_for(holding);
    inquiry.blame(holding.call,
                  leak.exit ? fmt::format("{}, and not every path reaches {}", kTakes,
                                          source::quoted(holding.releases.back()))
                            : fmt::format("{}, and its function never gives that back", kTakes),
                  advice);
    if (leak.exit) inquiry.blame(leak.exit, "this would leave without giving it back", advice);
  }
  // Nearly any code can fail, so that counts only if nothing else can be holding the lock.
  if (!inquiry.suspects.empty() || users.is_handed_on || !users.runners.empty()) return;
  for (const Holding& holding : users.holdings | std::views::filter(can_fail_while_held)) {
    inquiry.blame(holding.call,
                  fmt::format("{}, and an error would skip {}", kTakes,
                              source::quoted(holding.releases.back())),
                  std::string(kWhy) + advice_for(holding));
  }
}

}  // namespace

bool is_a_leaked_lock(PromiseSpan chain) {
  const Isolate& isolate = *chain.back()->isolate;
  if (isolate.look) {
    const LockUsers users = lock_users(chain);
    return waits_inside(users, isolate).empty() && !possible_leaks(users).empty();
  }
  return std::ranges::any_of(holdings_for(chain), [&](const Holding& holding) {
    return !holding.releases.empty() && leak_of(holding, isolate);
  });
}

void blame_unreleased(Inquiry& inquiry) {
  if (!inquiry.leaf()) return;
  if (inquiry.isolate.look) return blame_from_source(inquiry);
  std::vector<Holding> holdings = holdings_for(inquiry.chain);
  // A wait for a lock to be free stands in the same object as the waits to take it.
  const Promise& leaf = *inquiry.leaf();
  for (const Promise* other : inquiry.isolate.promises) {
    if (!holdings.empty() || !leaf.resolver || leaf.resolver->path.size() < 2) break;
    if (other->resolver && !other->resolver->path.empty() &&
        other->stack->top() != leaf.stack->top() &&
        other->resolver->path[0] == leaf.resolver->path[0]) {
      holdings = holdings_for({&other, 1});
    }
  }
  for (const Holding& holding : holdings) {
    const std::optional<Leak> leak = leak_of(holding, inquiry.isolate);
    if (!leak) continue;
    const std::string advice = advice_for(holding);
    inquiry.blame({fact_about(*leak), inquiry.state.location_of(holding.call), holding.time},
                  advice);
    if (leak->exit) inquiry.blame(leak->exit, "this leaves without giving it back", advice);
    if (leak->caught)
      inquiry.blame(leak->caught, "an error led here, where it is not given back", advice);
    for (const Node release : holding.releases_apart) {
      const Node uncalled = release.function();
      blame_uncalled(inquiry, {&uncalled, 1}, advice.c_str());
    }
    if (leak->failure) {
      inquiry.blame(
          *leak->failure->stack,
          fmt::format("this failed with {} while it was held", error_name(*leak->failure)), advice,
          leak->failure->time);
    }
  }
}

}  // namespace borescope::diagnose
