// A chain that asks again for a lock or a slot that it holds.

#include <algorithm>

#include "core/diagnose/culprits/holdings.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

// Where the user's code asked for the promise at the end, above any helper of its own that made it.
const Place* asker_of(PromiseSpan chain) {
  const auto callers = chain.back()->stack->frames | std::views::drop(1);
  if (const auto asker = std::ranges::find_if(callers, &Place::is_user); asker != callers.end()) {
    return *asker;
  }
  const auto waits = std::ranges::find_last_if(chain, [](const Promise* step) {
    return step->kind == Promise::Kind::kAwait && step->stack->top() &&
           step->stack->top()->is_user();
  });
  return waits.empty() ? nullptr : waits.front()->stack->top();
}

// `limit(...)` twice, or `a.lock.run(...)` and `this.lock.acquire()`.
bool ask_the_same(const Place& one, const Place& other) {
  const auto owner_of = [](const Place& place) {
    source::Node call = place.syntax().call;
    while (source::receiver_of(call).is_call()) call = source::receiver_of(call);
    const source::Node receiver = source::receiver_of(call);
    return receiver && !receiver.is(source::Kind::kThis) ? source::word_of(receiver)
                                                         : source::called_word(call);
  };
  return !owner_of(one).empty() && owner_of(one) == owner_of(other);
}

// Whether the code that made `leaf` has made another, which got through or which the chain holds.
bool has_let_one_in(const Promise& leaf, PromiseSpan chain) {
  const Place* maker = leaf.stack->top();
  const auto made_there = [&](const auto* other) { return other->stack->top() == maker; };
  // What a library does on a stack of its own leaves no note. It shows only that this one queues.
  const bool queues_unseen = !leaf.stack->user_frame() && leaf.resolver &&
                             std::ranges::contains(leaf.resolver->path, "[0]");
  return queues_unseen || std::ranges::count_if(chain, made_there) > 1 ||
         std::ranges::any_of(leaf.isolate->notes_of(NoteKind::kPassed), made_there) ||
         std::ranges::any_of(leaf.isolate->notes_of(NoteKind::kReturned), [&](const Note* note) {
           return note->stack->top() && note->stack->top()->is_in_function_of(*maker);
         });
}

// The call that entered first.
const Place* outer_entry(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  const Place* inner = asker_of(chain);
  if (!inner || leaf.is_held_by_the_host() || leaf.is_reached_by(Reach::kNobody) ||
      leaf.is_reaction() || !leaf.stack->top() || leaf.stack->top()->is_runtime()) {
    return nullptr;
  }
  for (const Holding& holding : holdings_for(chain)) {
    // `await queue.onIdle()` after `await queue.onEmpty()` takes nothing, whatever follows it.
    const bool asks_alike = holding.handle || source::called_word(holding.place->syntax().call) ==
                                                  source::called_word(inner->syntax().call);
    if (asks_alike && step_inside(holding, chain) && ask_the_same(*holding.place, *inner)) {
      return holding.place;
    }
  }
  const auto last_steps = chain.last(std::min<std::size_t>(chain.size(), 64));
  for (const Promise* step : last_steps) {
    for (const Place* outer : step->stack->frames) {
      if (!outer->is_user() || outer == inner || !ask_the_same(*outer, *inner)) continue;
      const auto runs_its_work = [&](const Promise* later) {
        return std::ranges::any_of(later->stack->frames, [&](const Place* frame) {
          return source::is_given(outer->syntax().call, frame->syntax().node);
        });
      };
      const auto further_in =
          std::ranges::subrange(std::ranges::find(last_steps, step), last_steps.end());
      const bool asks_from_its_work = std::ranges::any_of(further_in, runs_its_work);
      if (asks_from_its_work && has_let_one_in(leaf, chain)) return outer;
    }
  }
  return nullptr;
}

}  // namespace

bool reenters(PromiseSpan chain) {
  return !chain.empty() && outer_entry(chain);
}

void blame_reentry(Inquiry& inquiry) {
  const Place* outer = inquiry.leaf() ? outer_entry(inquiry.chain) : nullptr;
  if (!outer) return;
  constexpr const char* kAdvice =
      "Do not wait for a lock or a limiter from inside work that holds it. Run the inner work "
      "directly, or give it one of its own.";
  inquiry.blame({"this asks for what its own chain already holds", asker_of(inquiry.chain)->shown(),
                 inquiry.leaf()->time},
                kAdvice);
  inquiry.blame({"the chain took it here, and has not given it back", outer->shown()}, kAdvice);
}

}  // namespace borescope::diagnose
