// A chain that asks again for a lock or a slot that it holds.

#include <algorithm>

#include "core/diagnose/culprits/lock_users.h"
#include "core/source/callees.h"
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
bool ask_the_same(source::Node one, source::Node other) {
  const auto owner_of = [](source::Node call) {
    while (source::receiver_of(call).is_call()) call = source::receiver_of(call);
    const source::Node receiver = source::receiver_of(call);
    return receiver && !receiver.is(source::Kind::kThis) ? source::word_of(receiver)
                                                         : source::called_word(call);
  };
  return !owner_of(one).empty() && owner_of(one) == owner_of(other) &&
         !have_different_keys(one, other);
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

struct Entries {
  source::Node outer;  // Null if the chain has not entered before.
  source::Node inner;
};

Entries entries_in_source(PromiseSpan chain) {
  const LockUsers users = lock_users(chain);
  const source::Node outer = earlier_entry(users, chain);
  if (!outer) return {};
  // Both ends in one helper tell less than the two calls of that helper.
  std::vector<source::Node> callers;
  for (const Promise* step : chain.last(std::min<std::size_t>(chain.size(), 64))) {
    const Place* place = own_await(*step);
    if (place && std::ranges::contains(source::calls_behind(place->syntax().call), outer))
      callers.push_back(place->syntax().call);
  }
  if (outer == users.asker && callers.size() > 1) return {callers.front(), callers.back()};
  return {outer, users.asker};
}

Entries entries_in_stacks(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  const Place* asker = asker_of(chain);
  if (!asker || leaf.is_held_by_the_host() || leaf.is_reached_by(Reach::kNobody) ||
      leaf.is_reaction() || !leaf.stack->top() || leaf.stack->top()->is_runtime()) {
    return {};
  }
  const source::Node inner = asker->syntax().call;
  for (const Holding& holding : holdings_for(chain)) {
    // `await queue.onIdle()` after `await queue.onEmpty()` takes nothing, whatever follows it.
    const bool asks_alike =
        holding.handle || source::called_word(holding.call) == source::called_word(inner);
    if (asks_alike && step_inside(holding, chain) && ask_the_same(holding.call, inner)) {
      return {holding.call, inner};
    }
  }
  const auto last_steps = chain.last(std::min<std::size_t>(chain.size(), 64));
  for (const Promise* step : last_steps) {
    for (const Place* outer : step->stack->frames) {
      if (!outer->is_user() || outer == asker || !ask_the_same(outer->syntax().call, inner))
        continue;
      const auto runs_its_work = [&](const Promise* later) {
        return std::ranges::any_of(later->stack->frames, [&](const Place* frame) {
          return source::is_given(outer->syntax().call, frame->syntax().node);
        });
      };
      const auto further_in =
          std::ranges::subrange(std::ranges::find(last_steps, step), last_steps.end());
      const bool asks_from_its_work = std::ranges::any_of(further_in, runs_its_work);
      if (asks_from_its_work && has_let_one_in(leaf, chain)) return {outer->syntax().call, inner};
    }
  }
  return {};
}

// Stacks do not tell the two ends apart if both go through one helper.
bool asks_through_a_helper(PromiseSpan chain) {
  const auto waits =
      std::ranges::find_last_if(chain, [](const Promise* step) { return own_await(*step); });
  return !waits.empty() &&
         source::calls_behind(own_await(*waits.front())->syntax().call).size() > 1;
}

bool queues_beside(const Promise& wait, const Promise& leaf) {
  constexpr int kMaxSteps = 64;
  const Promise* end = &wait;
  for (int step = 0; step < kMaxSteps && (end->parent || !end->owned.empty()); ++step)
    end = end->parent ? end->parent : end->owned[0];
  if (!leaf.isolate->look) return end->stack->top() == leaf.stack->top();
  return end->resolver && std::ranges::equal(end->resolver->path | std::views::take(1),
                                             leaf.resolver->path | std::views::take(1));
}

// Then the chain may hold another object's lock of that name, and wait for one that is just in use.
bool has_a_holder_at_work(PromiseSpan chain) {
  return !std::ranges::all_of(
      waits_of_other_holders(lock_users(chain), chain),
      [&](const Promise* wait) { return queues_beside(*wait, *chain.back()); });
}

Entries entries_of(PromiseSpan chain) {
  const bool has_stacks = !chain.back()->isolate->look;
  Entries entries = has_stacks ? entries_in_stacks(chain) : Entries();
  if (!entries.outer && (!has_stacks || asks_through_a_helper(chain)))
    entries = entries_in_source(chain);
  const bool is_sure = entries.outer && !has_a_holder_at_work(chain) && !crosses_another(chain);
  return is_sure ? entries : Entries();
}

}  // namespace

bool reenters(PromiseSpan chain) {
  return !chain.empty() && entries_of(chain).outer;
}

void blame_reentry(Inquiry& inquiry) {
  const auto [outer, inner] = inquiry.leaf() ? entries_of(inquiry.chain) : Entries();
  if (!outer) return;
  constexpr const char* kAdvice =
      "Do not wait for a lock or a limiter from inside work that holds it. Run the inner work "
      "directly, or give it one of its own.";
  inquiry.blame({"this asks for what its own chain already holds", inquiry.state.location_of(inner),
                 inquiry.leaf()->time},
                kAdvice);
  inquiry.blame(outer, "the chain took it here, and has not given it back", kAdvice);
}

}  // namespace borescope::diagnose
