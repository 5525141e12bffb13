#include "core/diagnose/idle.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/format_one.h"
#include "core/diagnose/node_names.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

// Those that waited for it, in a race or behind a deadline, have moved on.
bool has_lost_a_race(const Promise& outermost) {
  return !outermost.owner &&
         (outermost.link == Promise::Link::kMember || outermost.link == Promise::Link::kExecutor);
}

bool waits_for_trouble(const Promise& leaf) {
  if (leaf.is_held_by(ObjectKind::kProcess) || leaf.is_held_by(ObjectKind::kAbortSignal))
    return true;
  auto listeners = leaf.notes_of(NoteKind::kListens);
  return !listeners.empty() && leaf.notes_of(NoteKind::kEmitted).empty() &&
         std::ranges::all_of(listeners, [](const Note* note) { return is_trouble(note->name); });
}

bool is_unreferenced(const Promise& leaf) {
  return leaf.holder ? leaf.holder->unref : !leaf.notes_of(NoteKind::kTimerUnref).empty();
}

// The frame at which a step of a chain waits, whether it was written with `await`, with `then`, or
// compiled to a `yield`.
const Place* waiting_frame(const Promise& step) {
  if (step.kind == Promise::Kind::kAwait) return step.stack->top();
  const Place* top = step.stack->top();
  if (step.kind == Promise::Kind::kThen) {
    return step.link == Promise::Link::kNone && top && top->is_user() ? top : nullptr;
  }
  const auto frame = std::ranges::find_if(
      step.stack->frames, [](const Place* at) { return at->is_user() && at->syntax().awaited; });
  return frame == step.stack->frames.end() ? nullptr : *frame;
}

bool is_plain_then(const Promise& promise) {
  return promise.kind == Promise::Kind::kThen && promise.link == Promise::Link::kNone &&
         promise.stack->builtin == Builtin::kOther && promise.stack->top() &&
         !promise.stack->top()->is_runtime();
}

}  // namespace

// What is known of one unfinished call.
struct IdleJudge::Call {
  Call(const WaitGraph& graph, const Promise& start)
      : promise(start),
        chain(graph.start_of_chain(start)),
        leaf(*chain.back()),
        ending(graph.outcome(start).ending) {
    // With no await anywhere, the reaction is where it waits.
    if (start.kind != Promise::Kind::kAsync && !start.derived.empty()) add_wait(*start.derived[0]);
    for (const Promise* step : chain | std::views::drop(1)) add_wait(*step);
    for (const Promise* last = &start; !last->derived.empty() && !has_sequel;
         last = last->derived[0]) {
      has_sequel =
          std::ranges::any_of(last->derived, [](auto* next) { return is_plain_then(*next); });
      if (last->derived[0]->id <= last->id) break;
    }
    const bool has_callee = start.kind == Promise::Kind::kAsync;
    for (const Place* frame : start.stack->frames | std::views::drop(has_callee ? 1 : 0)) {
      if (frame->is_user()) launches.push_back(frame);
    }
    if (!has_callee && !start.derived.empty() && start.derived[0]->stack->user_frame()) {
      const Place* reaction = start.derived[0]->stack->user_frame();
      std::erase_if(launches, [&](const Place* at) {
        return !at->is_in_function_of(*reaction) && at == start.stack->top();
      });
      std::ranges::replace_if(
          launches, [&](const Place* at) { return at->is_in_function_of(*reaction); }, reaction);
    }
  }

  void add_wait(const Promise& step) {
    const Place* frame = waiting_frame(step);
    if (frame && !frame->is_runtime() && !std::ranges::contains(waits, frame))
      waits.push_back(frame);
  }

  bool owes_output() const {
    return has_sequel || std::ranges::any_of(
                             waits, [](const Place* at) { return at->syntax().shape.owes_output; });
  }

