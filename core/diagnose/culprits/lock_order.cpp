// Two chains, each of which waits for one lock while it holds another.

#include <algorithm>

#include "core/diagnose/culprits/lock_users.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;

struct Nesting {
  Node held;
  Node asked;
};

std::optional<Nesting> nesting_in(PromiseSpan chain) {
  const LockUsers users = lock_users(chain);
  // A holder that waits for anything else will go on when that comes.
  const auto asks_too = [&](const Promise* wait) {
    return source::called_word(wait->stack->top()->syntax().call) ==
           source::called_word(users.asker);
  };
  if (!users.asker || !std::ranges::all_of(waits_inside(users, *chain.back()->isolate), asks_too))
    return {};
  for (const Promise* step : chain | std::views::reverse | std::views::take(12)) {
    const Place* place = own_await(*step);
    if (!place) continue;
    const Node wait = place->syntax().wait;
    for (const Node call : wait.function().own()) {
      if (source::called_word(call) == source::called_word(users.asker) &&
          lies_inside(surely_paired(call, place->code), wait)) {
        return Nesting{call, users.asker};
      }
    }
  }
  return {};
}

std::vector<const Promise*> chain_to(const Promise& leaf) {
  constexpr std::size_t kEnough = 12;
  std::vector<const Promise*> chain;
  for (const Promise* at = &leaf; at && chain.size() < kEnough; at = at->waiter()) {
    chain.insert(chain.begin(), at);
  }
  return chain;
}

bool is_on_a_parameter(Node call) {
  const Node name = source::base_of(source::receiver_of(call));
  return call.function()[source::Role::kParameters].contains(name.declaration());
}

bool are_crossed(const Nesting& one, const Nesting& other) {
  const auto lock_of = [](Node call) { return source::receiver_of(call).text(); };
  if (one.asked == other.asked) return is_on_a_parameter(one.held) && is_on_a_parameter(one.asked);
  return lock_of(one.held) == lock_of(other.asked) && lock_of(one.asked) == lock_of(other.held);
}

// Two that are both first in their queue stand in different ones.
bool queue_apart(const Promise& one, const Promise& other) {
  const std::vector<std::string>&first = one.resolver->path, &second = other.resolver->path;
  return !first.empty() && !second.empty() && &one != &other &&
         (first[0] != second[0] || (first == second && std::ranges::contains(first, "[0]")));
}

struct Crossing {
  Nesting own;
  Nesting other;
};

std::optional<Crossing> crossing_of(PromiseSpan chain) {
  constexpr std::size_t kMaxRivals = 50;
  const std::optional<Nesting> own = chain.empty() ? std::nullopt : nesting_in(chain);
  if (!own) return {};
  const Promise& leaf = *chain.back();
  const auto is_a_rival = [&](const Promise* other) {
    return other->resolver && queue_apart(leaf, *other);
  };
  for (const Promise* rival :
       leaf.isolate->promises | std::views::filter(is_a_rival) | std::views::take(kMaxRivals)) {
    const std::optional<Nesting> other = nesting_in(chain_to(*rival));
    if (other && are_crossed(*own, *other)) return Crossing{*own, *other};
  }
  return {};
}

}  // namespace

bool crosses_another(PromiseSpan chain) {
  return crossing_of(chain).has_value();
}

void blame_lock_order(Inquiry& inquiry) {
  const std::optional<Crossing> crossing = crossing_of(inquiry.chain);
  if (!crossing) return;
  const auto [own, other] = *crossing;
  constexpr const char* kAdvice =
      "If each holds what the other waits for, this is a deadlock. Take locks in one order "
      "everywhere, or release one before waiting for another.";
  inquiry.blame(own.asked,
                own.asked == other.asked
                    ? "two calls wait here for different locks, and each holds another"
                    : "this waits for one lock while it holds another",
                kAdvice);
  inquiry.blame(other.asked, "this waits for the two in the opposite order", kAdvice);
  inquiry.blame(own.held, "the first was taken here", kAdvice);
}

}  // namespace borescope::diagnose
