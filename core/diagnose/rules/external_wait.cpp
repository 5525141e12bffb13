#include <fmt/format.h>

#include <ranges>

#include "core/diagnose/culprits/in_use.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {
namespace {

std::string what_is_awaited(const Promise& leaf) {
  if (leaf.job) return leaf.job->label;
  if (leaf.isolate->look && leaf.status == Promise::Status::kRunning) return "a queued microtask";
  if (leaf.stack->builtin == Builtin::kWaitAsync) return "Atomics.notify";
  if (leaf.is_held_by(ObjectKind::kProcess)) return "a signal";
  if (is_sleep(leaf)) return "a timer";
  if (is_fetch(leaf)) return "the answer to a fetch";
  if (const Object* socket = leaf.socket()) return with_article(noun_for(*socket));
  if (leaf.holder && !leaf.holder->subject.empty()) return with_article(noun_for(*leaf.holder));
  if (running_timer(leaf, leaf.isolate->seen_at)) return "a timer";
  return leaf.isolate->is_node ? "an operation of Node's" : "an operation of the host's";
}

// A client's connection serves its queue of requests, and not a lock that it also has.
bool awaits_an_answer(const Case& subject) {
  const Promise& leaf = *subject.leaf();
  const PromiseSpan chain = subject.chain.promises;
  return leaf.connection && leaf.is_reached_by(Reach::kPath) && subject.isolate.loop_alive &&
         (!leaf.is_held_by_the_host() || leaf.holder->state == ObjectState::kOwesData) &&
         !shows_a_fault(chain) && !came_too_late(subject.isolate, chain) && !is_in_use(chain);
}

// The function whose `while` loop sleeps at the end of the chain, round after round.
const Promise* polling_function(const Case& subject) {
  constexpr std::uint64_t kManyRounds = 5;
  if (!is_sleep(*subject.leaf())) return nullptr;
  for (const Promise* wait : subject.chain.promises | std::views::reverse | std::views::take(4)) {
    const bool in_loop = wait->kind == Promise::Kind::kAwait && wait->stack->top() &&
                         wait->stack->top()->syntax().shape.loop != source::Loop::kNone;
    if (in_loop && wait->owner && wait->owner->rounds >= kManyRounds) return wait->owner;
  }
  return nullptr;
}

}  // namespace

bool external_wait(const Case& subject, Finding& finding) {
  const Promise* leaf = subject.leaf();
  if (!leaf) return false;
  const Isolate& isolate = subject.isolate;
  const bool could_go_on =
      !isolate.ended() || isolate.ending == IsolateEnding::kExit || subject.given_up;
  const bool blocked_child = leaf->is_held_by(ObjectKind::kChild) && !leaf->holder->live &&
                             (leaf->holder->state == ObjectState::kOutputFull ||
                              leaf->holder->state == ObjectState::kInputOpen);
  const bool live = subject.ending == Ending::kLive || subject.ending == Ending::kRunning ||
                    (subject.ending == Ending::kNative && could_go_on);
  const bool has_asked = awaits_an_answer(subject);
  if (!live && !blocked_child && !has_asked) return false;

  finding.cause = Cause::kExternalWait;
  finding.certain = blocked_child || (isolate.ended() && !subject.given_up);
  const std::string awaited =
      has_asked ? with_article(noun_for(*leaf->connection)) : what_is_awaited(*leaf);
  finding.summary =
      isolate.ending == IsolateEnding::kExit && !subject.given_up
          ? fmt::format("The program exited while this was waiting for {}.", awaited)
          : fmt::format("This has been waiting for {} for {}.", awaited,
                        spelled_duration((leaf->resolver ? leaf->resolver->time : isolate.seen_at) -
                                         leaf->time));
  if (isolate.look) {
    finding.summary = isolate.look->watched == 0
                          ? fmt::format("This is waiting for {}.", awaited)
                          : fmt::format("This has been waiting for {} for at least {}.", awaited,
                                        spelled_duration(isolate.look->watched));
  }
  // It may be the one that works off a batch, or only a pool's reaper.
  if (!has_asked && !isolate.ended() && leaf->is_held_by(ObjectKind::kTimer) &&
      !leaf->is_held_by_the_host()) {
    finding.summary =
        "Something holds the promise's resolver. A timer that is still to fire can reach it, and "
        "may or may not call it.";
  }
  if (const Promise* poller = polling_function(subject); poller && !isolate.ended()) {
    finding.summary = fmt::format("This loop has kept sleeping and checking its condition for {}.",
                                  spelled_duration(subject.since(poller->time)));
    finding.advice = "Find out why the condition never changes, and give the loop a deadline.";
  }
  return true;
}

}  // namespace borescope::diagnose