  // The code that began it began nothing after it.
  bool was_begun_last() const {
    return std::ranges::all_of(launches, [](const Place* at) {
      return !at->syntax().call || source::is_last_deed(at->syntax().call);
    });
  }

  bool runs_in(const Place& frame) const {
    return std::ranges::any_of(waits,
                               [&](const Place* at) { return at->is_in_function_of(frame); });
  }

  // What it waits for is live, and has had no time to answer.
  bool has_just_asked() const {
    constexpr double kMoment = 1e6;
    const Isolate& isolate = *promise.isolate;
    return ending <= Ending::kLive && (isolate.ending == IsolateEnding::kExit ||
                                       (!isolate.ended() && isolate.seen_at - leaf.time < kMoment));
  }

  // No function was called to do the work.
  bool is_a_reaction_to_a_stored_promise() const {
    const Place* maker = leaf.stack->top();
    return &leaf == &promise && maker &&
           (maker == leaf.top_level || (!waits.empty() && maker->is_in_function_of(*waits[0])));
  }

  // A library began it and handed its promise to nobody, as for the main loop of a queue's worker.
  bool is_a_librarys_own() const {
    const auto& frames = promise.stack->frames;
    if (promise.kind != Promise::Kind::kAsync || frames.size() < 2 || frames[1]->is_user() ||
        std::ranges::any_of(waits, &Place::is_user)) {
      return false;
    }
    source::Node call = frames[1]->syntax().call;
    while (call && source::receiver_of(call.parent().parent()) == call)
      call = call.parent().parent();
    return call.parent().is(source::Kind::kStatement);
  }

  // It has been let go of, and not merely left unused.
  bool is_abandoned() const {
    return ending == Ending::kDropped && leaf.is_reached_by(Reach::kNobody);
  }

  const Promise& promise;
  std::vector<const Promise*> chain;
  const Promise& leaf;
  Ending ending;
  std::vector<const Place*> waits;     // Outermost first.
  std::vector<const Place*> launches;  // The user's frames that began it, innermost first.
  bool has_sequel = false;             // A `then` is to run once it has finished.
};

IdleJudge::IdleJudge(const State& state, const WaitGraph& graph, const Isolate& isolate,
                     bool main_line_waits)
    : state_(state), graph_(graph), isolate_(isolate), main_line_waits_(main_line_waits) {}

std::optional<Idleness> IdleJudge::idleness_of(const Promise& call) {
  if (has_lost_a_race(graph_.outermost(call))) return Idleness::kLostARace;
  const std::vector<const Promise*> chain = graph_.start_of_chain(call);
  const auto [entry, is_new] =
      known_.try_emplace({call.stack, chain.back()->stack, graph_.outcome(call).ending,
                          chain.back()->notes.empty(), call.derived.empty()});
  if (is_new) entry->second = judge(Call(graph_, call));
  return entry->second;
}

