#include "core/diagnose/culprits/holdings.h"

#include <algorithm>

#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;
using source::Role;

// In `const release = await lock.acquire()`, or `lock.acquire().then((release) => ...)`.
Node handle_of(Node call) {
  Node value = call;
  if (value.parent().is(Kind::kAwait, Kind::kYield)) value = value.parent();
  if (value != call && value.parent().is(Kind::kDeclarator, Kind::kAssignment)) {
    const Node target = value.parent().first();
    return (target.is(Kind::kArrayPattern) ? target.last() : target).declaration();
  }
  const Node then = call.role() == Role::kObject ? source::call_at(call.parent()) : Node();
  const std::vector<Node> parameters = source::parameters_of(source::argument_of(then, 0));
  return source::called_word(then) == "then" && !parameters.empty() ? parameters[0] : Node();
}

bool is_waited_for(Node call) {
  return call.parent().is(Kind::kAwait, Kind::kYield) || call.role() == Role::kObject;
}

// Where no value ties two calls together, only the name says that one undoes the other.
bool is_opposite(Node call) {
  const std::string_view method = source::called_word(call);
  return method.starts_with("release") || method.starts_with("unlock") || method == "leave" ||
         method == "signal" || method == "give" || method == "free" || method == "up";
}

// A call for its effect alone, with nothing to work on but what was taken.
bool gives_back(Node later, Node call, Node handle) {
  if (!later.is(Kind::kCall) || later.start() < call.end()) return false;
  const Node use = later.parent().is(Kind::kAwait) ? later.parent() : later;
  if (!use.parent().is(Kind::kStatement, Kind::kSequence, Kind::kBinary) &&
      use.role() != Role::kBody) {
    return false;
  }
  const auto is_handle = [&](Node name) { return handle && name.declaration() == handle; };
  const Node receiver = source::receiver_of(later);
  const Node argument = source::argument_of(later, 0);
  const bool on_the_same = receiver && receiver.text() == source::receiver_of(call).text() &&
                           source::called_word(later) != source::called_word(call);
  if (on_the_same) return is_handle(argument) || (!handle && !argument && is_opposite(later));
  if (argument) return false;
  if (is_handle(later[Role::kCallee])) return use == later;
  return is_opposite(later) && (is_handle(receiver) || (!receiver && !handle));
}

Holding holding_at(const Place* place) {
  const Node call = place->syntax().call;
  Holding holding{.place = place, .handle = handle_of(call)};
  if (!is_waited_for(call)) return holding;
  for (const Node later : call.function().all()) {
    const bool is_passed_to_finally = holding.handle && later.declaration() == holding.handle &&
                                      source::called_word(later.parent().parent()) == "finally";
    if (gives_back(later, call, holding.handle) || is_passed_to_finally)
      holding.releases.push_back(later);
  }
  return holding;
}

// The caller that gives back itself, or else the nearest of the user's that waits for the result.
const Place* taker_in(const Stack& stack) {
  for (const Place* frame : stack.frames | std::views::drop(1)) {
    if (frame->is_runtime() || !is_waited_for(frame->syntax().call)) continue;
    if (frame->is_user() || !holding_at(frame).releases.empty()) return frame;
  }
  return nullptr;
}

bool has_unused_handle(const Holding& holding) {
  return holding.handle && holding.handle.references().empty();
}

}  // namespace

std::vector<Holding> holdings_for(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  const Place* maker = leaf.stack->top();
  if (!maker || maker->is_runtime() || leaf.is_held_by_the_host() ||
      leaf.is_reached_by(Reach::kNobody))
    return {};
  // An async `acquire` makes a promise of its own only when it has to wait.
  const auto passed_here = [&](const Note* note) {
    const Place* top = note->stack->top();
    return (note->what == NoteKind::kPassed || note->what == NoteKind::kReturned) && top &&
           top->is_in_function_of(*maker);
  };
  std::vector<Holding> holdings;
  std::map<std::pair<const Place*, NoteKind>, std::uint64_t> taken;
  for (const Note* note : leaf.isolate->notes | std::views::filter(passed_here)) {
    const Place* frame = taker_in(*note->stack);
    if (!frame) continue;
    auto known = std::ranges::find(holdings, frame, &Holding::place);
    if (known == holdings.end()) known = holdings.insert(known, holding_at(frame));
    known->taken = std::max(known->taken, taken[{frame, note->what}] += note->count);
    known->time = std::max(known->time, note->time);
  }
  const auto is_paired = [](const Holding& holding) { return !holding.releases.empty(); };
  const Place* waiter = taker_in(*leaf.stack);
  const bool is_a_lock = std::ranges::any_of(holdings, is_paired) ||
                         std::ranges::any_of(holdings, has_unused_handle) ||
                         (waiter && is_paired(holding_at(waiter)));
  if (!is_a_lock) return {};
  std::ranges::stable_sort(holdings, std::greater(), &Holding::time);
  return holdings;
}

const Promise* step_inside(const Holding& holding, PromiseSpan chain) {
  const Node call = holding.place->syntax().call;
  const auto step = std::ranges::find_if(chain, [&](const Promise* at) {
    const Place* top = at->kind == Promise::Kind::kAwait ? at->stack->top() : nullptr;
    const Node wait = top ? top->syntax().wait : Node();
    return call.function().contains(wait) && wait.start() > call.end() &&
           !holding.releases.empty() && wait.start() < holding.releases.back().start();
  });
  return step == chain.end() ? nullptr : *step;
}

}  // namespace borescope::diagnose
