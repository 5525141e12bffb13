// Why nothing called the resolver, from the counts of the blocks that ran.

#include <fmt/format.h>

#include <algorithm>

#include "core/diagnose/culprits/culprit.h"
#include "core/diagnose/node_names.h"
#include "core/diagnose/wording.h"
#include "core/source/names.h"
#include "core/source/obstacles.h"

namespace borescope::diagnose {
namespace {

using source::Kind;
using source::Node;
using source::Obstacle;
using source::quoted;

constexpr double kMaxCostInALibrary = 6;

std::string called(Node function) {
  if (!function.is_function()) return quoted(function);
  const std::string_view name = source::name_of_function(function);
  return name.empty() ? "the callback" : fmt::format("`{}`", name);
}

class Wording {
 public:
  explicit Wording(const State& state) : state_(state) {}

  Suspect of(const Obstacle& obstacle) const {
    const std::string goal = goal_of(obstacle);
    const std::string times = spelled_times(obstacle.times);
    const auto said = [&](std::string what, std::string advice) {
      return Suspect{{std::move(what), state_.location_of(obstacle.node)}, std::move(advice)};
    };
    switch (obstacle.kind) {
      using enum Obstacle::Kind;
      case kCondition:
        return said(
            fmt::format("this condition turned the run away {} from {}", times, goal),
            "Check this condition. If it is right, the other path must settle the promise too.");
      case kEmptyLoop:
        return said(fmt::format("this loop can make no round, and only a round reaches {}", goal),
                    "Settle the promise when there is nothing to loop over, too.");
      case kExit:
        return said(fmt::format("the run left here {}, before {}", times, goal),
                    "Check whether it should leave here. If so, settle the promise first.");
      case kSuspended:
        return said(
            fmt::format("the run did not get past this await to {}", goal),
            "This wait is stuck too, or has failed. `why --all` lists it if it is pending.");
      case kLeftUncalled:
        return said(fmt::format("this ran, and had {} at hand, which nothing has called", goal),
                    fmt::format("Find where {} should have been called.", called(obstacle.goal)));
      case kNeverCalled:
        return said(fmt::format("nothing that ran calls {}, which would lead to the settling",
                                called(obstacle.node)),
                    fmt::format("Find where {} should have been called.", called(obstacle.node)));
      case kUnused:
        return said(fmt::format("{} comes here, and is neither called nor passed on",
                                called(obstacle.goal)),
                    "Call it on every path, or pass it on.");
      case kDeadEnd:
        return said(fmt::format("this ran {}, and does not lead to {}", times, goal),
                    "If the work ends here, settle the promise here.");
      case kNoEvent:
        return said(
            fmt::format("the event that this listens for never came, and {} depends on it", goal),
            "Find out why the event is not emitted.");
      case kNeverAsked:
        return said(
            fmt::format(
                "the program uses {} here, and never calls its {}(), which leads to the settling",
                quoted(source::receiver_of(obstacle.node)),
                source::name_of_function(obstacle.goal)),
            fmt::format("Check whether it should call {}().",
                        source::name_of_function(obstacle.goal)));
      case kOnlyOnce:
        return said(
            fmt::format("this listens only once, and the event that leads to {} came again", goal),
            "Listen with on(), or listen again after each event.");
      case kNoWakeUp:
        return said(fmt::format("this changed what {} depends on, and nothing looked again", goal),
                    "After this change, run the code that hands out the waiting work.");
    }
    return {};
  }

 private:
  std::string goal_of(const Obstacle& obstacle) const {
    const Location goal = state_.location_of(obstacle.goal);
    const Location here = state_.location_of(obstacle.node);
    const std::string file =
        goal.file == here.file ? "line " : goal.file.substr(goal.file.rfind('/') + 1) + ":";
    return fmt::format("{} ({}{})", called(obstacle.goal), file, goal.line);
  }

  const State& state_;
};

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

void blame_obstacles(Inquiry& inquiry, const std::vector<Obstacle>& obstacles, const char* advice) {
  for (const Obstacle& obstacle : obstacles) {
    Suspect suspect = Wording(inquiry.state).of(obstacle);
    const bool in_a_library = suspect.clue.at->origin == Location::Origin::kLibrary;
    // Far from the settling, a library's code has many branches that simply were not needed.
    if (in_a_library && obstacle.cost > kMaxCostInALibrary) continue;
    if (advice) {
      suspect.advice = advice;
    } else if (in_a_library) {
      suspect.advice =
          "This is where a library stopped short. Check first whether the program gave it "
          "all that it needs to get past this line.";
    }
    inquiry.blame(std::move(suspect.clue), suspect.advice);
    if (obstacle.kind != Obstacle::Kind::kNeverAsked) continue;
    const source::Flow& flow = *inquiry.flows->of(inquiry.isolate.pid);
    if (const Node made = making_of(source::receiver_of(obstacle.node), flow)) {
      inquiry.blame(made, "that object was made here", suspect.advice);
    }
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
  if (leaf && (is_sleep(*leaf) || leaf->kind == Promise::Kind::kNative)) return;
  const source::Flow* flow = inquiry.flows ? inquiry.flows->of(inquiry.isolate.pid) : nullptr;
  if (!flow) return;
  source::ObstacleSearch search(*flow, frames_of(inquiry.chain));
  const Place* maker = leaf ? leaf->stack->top() : nullptr;
  const Node call = maker ? maker->syntax().call : Node();
  const std::vector<Node> resolvers = resolvers_of(call, *flow);
  if (!leaf && inquiry.request) {
    search.want_response();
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
  if (!maker || !maker->is_user()) return;
  if (in_executor ||
      (call.is(Kind::kNew) && resolvers.empty() && source::argument_of(call, 0).is_function())) {
    if (inquiry.suspects.size() > 2) inquiry.suspects.resize(2);
    inquiry.blame_origin(resolvers.empty()
                             ? "this executor takes no `resolve`, so it cannot settle the promise"
                             : "this executor has a path that settles nothing",
                         "Make every path through the executor call resolve or reject.");
  }
}

}  // namespace borescope::diagnose