std::optional<Idleness> IdleJudge::judge(const Call& call) const {
  const Promise& leaf = call.leaf;
  if (call.ending == Ending::kCycle || call.ending == Ending::kQueued) return {};
  if (came_too_late(isolate_, call.chain)) return {};
  if (waits_for_trouble(leaf)) return Idleness::kAwaitsTrouble;
  if (is_superseded(call)) return Idleness::kSuperseded;
  if (state_.occasion == Occasion::kDump && call.is_a_librarys_own() && !call.is_abandoned() &&
      !shows_a_fault(call.chain)) {
    return Idleness::kNotNeeded;
  }
  for (const Place* wait : call.waits) {
    const source::WaitShape& shape = wait->syntax().shape;
    // An inner loop that can end is only a step of the outer call.
    const bool is_a_step =
        wait != call.waits[0] && shape.loop == source::Loop::kCanEnd &&
        (call.owes_output() || call.waits[0]->syntax().shape.work_follows || state_.is_format_one);
    if (shape.loop != source::Loop::kNone && !is_a_step) return judge_loop(call, shape);
  }
  const bool is_live = call.ending <= Ending::kLive && isolate_.ending != IsolateEnding::kIdle;
  if (is_live && !call.promise.top_level && (call.has_just_asked() || has_returned_before(call)))
    return Idleness::kUnderWay;
  if (is_unreferenced(leaf) && (printed_without(call) || went_on_without(call)))
    return Idleness::kUnreferenced;
  const bool sleeps_for_ever = leaf.stack->top() && leaf.stack->top()->syntax().empty_executor;
  if (call.waits.empty() || call.is_a_reaction_to_a_stored_promise()) {
    const bool was_stored = !call.launches.empty() && !call.was_begun_last();
    if (was_stored || state_.is_format_one) return Idleness::kNeverAwaited;
  }
  if ((call.is_abandoned() && !sleeps_for_ever) || shows_a_fault(call.chain)) return {};
  const bool is_kept = call.promise.derived.empty() && !call.launches.empty() &&
                       source::is_kept(call.launches[0]->syntax().call);
  if (is_kept && (!call.owes_output() || printed_without(call)) && went_on_without(call)) {
    return Idleness::kNeverAwaited;
  }
  if (!is_live && went_on_without(call)) return Idleness::kNotNeeded;
  return {};
}

std::optional<Idleness> IdleJudge::judge_loop(const Call& call,
                                              const source::WaitShape& loop) const {
  const Promise& leaf = call.leaf;
  const bool sleeps = is_sleep(leaf);
  if (loop.mid_round && !sleeps && !call.has_just_asked()) return {};
  if (call.is_abandoned() && !went_on_without(call)) return {};
  const Idleness reason = is_unreferenced(leaf)      ? Idleness::kUnreferenced
                          : sleeps || loop.mid_round ? Idleness::kBetweenRounds
                                                     : Idleness::kAwaitsInput;
  if (loop.loop == source::Loop::kEndless) {
    return is_a_leaked_lock(call.chain) ? std::nullopt : std::optional(reason);
  }
  if (loop.gathers && !sleeps && (call.owes_output() || !printed_without(call))) return {};
  if (shows_a_fault(call.chain) && !printed_without(call)) return {};
  // A service that has no end in view is at rest, for as long as it runs.
  const bool serves = !isolate_.ended() && !call.owes_output() && !loop.work_follows &&
                      (state_.occasion == Occasion::kDump || sleeps || !leaf.holder);
  const bool is_beside_the_main_line = main_line_waits_ && !call.owes_output();
  return serves || is_beside_the_main_line || went_on_without(call) ? std::optional(reason)
                                                                    : std::nullopt;
}

// A later call of the same function has taken its place, as in a debounce.
bool IdleJudge::is_superseded(const Call& call) const {
  const Place* maker = call.leaf.stack->top();
  const bool was_replaced = !call.leaf.notes_of(NoteKind::kTimerCleared).empty() ||
                            (call.ending == Ending::kDropped && maker &&
                             source::overwrites_its_resolver(maker->syntax().call));
  if (!was_replaced || graph_.is_followed(call.promise) || !maker || state_.is_format_one)
    return false;
  const bool later_got_through = std::ranges::any_of(
      isolate_.notes_of(NoteKind::kPassed),
      [&](const Note* note) { return note->stack->top() == maker && note->time > call.leaf.time; });
  const bool later_waits = std::ranges::any_of(isolate_.promises, [&](const Promise* other) {
    return other->stack->top() == maker && other->id > call.leaf.id &&
           graph_.outcome(*other).ending == Ending::kLive;
  });
  // Callers that were joined, as by `Promise.all`, were all meant to go on.
  return (later_got_through || later_waits) && call.promise.owned.size() <= 1 &&
         std::ranges::none_of(
             call.chain,
             [](const Promise* step) { return step->link == Promise::Link::kMember; }) &&
         (!call.was_begun_last() || other_work_finished(call));
}

