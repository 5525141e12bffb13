#include "core/source/obstacles.h"

#include <algorithm>
#include <cmath>

#include "core/source/conventions.h"
#include "core/source/names.h"

namespace borescope::source {
namespace {

constexpr double kMaxCost = 14;
constexpr std::size_t kMaxGoals = 2000;

bool gives_a_value(Node function) {
  return !function[Role::kBody].is(Kind::kBlock) ||
         std::ranges::any_of(function.own(), [](Node node) {
           return node.is(Kind::kReturn) && node.first() && !node.first().is(Kind::kLiteral);
         });
}

// It takes nothing and gives nothing, so it is there to be called whenever something has changed.
bool only_looks_for_work(Node function) {
  return parameters_of(function).empty() && !gives_a_value(function);
}

// A mention that only looks at a value leads nowhere.
bool only_tests(Node mention) {
  const Node parent = mention.parent();
  return mention.role() == Role::kCondition || parent.is(Kind::kUnary) ||
         (parent.is(Kind::kBinary) &&
          (mention.role() == Role::kLeft || parent.mark().contains('='))) ||
         (mention.role() == Role::kObject && !call_of(mention) && !parent.is(Kind::kSubscript) &&
          parent.role() != Role::kCallee);
}

}  // namespace

ObstacleSearch::ObstacleSearch(const Flow& flow, std::vector<Node> frames)
    : flow_(flow), frames_(std::move(frames)) {}

void ObstacleSearch::want_settling(std::span<const Node> resolvers,
                                   std::vector<std::string> held_by) {
  held_by_ = std::move(held_by);
  frames_.push_back(resolvers[0]);
  push(Goal::Kind::kCall, resolvers[0], 0);
  // That `reject` was not called says nothing, unless it is all that the promise was meant for.
  if (!resolvers[0].references().empty()) return;
  if (resolvers.size() > 1) push(Goal::Kind::kCall, resolvers[1], 4);
  find_dead_ends(resolvers[0].function(), resolvers[0]);
}

void ObstacleSearch::want_call_of(Node callback) {
  push(Goal::Kind::kCall, callback, 0);
}

void ObstacleSearch::want_thenables_callback() {
  for (const Flow::Unit& unit : flow_.units()) {
    for (const Node node : unit.tree->root().all()) {
      const bool is_then =
          name_of_function(node) == "then" || word_of(node.parent().first()) == "then";
      if (!node.is_function() || !is_then || flow_.calls(node) == 0) continue;
      if (const std::vector<Node> parameters = parameters_of(node); !parameters.empty())
        want_call_of(parameters[0]);
    }
  }
}

void ObstacleSearch::want_property_call(std::string_view name, Node near) {
  if (!flow_.covers(near)) return;
  for (const Node node : near.tree()->root().all()) {
    if (word_of(node) != name || word_of(node[Role::kObject]) == "Promise") continue;
    if (node.is(Kind::kShorthandPattern)) push(Goal::Kind::kCall, node, 0);
    if (node.is(Kind::kMember))
      push(flow_.runs(node) == 0 ? Goal::Kind::kReach : Goal::Kind::kCall, node, 0);
  }
}

void ObstacleSearch::want_event(std::string_view event, double cost) {
  const auto is_outright = [](Node emit) { return called_word(emit) == "emit"; };
  const bool has_own_emitter = std::ranges::any_of(flow_.emits(event), is_outright);
  for (const Node emit : flow_.emits(event)) {
    const double far = (frames_.empty() ? 0 : distance(frames_[0], emit) / 2) +
                       (has_own_emitter && !is_outright(emit) ? 2 : 0);
    push(Goal::Kind::kReach, emit, cost + far + (flow_.runs(emit) == 0 ? 0.5 : 0.7));
  }
}

void ObstacleSearch::want_end_of_loop(Node wait) {
  Node loop = wait;
  while (loop && !loop.is_loop() && !loop.is_function()) loop = loop.parent();
  if (!loop.is_loop() || !flow_.covers(loop)) return;
  for (const Node node : loop.own()) {
    if (node.role() == Role::kCondition) follow_data(node, loop, 0, 0);
  }
}

void ObstacleSearch::want_response() {
  for (const Flow::Unit& unit : flow_.units()) {
    for (const Node call : unit.tree->root().all()) {
      if (!call.is_call()) continue;
      const bool serves = called_word(call) == "createServer" ||
                          (adds_listener(call) && word_of(argument_of(call, 0)) == "request");
      if (!serves) continue;
      for (const Node handler : flow_.functions_in(call[Role::kArguments].last())) {
        const std::vector<Node> parameters = parameters_of(handler);
        if (parameters.size() < 2) continue;
        for (const auto [node, doubt] : flow_.arrivals(parameters[1])) {
          if (node.role() == Role::kObject && word_of(node.parent()) == "end") {
            push(Goal::Kind::kReach, node.parent(), doubt + (handles_an_error(node) ? 3 : 0));
          }
        }
      }
    }
  }
}

void ObstacleSearch::push(Goal::Kind kind, Node node, double cost) {
  if (cost <= kMaxCost && flow_.covers(node)) goals_.push({cost, kind, node, by_data_});
}

void ObstacleSearch::found(ObstacleKind kind, Node node, Node goal, std::uint64_t times,
                           double cost) {
  if (cost <= kMaxCost) obstacles_.push_back({kind, node, goal, times, cost});
}

double ObstacleSearch::distance(Node from, Node to) const {
  if (from.tree() == to.tree() || !flow_.covers(from)) return 0;
  return package_of(flow_.file_of(from)) == package_of(flow_.file_of(to)) ? 0.3 : 1;
}

std::vector<Obstacle> ObstacleSearch::run() {
  while (!goals_.empty() && visited_.size() < kMaxGoals) {
    const Goal goal = goals_.top();
    goals_.pop();
    if (!visited_.emplace(goal.kind, goal.node).second) continue;
    by_data_ = goal.by_data;
    way_.emplace_back(goal.node, goal.cost);
    if (goal.kind == Goal::Kind::kCall) {
      follow_value(goal.node, goal.cost);
    } else {
      follow_site(goal.node, goal.cost);
    }
  }
  find_loose_ends();
  std::ranges::stable_sort(obstacles_, {}, &Obstacle::cost);
  // Of a stretch of a library's function, one line is enough to go by.
  constexpr std::uint32_t kStretch = 400;
  std::vector<Node> named;
  std::erase_if(obstacles_, [&](const Obstacle& obstacle) {
    const Node node = obstacle.node;
    const bool is_said = std::ranges::any_of(named, [&](Node other) {
      return other == node ||
             (is_a_librarys(node) && other.function() == node.function() && !node.is_function() &&
              std::max(node.start(), other.start()) - std::min(node.start(), other.start()) <
                  kStretch);
    });
    if (!is_said) named.push_back(node);
    return is_said;
  });
  return std::move(obstacles_);
}

void ObstacleSearch::follow_value(Node value, double cost) {
  const bool never_ran = value.is_function() && flow_.calls(value) == 0;
  if (value.is(Kind::kMethod) && value.mark() == "get") {
    for (const Node reader : flow_.readers(value)) push(Goal::Kind::kReach, reader, cost + 1);
    return;
  }
  if (value.is_function() && name_of_function(value).starts_with('_'))
    want_event(name_of_function(value), cost + 0.5);
  const std::vector<Flow::Arrival> arrivals = flow_.arrivals(value, held_by_);
  const auto uses = static_cast<double>(std::ranges::count_if(
      arrivals, [&](const Flow::Arrival& at) { return call_of(at.node) && at.doubt < 1; }));
  const double spread = std::log2(std::max(uses, 1.0)) * 0.3;
  // A function that passed it on in one way had no need of its others.
  std::set<Node> passed_on_in;
  for (const auto [node, _] : arrivals) {
    const bool is_passed = node.parent().is(Kind::kArguments) ||
                           (node.role() == Role::kRight && node.parent().is(Kind::kAssignment));
    if (is_passed && node != value && flow_.runs(node) != 0) passed_on_in.insert(node.function());
  }
  bool is_used = false;
  bool is_hoped_for = false;
  for (const auto [node, doubt] : arrivals) {
    const double there = cost + spread + doubt + distance(value, node);
    if (node.is(Kind::kBlock) || node == value) {
      if (node.parent().is(Kind::kArguments)) is_used |= follow_handover(node, there);
    } else if (node.declaration() == node) {
      const std::vector<Node> references = node.references();
      // A function that only answers a question about a value was not meant to call it.
      const bool is_let_go = std::ranges::all_of(references, only_tests) &&
                             (references.empty() || node.parent().is(Kind::kDeclarator) ||
                              !gives_a_value(node.function()));
      if (is_let_go && doubt < 1.6 && node.function() != value && node.function().is_function() &&
          !(node.parent().is_function() && node.role() == Role::kName) && flow_.runs(node) != 0 &&
          !node.text().starts_with('_')) {
        found(ObstacleKind::kUnused, node, value, flow_.calls(node.function()), there + 0.5);
      }
    } else if (flow_.runs(node) == 0) {
      if (!call_of(node) && passed_on_in.contains(node.function())) continue;
      const bool is_item = !flow_.is_collection(node) || node.is(Kind::kSubscript);
      const bool is_stored = (node.role() == Role::kRight && node.parent().is(Kind::kAssignment)) ||
                             node.parent().is(Kind::kPair, Kind::kObject, Kind::kReturn);
      if (!call_of(node) && (!is_item || (!node.parent().is(Kind::kArguments) && !is_stored)))
        continue;
      const bool is_unhoped_for = handles_an_error(node);
      const double indirect = call_of(node) ? 0 : is_stored ? 1.5 : 0.5;
      is_used = true;
      is_hoped_for |= !is_unhoped_for;
      push(Goal::Kind::kReach, node, there + indirect + (is_unhoped_for ? 3 : 0));
    } else if (word_of(node.parent()) == "clear" && node.role() == Role::kObject) {
      if (cost == 0 && held_by_.empty())
        found(ObstacleKind::kEmptied, node.parent(), value, flow_.runs(node), there - 0.5);
    } else if (const Node call = call_of(node)) {
      is_used = is_hoped_for = true;
      push(Goal::Kind::kReach, call, there + (never_ran ? 1.5 : 0.5));
    } else if (node.parent().is(Kind::kArguments) && !flow_.is_collection(node)) {
      is_used |= follow_handover(node, there);
    }
  }
  // What a package offers and nobody takes up is no sign of anything, unless the program uses
  // the object that has it.
  const bool is_on_offer = is_a_librarys(value) && is_exported(value);
  if (value.is_function() && !name_of_function(value).empty() && !is_on_offer &&
      !names_a_failure(name_of_function(value)) && !by_data_ &&
      (never_ran ? !is_hoped_for || is_a_librarys(value) : only_looks_for_work(value))) {
    find_missing_call(value, !never_ran ? cost / 2 + 2.5
                                        : cost + (is_hoped_for ? 3
                                                  : is_used    ? 1.5
                                                               : 0.5));
  }
  if (never_ran && is_on_offer && is_a_step_of_life(value)) {
    if (const Node use = use_of_owner(value))
      found(ObstacleKind::kNeverAsked, use, value, 0, cost / 30);
  }
  if (is_used) return;
  const bool is_returned = std::ranges::any_of(arrivals, [&](const Flow::Arrival& at) {
    return at.node.role() == Role::kBody && at.node.parent() != value.function();
  });
  if (never_ran) {
    if (is_on_offer) return;
    find_fellows(value, cost / 2);
    found(ObstacleKind::kNeverCalled, value, value, 0, cost + 1);
  } else if (!value.is_function() && cost < 1 && !is_returned) {
    const auto stored = std::ranges::find_last_if(arrivals, [&](const Flow::Arrival& at) {
      return !flow_.is_collection(at.node) &&
             at.node.parent().is(Kind::kAssignment, Kind::kPair, Kind::kObject, Kind::kArguments);
    });
    found(ObstacleKind::kUnused, stored.empty() ? value : stored.front().node, value, 0, cost + 1);
  }
}

bool ObstacleSearch::is_a_librarys(Node node) const {
  return !package_of(flow_.file_of(node)).empty();
}

// Whether a call that is given the value is one that would call it.
bool ObstacleSearch::follow_handover(Node argument, double cost) {
  const Node call = argument.parent().parent();
  if (adds_listener(call)) {
    bool is_emitted = false;
    for (const std::string_view event : events_named_by(argument_of(call, 0))) {
      const double unlikely = event == "error" || event == "abort" ? 4 : 0;
      is_emitted |= !flow_.emits(event).empty() || unlikely != 0;
      want_event(event, cost + unlikely);
    }
    const auto listeners = flow_.functions_in(argument);
    std::uint64_t emitted = 0;
    for (const Node emit : flow_.emits(word_of(argument_of(call, 0)))) emitted += flow_.runs(emit);
    if (called_word(call) == "once" && !listeners.empty() && emitted > flow_.runs(call) &&
        flow_.calls(listeners[0]) == flow_.runs(call) && call.function().is(Kind::kProgram)) {
      found(ObstacleKind::kOnlyOnce, call, argument, emitted, cost - 2);
    }
    if (listeners.empty() && !is_emitted)
      found(ObstacleKind::kNoEvent, call, argument, 0, cost + 2);
    return true;
  }
  const std::string_view method = called_word(call);
  if (!flow_.callees(call).empty() || method == "Promise" || method == "push" || method == "set" ||
      method == "add" || method == "unshift" || method.starts_with("remove") || method == "off") {
    return false;
  }
  // The runtime calls it once for each time that this call is made.
  push(Goal::Kind::kReach, call, cost + 1);
  return true;
}

std::vector<std::string_view> ObstacleSearch::events_named_by(Node argument) const {
  if (argument.is(Kind::kString)) return {word_of(argument)};
  const Node declaration = argument.declaration();
  const std::vector<Node> parameters = parameters_of(declaration.function());
  const auto parameter = std::ranges::find(parameters, declaration);
  if (parameter == parameters.end()) return {word_of(argument)};
  std::vector<std::string_view> events;
  for (const Node call : flow_.callers(declaration.function())) {
    const std::string_view event = word_of(argument_of(call, parameter - parameters.begin()));
    if (std::ranges::any_of(frames_,
                            [&](Node frame) { return frame == call || frame.first() == call; }))
      return {event};
    events.push_back(event);
  }
  return events;
}

void ObstacleSearch::find_dead_ends(Node executor, Node resolver) {
  double cost = 0.5;
  for (const Node node : executor[Role::kBody].all() | std::views::reverse) {
    if (node.is_function() && flow_.calls(node) != 0) {
      found(ObstacleKind::kDeadEnd, node, resolver, flow_.calls(node), cost += 0.1);
    }
  }
}

}  // namespace borescope::source
