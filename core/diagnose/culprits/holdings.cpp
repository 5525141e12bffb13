#include "core/diagnose/culprits/holdings.h"

#include <algorithm>
#include <set>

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

bool names_a_release(std::string_view name) {
  return name.starts_with("release") || name.starts_with("unlock");
}

// The calls in the file on the same variable, or in the class on the same field.
std::vector<Node> calls_on(Node lock) {
  const Node variable = source::base_of(lock);
  std::vector<Node> mentions = variable.declaration().references();
  if (variable.is(Kind::kThis)) {
    for (const Node node : source::class_around(lock).all()) {
      if (node.is(Kind::kThis)) mentions.push_back(node);
    }
  }
  std::vector<Node> calls;
  for (Node mention : mentions) {
    while (mention.role() == Role::kObject) mention = mention.parent();
    if (mention.role() == Role::kCallee && mention[Role::kObject].text() == lock.text())
      calls.push_back(mention.parent());
  }
  return calls;
}

std::vector<Node> releases_apart_from(Node call) {
  const std::vector<Node> calls = calls_on(source::receiver_of(call));
  std::set<Node> taking;
  for (const Node other : calls) {
    if (source::called_word(other) == source::called_word(call)) taking.insert(other.function());
  }
  const auto is_apart = [&](Node other) {
    for (Node at = other.function(); at; at = at.function()) {
      if (taking.contains(at)) return false;
    }
    return true;
  };
  return calls | std::views::filter(is_opposite) | std::views::filter(is_apart) |
         std::ranges::to<std::vector>();
}

// A release in a function that the holder only calls by its name stands at those calls.
std::vector<Node> places_of(Node release, const Holding& holding) {
  if (holding.is_made_by(release.function())) return {release};
  std::vector<Node> calls;
  for (const Node use : source::variable_of(release.function()).references()) {
    if (use.role() != Role::kCallee || !holding.is_made_by(use.function())) return {release};
    calls.push_back(use.parent());
  }
  return calls.empty() ? std::vector{release} : calls;
}

Holding holding_of(const Place* place) {
  Holding holding = holding_at(place->syntax().call, place->code);
  if (holding.releases.empty() && !holding.handle && is_waited_for(holding.call))
    holding.releases_apart = releases_apart_from(holding.call);
  return holding;
}

// Whether every way to `wait` has passed `release`.
bool comes_before(Node release, Node wait) {
  const Node statement = source::statement_around(release);
  const bool is_certain = is_in_finally(release) || (statement.parent().is(Kind::kBlock) &&
                                                     statement.parent().contains(wait));
  return release.end() <= wait.start() && release.function() == wait.function() && is_certain;
}

// The caller that gives back itself, or else the nearest of the user's that waits for the result.
const Place* taker_in(const Stack& stack) {
  for (const Place* frame : stack.frames | std::views::drop(1)) {
    if (frame->is_runtime() || !is_waited_for(frame->syntax().call)) continue;
    if (frame->is_user() || !holding_at(frame->syntax().call, frame->code).releases.empty())
      return frame;
  }
  return nullptr;
}

}  // namespace

const source::Counts* Holding::counts_in(const Isolate& isolate) const {
  const auto counts = code->counts.find(isolate.pid);
  return counts == code->counts.end() ? nullptr : &counts->second;
}

bool is_waited_for(Node call) {
  return call.parent().is(Kind::kAwait, Kind::kYield) || call.role() == Role::kObject;
}

bool is_opposite(Node call) {
  const std::string_view method = source::called_word(call);
  return names_a_release(method) || method == "leave" || method == "signal" || method == "give" ||
         method == "free" || method == "up";
}

bool is_in_finally(Node release) {
  for (Node at = release; at; at = at.parent()) {
    if (at.is(Kind::kFinally) || (at.is_call() && source::called_word(at) == "finally"))
      return true;
  }
  return false;
}

bool has_unused_handle(const Holding& holding) {
  return holding.handle && holding.handle.references().empty();
}

bool hands_on_its_release(const Holding& holding) {
  const Node use = holding.call.parent().parent();
  const Node kept_in = use.is(Kind::kAssignment) ? use.first() : holding.handle;
  return holding.releases.empty() && names_a_release(source::word_of(kept_in)) &&
         !has_unused_handle(holding);
}

Holding holding_at(Node call, const Code* code) {
  Holding holding{.call = call, .code = code, .handle = handle_of(call)};
  if (!is_waited_for(call)) return holding;
  std::set<Node> releases;
  for (const Node later : call.function().all()) {
    const bool is_passed_to_finally = holding.handle && later.declaration() == holding.handle &&
                                      source::called_word(later.parent().parent()) == "finally";
    if (gives_back(later, call, holding.handle) || is_passed_to_finally)
      releases.insert_range(places_of(later, holding));
  }
  holding.releases.assign_range(releases);
  return holding;
}

std::vector<Holding> takers_for(PromiseSpan chain) {
  const Promise& leaf = *chain.back();
  const Place* maker = leaf.stack->top();
  if (!maker || maker->is_runtime() || leaf.is_reached_by(Reach::kNobody)) return {};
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
    auto known = std::ranges::find(holdings, frame->syntax().call, &Holding::call);
    if (known == holdings.end()) known = holdings.insert(known, holding_of(frame));
    known->taken = std::max(known->taken, taken[{frame, note->what}] += note->count);
    known->time = std::max(known->time, note->time);
  }
  const auto is_paired = [](const Holding& holding) {
    return !holding.releases.empty() || !holding.releases_apart.empty() ||
           hands_on_its_release(holding);
  };
  const Place* waiter = taker_in(*leaf.stack);
  const bool is_a_lock = std::ranges::any_of(holdings, is_paired) ||
                         std::ranges::any_of(holdings, has_unused_handle) ||
                         (waiter && is_paired(holding_of(waiter)));
  if (!is_a_lock) return {};
  // Another method, such as one that waits for every slot to be free, may have no release to call.
  std::set<std::string_view> taking;
  for (const Holding& holding : holdings | std::views::filter(is_paired))
    taking.insert(source::called_word(holding.call));
  std::erase_if(holdings, [&](const Holding& holding) {
    return !holding.handle && !taking.empty() &&
           !taking.contains(source::called_word(holding.call));
  });
  std::ranges::stable_sort(holdings, std::greater(), &Holding::time);
  return holdings;
}

std::vector<Holding> holdings_for(PromiseSpan chain) {
  return chain.back()->is_held_by_the_host() ? std::vector<Holding>() : takers_for(chain);
}

bool lies_inside(const Holding& holding, Node wait) {
  return holding.call.function().contains(wait) && wait.start() > holding.call.end() &&
         !holding.releases.empty() && wait.start() < holding.releases.back().start() &&
         std::ranges::none_of(
             holding.releases, [&](Node each) { return comes_before(each, wait); });
}

const Promise* step_inside(const Holding& holding, PromiseSpan chain) {
  const auto step = std::ranges::find_if(chain, [&](const Promise* at) {
    const Place* top = at->kind == Promise::Kind::kAwait ? at->stack->top() : nullptr;
    return top && lies_inside(holding, top->syntax().wait);
  });
  return step == chain.end() ? nullptr : *step;
}

}  // namespace borescope::diagnose