bool IdleJudge::has_returned_before(const Call& call) const {
  return std::ranges::any_of(isolate_.notes_of(NoteKind::kReturned), [&](const Note* note) {
    return note->stack->top() == call.promise.stack->top();
  });
}

// Output that came after it began to wait, from code that is not its own.
bool IdleJudge::printed_without(const Call& call) const {
  return std::ranges::any_of(isolate_.notes_of(NoteKind::kPrinted), [&](const Note* note) {
    const Place* printer = note->stack->program_frame();
    // A top level that begins work, watches its outcome and says that it has begun, still needs it.
    const bool announces = call.owes_output() && !call.promise.derived.empty() &&
                           call.promise.kind == Promise::Kind::kAsync &&
                           std::ranges::any_of(note->stack->frames, is_loader);
    return note->time > call.promise.time && !announces && (!printer || !call.runs_in(*printer));
  });
}

// Another call that the user's code made has run to its end since this one began.
bool IdleJudge::other_work_finished(const Call& call) const {
  return std::ranges::any_of(isolate_.notes_of(NoteKind::kReturned), [&](const Note* note) {
    const auto is_its_own = [&](const Place* frame) {
      return frame->is_user() && call.runs_in(*frame);
    };
    const Place* top = note->stack->top();
    if (!top || !top->is_user() || note->time < call.promise.time) return false;
    // Another call of the same function counts, and the one that began this call does not.
    if (top == call.promise.stack->top()) return true;
    return std::ranges::none_of(note->stack->frames, is_its_own) &&
           (call.launches.empty() || !top->is_in_function_of(*call.launches[0]) ||
            !call.was_begun_last());
  });
}

bool IdleJudge::went_on_without(const Call& call) const {
  if (state_.is_format_one) {
    return !call.waits.empty() &&
           rests_in_format_one(call.promise, call.waits[0]->syntax().shape, call.leaf);
  }
  const bool others_finished = other_work_finished(call);
  const bool begun_last = call.was_begun_last();
  if (begun_last && !others_finished) return false;
  if (printed_without(call)) {
    // The last thing begun, with something still to say, is the main line itself.
    return !begun_last || !call.owes_output() || !call.promise.top_level ||
           std::ranges::any_of(call.waits, [](const Place* at) {
             return at->syntax().shape.loop != source::Loop::kNone;
           });
  }
  if (call.owes_output()) return false;
  const bool module_went_on = !call.launches.empty() && call.launches.back()->syntax().call &&
                              source::awaits_after(call.launches.back()->syntax().call);
  const bool serves = std::ranges::any_of(call.waits, [](const Place* at) {
    return at->syntax().shape.loop != source::Loop::kNone && !at->syntax().shape.gathers;
  });
  return !begun_last && (others_finished || module_went_on || serves);
}

Clue worded(const ParkedCall& call, const WaitGraph& graph) {
  constexpr std::string_view kReasons[] = {
      "lost a race, and those who waited for it have moved on",
      "waits for a signal, an abort or an error, which need not come",
      "was superseded by a later call",
      "waits for something that was unref'd",
      "is a loop that waits for its next input",
      "is a loop that rests between rounds",
      "was kept for later, and nothing awaits it",
      "is awaited by nothing, and the program went on without it",
      "handles an event, and what it waits for is under way"};
  const Place* place = call.promise->stack->best_frame();
  const Place* wait = nullptr;
  for (const Promise* step : graph.start_of_chain(*call.promise) | std::views::drop(1)) {
    const Place* frame = waiting_frame(*step);
    if (!wait && frame && frame->is_user()) wait = frame;
  }
  return {fmt::format("{} {}", call.name.empty() ? "an async call" : call.name + "()",
                      kReasons[std::to_underlying(call.reason)]),
          wait    ? wait->syntax().await.value_or(wait->shown())
          : place ? std::optional(place->shown())
                  : std::nullopt,
          call.promise->time};
}

}  // namespace borescope::diagnose
