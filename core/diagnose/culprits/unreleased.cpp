// The caller that took a lock or a slot, and never gave it back.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/holdings.h"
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
  std::optional<std::uint64_t> released;
};

bool is_in_finally(Node release) {
  for (Node at = release; at; at = at.parent()) {
    if (at.is(Kind::kFinally) || (at.is_call() && source::called_word(at) == "finally"))
      return true;
  }
  return false;
}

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

const Note* failure_in(const Isolate& isolate, const Holding& holding) {
  for (const Note* note : isolate.notes_of(NoteKind::kRejected)) {
    const auto holds = [&](const Place* frame) { return frame->is_in_function_of(*holding.place); };
    if (std::ranges::any_of(note->other_stack->frames, holds)) return note;
  }
  return nullptr;
}

std::optional<Leak> leak_of(const Holding& holding, const Isolate& isolate) {
  const Node call = holding.place->syntax().call;
  if (holding.releases.empty()) {
    // What is returned or stored is somebody else's to give back.
    const bool is_handed_on =
        holding.handle
            ? std::ranges::any_of(holding.handle.references(),
                                  [](Node use) { return use.role() != source::Role::kObject; })
            : !call.parent().parent().is(Kind::kStatement);
    return is_handed_on ? std::nullopt : std::optional(Leak{&holding});
  }
  const auto counts = holding.place->code->counts.find(isolate.pid);
  const bool is_counted = counts != holding.place->code->counts.end();
  Leak leak{&holding};
  for (const Node node : (holding.handle ? holding.handle : call).function().own()) {
    const bool skips = node.is(Kind::kReturn, Kind::kThrow, Kind::kContinue, Kind::kBreak) &&
                       node.start() > call.end() && node.end() <= holding.releases.back().start();
    if (skips && !is_covered(node, holding) && (!is_counted || counts->second.runs(node) != 0))
      leak.exit = node;
  }
  if (!std::ranges::any_of(holding.releases, is_in_finally))
    leak.failure = failure_in(isolate, holding);
  if (is_counted) {
    leak.released = 0;
    for (const Node release : holding.releases) *leak.released += counts->second.runs(release);
    if (*leak.released >= holding.taken) leak.released.reset();
  }
  // One that is still suspended before its release is stuck itself, and has leaked nothing.
  const bool is_suspended = std::ranges::any_of(isolate.promises, [&](const Promise* promise) {
    return promise->kind == Promise::Kind::kAwait && step_inside(holding, {&promise, 1});
  });
  if (leak.released && !is_suspended) return leak;
  return !is_suspended && (leak.failure || (!is_counted && leak.exit)) ? std::optional(leak)
                                                                       : std::nullopt;
}

std::string fact_about(const Leak& leak, Node release) {
  constexpr std::string_view kTook = "took what the promise waits for";
  if (!release) return fmt::format("this {}, and its function never gives that back", kTook);
  const std::string call = source::quoted(release);
  if (!leak.released) return fmt::format("this {}, and not every path reaches {}", kTook, call);
  if (*leak.released == 0) return fmt::format("this {}, and {} never ran", kTook, call);
  return fmt::format("{} calls here {}, and {} ran only {}", leak.holding->taken, kTook, call,
                     spelled_times(*leak.released));
}

}  // namespace

bool is_a_leaked_lock(PromiseSpan chain) {
  return std::ranges::any_of(holdings_for(chain), [&](const Holding& holding) {
    return !holding.releases.empty() && leak_of(holding, *chain.back()->isolate);
  });
}

void blame_unreleased(Inquiry& inquiry) {
  if (!inquiry.leaf()) return;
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
    const Node release = holding.releases.empty() ? Node() : holding.releases.back();
    const std::string advice =
        release ? fmt::format("Call {} on every path, in `finally`.", source::quoted(release))
                : "Give it back when the work is done, in `finally`.";
    inquiry.blame({fact_about(*leak, release), holding.place->shown(), holding.time}, advice);
    if (leak->exit) inquiry.blame(leak->exit, "this leaves without giving it back", advice);
    if (leak->failure) {
      inquiry.blame(
          *leak->failure->stack,
          fmt::format("this failed with {} while it was held", error_name(*leak->failure)), advice,
          leak->failure->time);
    }
  }
}

}  // namespace borescope::diagnose
