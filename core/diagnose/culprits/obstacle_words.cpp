#include "core/diagnose/culprits/obstacle_words.h"

#include <fmt/format.h>

#include "core/diagnose/wording.h"
#include "core/source/names.h"

namespace borescope::diagnose {
namespace {

using source::Node;
using source::Obstacle;
using source::quoted;

std::string goal_of(const Obstacle& obstacle, const State& state) {
  const Location goal = state.location_of(obstacle.goal);
  const Location here = state.location_of(obstacle.node);
  const std::string file =
      goal.file == here.file ? "line " : goal.file.substr(goal.file.rfind('/') + 1) + ":";
  return fmt::format("{} ({}{})", called(obstacle.goal), file, goal.line);
}

}  // namespace

std::string called(Node function) {
  if (!function.is_function()) return quoted(function);
  const std::string_view name = source::name_of_function(function);
  return name.empty() ? "the callback" : fmt::format("`{}`", name);
}

Suspect suspect_for(const Obstacle& obstacle, const State& state) {
  const std::string goal = goal_of(obstacle, state);
  const std::string times = spelled_times(obstacle.times);
  const auto said = [&](std::string what, std::string advice) {
    return Suspect{{std::move(what), state.location_of(obstacle.node)}, std::move(advice)};
  };
  switch (obstacle.kind) {
    using enum Obstacle::Kind;
    case kCondition:
      return said(
          fmt::format("this condition skipped {} {}", goal, times),
          "Check this condition. If it is right, the other path must settle the promise too.");
    case kEmptyLoop:
      return said(fmt::format("if this loop has nothing to loop over, nothing reaches {}", goal),
                  "Settle the promise when there is nothing to loop over, too.");
    case kExit:
      return said(fmt::format("the run left here {}, before {}", times, goal),
                  "Check whether it should leave here. If so, settle the promise first.");
    case kSuspended:
      return said(fmt::format("the run did not get past this await to {}", goal),
                  "This wait is stuck too, or has failed. `why --all` lists it if it is pending.");
    case kNeverCalled:
      return said(fmt::format("nothing that ran calls {}, which would lead to the settling",
                              called(obstacle.node)),
                  fmt::format("Find where {} should have been called.", called(obstacle.node)));
    case kUnused:
      return said(
          fmt::format("{} comes here, and is neither called nor passed on", called(obstacle.goal)),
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
              quoted(source::receiver_of(obstacle.node)), source::name_of_function(obstacle.goal)),
          fmt::format("Check whether it should call {}().",
                      source::name_of_function(obstacle.goal)));
    case kCaught:
      return said(
          fmt::format("this caught an error {} on the way to {}, and settles nothing", times, goal),
          "Reject the promise here.");
    case kOwnAwait:
      return said(fmt::format("only {} would end this wait, and that comes after it", goal),
                  "Begin the later work before this await, and then wait for both.");
    case kEmptied:
      return said("this emptied the collection that held the promise's resolver",
                  "Settle what is in it before you clear it.");
    case kOnlyOnce:
      return said(
          fmt::format("this listens only once, and the event that leads to {} came again", goal),
          "Listen with on(), or listen again after each event.");
    case kNeverRead:
      return said(fmt::format("this ran {} near the way to the settling, and never uses {}", times,
                              quoted(obstacle.node)),
                  fmt::format("Check whether a step that needs {} is missing here.",
                              quoted(obstacle.node)));
    case kNeverSet:
      return said(fmt::format("{} is read near the way to the settling, and nothing ever sets it",
                              quoted(obstacle.goal)),
                  fmt::format("Check where {} should be set.", quoted(obstacle.goal)));
    case kOnlyRises:
      return said(fmt::format("this adds to {}, which the way to the settling goes by, and nothing "
                              "ever takes from it",
                              quoted(obstacle.goal)),
                  fmt::format("Take from {} when the work is done.", quoted(obstacle.goal)));
    case kLeftOut:
      return said(
          fmt::format("{} is handed over here, but nothing mentions {}", quoted(obstacle.node),
                      goal),
          fmt::format("Check whether {} should be handed over too.", called(obstacle.goal)));
    case kNoWakeUp:
      return said(
          fmt::format("this function changes what {} works on, and ends without calling it", goal),
          fmt::format("Check whether {} should be called after that change.",
                      called(obstacle.goal)));
  }
  return {};
}

}  // namespace borescope::diagnose
