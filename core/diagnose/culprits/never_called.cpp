// Why nothing called the resolver, from the counts of the blocks that ran.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/diagnose/culprits/obstacle_words.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"
#include "core/source/obstacles.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;
using source::Obstacle;

constexpr double kMaxCostInALibrary = 5;
constexpr const char* kSettleOnEveryPath =
    "Make every path through the executor call resolve or reject.";

// The call in the same file, of a function in another, from which an expression got its value.
Node making_of(Node expression, const source::Flow& flow) {
  for (const Node call : expression.tree()->root().all()) {
    const auto is_foreign = [&](Node callee) { return callee.tree() != call.tree(); };
    if (call.is_call() && std::ranges::any_of(flow.callees(call), is_foreign) &&
        std::ranges::contains(flow.arrivals(call), expression, &source::Flow::Arrival::node)) {
      return call;
    }
  }
  return {};
}

// Code that has not run is just what a wait for a slow answer leaves behind.
bool is_only_an_absence(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  return std::ranges::contains(std::array{kNeverCalled, kNoEvent, kNoWakeUp, kEmptyLoop, kNeverRead,
                                          kNeverSet, kOnlyRises, kLeftOut},
                               obstacle.kind);
}

void blame_obstacles(Inquiry& inquiry, const std::vector<Obstacle>& obstacles, const char* advice) {
  for (const Obstacle& obstacle : obstacles) {
    Suspect suspect = suspect_for(obstacle, inquiry.state);
    const bool in_a_library = suspect.clue.at->origin == Location::Origin::kLibrary;
    // Far from the settling, a library's code has many branches that simply were not needed.
    if (in_a_library && obstacle.cost > kMaxCostInALibrary) continue;
    if (inquiry.may_be_in_flight && (in_a_library || is_only_an_absence(obstacle))) continue;
    if (advice) {
      suspect.advice = advice;
    } else if (in_a_library) {
      suspect.advice =
          "This is a lead, and may be only a symptom: the way to the settling stops here, inside a "
          "library. Check first what your own code gave that library.";
    }
    if (inquiry.suspects.empty()) inquiry.doubt = obstacle.cost;
    inquiry.blame(std::move(suspect.clue), suspect.advice);
    if (obstacle.kind != Obstacle::Kind::kNeverAsked) continue;
    const source::Flow& flow = *inquiry.flows->of(inquiry.isolate.pid);
    if (const Node made = making_of(source::receiver_of(obstacle.node), flow)) {
      inquiry.blame(made, "that object was made here", suspect.advice);
    }
    return;
  }
}

// The `resolve` and `reject` of a promise that was made by `call`.
std::vector<Node> resolvers_of(Node call, const source::Flow& flow) {
  if (call.is(Kind::kNew)) {
    const auto executors = flow.functions_in(source::argument_of(call, 0));
    return executors.empty() ? std::vector<Node>() : source::parameters_of(executors[0]);
  }
  return {};
}

const Place* polling_wait(PromiseSpan chain) {
  for (const Promise* step : chain | std::views::reverse | std::views::take(6)) {
    const Place* top = step->kind == Promise::Kind::kAwait ? step->stack->top() : nullptr;
    if (top && top->syntax().shape.loop == source::Loop::kCanEnd) return top;
  }
  return nullptr;
}

// Node's `promisify` adds a callback to the arguments, and waits for that.
bool blame_promisified(Inquiry& inquiry, const source::Flow& flow) {
  const Place* caller = inquiry.leaf()->stack->program_frame();
  const Node call =
      caller && caller != inquiry.leaf()->stack->top() ? caller->syntax().call : Node();
  Node wrapping = call[source::Role::kCallee];
  if (!wrapping.is_call()) wrapping = wrapping.declaration().parent()[source::Role::kValue];
  const auto wrapped = flow.functions_in(source::argument_of(wrapping, 0));
  if (source::called_word(wrapping) != "promisify" || wrapped.empty()) return false;
  const std::vector<Node> parameters = source::parameters_of(wrapped[0]);
  const std::size_t position = call[source::Role::kArguments].children().size();
  if (position < parameters.size()) {
    blame_uncalled(inquiry, {&parameters[position], 1}, nullptr);
  } else {
    inquiry.blame(
        wrapping,
        fmt::format("promisify gives {} a callback, which it does not take", called(wrapped[0])),
        "Call it directly. Only a function whose last parameter is a callback needs promisify.");
  }
  return true;
}

// The awaited event was emitted, and the object that the promise listens to has never emitted it.
void blame_other_emitter(Inquiry& inquiry, const source::Flow& flow) {
  const Promise& leaf = *inquiry.leaf();
  if (!leaf.notes_of(NoteKind::kEmittedBefore).empty() || !leaf.is_held_by(ObjectKind::kEmitter))
    return;
  for (const Note* note : leaf.notes_of(NoteKind::kListens)) {
    for (const Node emit : flow.emits(note->name)) {
      if (is_trouble(note->name) || source::called_word(emit) != "emit" || flow.runs(emit) == 0 ||
          inquiry.state.location_of(emit).origin != Location::Origin::kUser) {
        continue;
      }
      inquiry.blame(emit,
                    fmt::format("this emitted '{}', but not on the {} that the promise listens to",
                                note->name, note->subject),
                    "Check that both sides have the same object.");
    }
  }
}

// The one fault of an executor that shows with no counts.
void blame_unused_resolver(Inquiry& inquiry, Node call) {
  const Node executor = call.is(Kind::kNew) ? source::argument_of(call, 0) : Node();
  const std::vector<Node> resolvers = source::parameters_of(executor);
  const bool is_used = !resolvers.empty() && !resolvers[0].references().empty();
  if (!executor.is_function() || is_used || executor.text().contains("arguments")) return;
  inquiry.blame_origin("this executor never uses `resolve`", kSettleOnEveryPath);
}

std::vector<Node> frames_of(PromiseSpan chain) {
  std::vector<Node> frames;
  for (const Promise* step : chain | std::views::reverse | std::views::take(8)) {
    for (const Place* frame : step->stack->frames) {
      if (frame->syntax().node)
        frames.push_back(frame->syntax().wait ? frame->syntax().wait : frame->syntax().node);
    }
  }
  return frames;
}

}  // namespace

void blame_uncalled(Inquiry& inquiry, std::span<const Node> callbacks, const char* advice) {
  const source::Flow* flow = inquiry.flows ? inquiry.flows->of(inquiry.isolate.pid) : nullptr;
  if (!flow) return;
  source::ObstacleSearch search(*flow, frames_of(inquiry.chain));
  for (const Node callback : callbacks) search.want_call_of(callback);
  blame_obstacles(inquiry, search.run(), advice);
}

void blame_never_called(Inquiry& inquiry) {
  const Promise* leaf = inquiry.leaf();
  if (leaf && leaf->kind == Promise::Kind::kNative) return;
  const Place* poller = leaf && is_sleep(*leaf) ? polling_wait(inquiry.chain) : nullptr;
  if (leaf && is_sleep(*leaf) && !poller) return;
  const Place* maker = leaf ? leaf->stack->top() : nullptr;
  const Node call = maker ? maker->syntax().call : Node();
  const source::Flow* flow = inquiry.flows ? inquiry.flows->of(inquiry.isolate.pid) : nullptr;
  if (!flow) {
    if (inquiry.isolate.look && maker && maker->is_user()) blame_unused_resolver(inquiry, call);
    return;
  }
  source::ObstacleSearch search(*flow, frames_of(inquiry.chain));
  const std::vector<Node> resolvers = resolvers_of(call, *flow);
  if (poller) {
    search.want_end_of_loop(poller->syntax().wait);
    return blame_obstacles(inquiry, search.run(), nullptr);
  }
  if (leaf && blame_promisified(inquiry, *flow)) return;
  if (!leaf && inquiry.request) {
    search.want_response();
  } else if (leaf && leaf->status == Promise::Status::kAdopted && leaf->rounds != 0) {
    search.want_thenables_callback();
  } else if (!resolvers.empty()) {
    search.want_settling(resolvers,
                         leaf->resolver ? leaf->resolver->path : std::vector<std::string>());
  } else if (source::called_word(call) == "withResolvers") {
    search.want_property_call("resolve", call);
  } else if (leaf) {
    for (const Note* note : leaf->notes_of(NoteKind::kListens)) {
      if (!is_trouble(note->name)) search.want_event(note->name, 0);
    }
  }
  const std::vector<Obstacle> obstacles = search.run();
  const bool in_executor = !obstacles.empty() && call.contains(obstacles[0].node);
  blame_obstacles(inquiry, obstacles, nullptr);
  if (leaf && inquiry.suspects.empty()) blame_other_emitter(inquiry, *flow);
  if (!maker || !maker->is_user()) return;
  if (in_executor ||
      (call.is(Kind::kNew) && resolvers.empty() && source::argument_of(call, 0).is_function())) {
    if (inquiry.suspects.size() > 2) inquiry.suspects.resize(2);
    inquiry.blame_origin(resolvers.empty()
                             ? "this executor takes no `resolve`, so it cannot settle the promise"
                             : "this executor has a path that settles nothing",
                         kSettleOnEveryPath);
  }
}

}  // namespace borescope::diagnose
