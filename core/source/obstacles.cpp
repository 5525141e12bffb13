#include "core/source/obstacles.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/source/names.h"

namespace borescope::source {
namespace {

using ObstacleKind = Obstacle::Kind;

constexpr double kMaxCost = 14;
constexpr std::size_t kMaxGoals = 2000;

std::string_view package_of(std::string_view file) {
  constexpr std::string_view kFolder = "node_modules/";
  const std::size_t at = file.rfind(kFolder);
  return at == std::string_view::npos ? "" : file.substr(0, file.find('/', at + kFolder.size()));
}

// The call in which `node` is what is called.
Node call_of(Node node) {
  if (node.role() == Role::kCallee) return node.parent();
  const Node method = node.role() == Role::kObject ? node.parent() : Node();
  const bool is_indirect = word_of(method) == "call" || word_of(method) == "apply";
  return is_indirect && method.role() == Role::kCallee ? method.parent() : Node();
}

Node statement_of(Node node) {
  while (node.parent() && !node.parent().is(Kind::kBlock, Kind::kProgram, Kind::kCase) &&
         !node.parent().is_function()) {
    node = node.parent();
  }
  return node;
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

// Ways out of a wait that its author did not hope for.
bool names_a_failure(std::string_view name) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  constexpr std::string_view kWords[] = {"err",    "fail", "abort",   "cancel",  "kill",
                                         "reject", "stop", "destroy", "timeout", "evict"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return lower.contains(word); });
}

// The methods by which an object is set going, or told that no more will come.
bool is_a_step_of_life(Node method) {
  constexpr std::string_view kSteps[] = {"start",    "resume", "flush", "complete",
                                         "finalize", "finish", "end"};
  return is_public_method(method) && parameters_of(method).empty() &&
         std::ranges::contains(kSteps, name_of_function(method));
}

bool handles_an_error(Node site) {
  Node at = site;
  for (; at && !at.is_function(); at = at.parent()) {
    const bool if_failed = at.role() == Role::kThen &&
                           at.parent().first().is(Kind::kName, Kind::kMember) &&
                           names_a_failure(word_of(at.parent().first()));
    if (at.is(Kind::kCatch, Kind::kThrow) || if_failed) return true;
  }
  const Node handed_to = at.parent().is(Kind::kArguments) ? at.parent().parent() : Node();
  return names_a_failure(name_of_function(at)) || called_word(handed_to) == "catch" ||
         std::ranges::any_of(statement_of(site).own(), [](Node node) {
           return node.is(Kind::kNew) && called_word(node).ends_with("Error");
         });
}

// What a reader would call the thing that a site does.
Node deed_at(Node site) {
  if (const Node call = call_of(site)) return call;
  if (site.parent().is(Kind::kArguments)) return site.parent().parent();
  return site;
}

}  // namespace

ObstacleSearch::ObstacleSearch(const Flow& flow, std::vector<Node> frames)
    : flow_(flow), frames_(std::move(frames)) {}

void ObstacleSearch::want_settling(std::span<const Node> resolvers,
                                   std::vector<std::string> held_by) {
  held_by_ = std::move(held_by);
  executor_ = resolvers[0].function();
  push(Goal::Kind::kCall, resolvers[0], 0);
  if (resolvers.size() > 1) push(Goal::Kind::kCall, resolvers[1], 4);
  if (resolvers[0].references().empty()) find_dead_ends(resolvers[0].function(), resolvers[0]);
}

void ObstacleSearch::want_call_of(Node callback) {
  push(Goal::Kind::kCall, callback, 0);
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
  for (const Node emit : flow_.emits(event)) {
    const double far = frames_.empty() ? 0 : distance(frames_[0], emit) / 2;
    push(Goal::Kind::kReach, emit, cost + far + (flow_.runs(emit) == 0 ? 0.5 : 1.5));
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
  if (cost <= kMaxCost && flow_.covers(node)) goals_.push({cost, kind, node});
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
    if (goal.kind == Goal::Kind::kCall) {
      follow_value(goal.node, goal.cost);
    } else {
      follow_site(goal.node, goal.cost);
    }
  }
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
  bool is_used = false;
  bool is_hoped_for = false;
  for (const auto [node, doubt] : arrivals) {
    const double there = cost + spread + doubt + distance(value, node);
    if (node.is(Kind::kBlock) || node == value) {
      if (node.parent().is(Kind::kArguments)) is_used |= follow_handover(node, there);
    } else if (node.declaration() == node) {
      const std::vector<Node> references = node.references();
      const bool is_let_go = node.parent().is(Kind::kDeclarator)
                                 ? std::ranges::all_of(references, only_tests)
                                 : references.empty();
      if (is_let_go && doubt < 1 && node.function() != value && node.function().is_function() &&
          !(node.parent().is_function() && node.role() == Role::kName) && flow_.runs(node) != 0 &&
          !node.text().starts_with('_')) {
        found(ObstacleKind::kUnused, node, value, flow_.calls(node.function()), there + 0.5);
      }
    } else if (flow_.runs(node) == 0) {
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
      !names_a_failure(name_of_function(value))) {
    find_missing_call(value, cost + (!never_ran ? 3.5 : is_hoped_for ? 3 : is_used ? 1.5 : 0.5));
  }
  if (never_ran && is_on_offer && is_a_step_of_life(value)) {
    if (const Node use = use_of_owner(value))
      found(ObstacleKind::kNeverAsked, use, value, 0, cost / 4);
  }
  if (is_used) return;
  if (never_ran) {
    if (is_on_offer) return;
    found(ObstacleKind::kNeverCalled, value, value, 0, cost + 1);
  } else if (!value.is_function() && cost < 1) {
    const auto stored = std::ranges::find_last_if(arrivals, [](const Flow::Arrival& at) {
      return at.node.parent().is(Kind::kAssignment, Kind::kPair, Kind::kObject, Kind::kArguments);
    });
    found(ObstacleKind::kUnused, stored.empty() ? value : stored.front().node, value, 0, cost + 1);
  }
}

bool ObstacleSearch::is_a_librarys(Node node) const {
  return !package_of(flow_.file_of(node)).empty();
}

bool ObstacleSearch::is_exported(Node function) const {
  if (!function.is_function()) return false;
  return is_public_method(function) ||
         std::ranges::any_of(flow_.arrivals(function), [](const Flow::Arrival& at) {
           return at.doubt == 0 && (at.node.parent().is(Kind::kExport, Kind::kExportName,
                                                        Kind::kObject, Kind::kPair) ||
                                    (at.node.role() == Role::kRight &&
                                     at.node.parent()[Role::kLeft].is(Kind::kMember)));
         });
}

// A call by the program of another method of the same class, the most frequent one.
Node ObstacleSearch::use_of_owner(Node method) const {
  const Node family = method.parent().is(Kind::kClassBody) ? method.parent() : method.function();
  Node use;
  for (const Node sibling : family.own()) {
    for (const Node call : flow_.callers(sibling)) {
      if (!is_a_librarys(call) && receiver_of(call) && flow_.runs(call) > flow_.runs(use))
        use = call;
    }
  }
  return use;
}

// Whether the code of `from` calls `function`, itself or through a few others.
bool ObstacleSearch::leads_to(Node from, Node function) const {
  std::vector<Node> level{function};
  for (int depth = 0; depth < 3; ++depth) {
    std::vector<Node> above;
    for (const Node callee : level) {
      if (callee == from) return true;
      for (const Node call : flow_.callers(callee)) above.push_back(call.function());
    }
    level = std::move(above);
  }
  return std::ranges::contains(level, from);
}

// The code that ran and changed what `function` works on, and did not go on to call it.
void ObstacleSearch::find_missing_call(Node function, double cost) {
  std::map<Node, std::pair<Node, std::set<std::string_view>>> changers;
  for (const Node read : function[Role::kBody].own()) {
    const bool is_shared = read.is(Kind::kMember) || (read.is(Kind::kName) && read.declaration() &&
                                                      !function.contains(read.declaration()));
    if (!is_shared || read.role() == Role::kCallee) continue;
    for (const Node writer : flow_.writers(read)) {
      const Node changer = writer.function();
      const bool sets_up =
          word_of(changer[Role::kName]) == "constructor" || !changer.is_function() ||
          std::isupper(
              static_cast<unsigned char>((std::string(name_of_function(changer)) + " ")[0]));
      if (flow_.runs(writer) == 0 || writer.tree() != function.tree() || sets_up) continue;
      changers[changer].first = writer;
      changers[changer].second.insert(word_of(read));
    }
  }
  for (const auto& [changer, change] : changers) {
    if (leads_to(changer, function) || leads_to(function, changer)) continue;
    const double spread = std::log2(static_cast<double>(changers.size())) * 0.3;
    found(ObstacleKind::kNoWakeUp, change.first, function, 0,
          cost + spread + 1.0 / static_cast<double>(change.second.size() + 1));
  }
  const Node maker = function.function();
  if (flow_.calls(function) == 0 && maker.is_function()) {
    found(ObstacleKind::kLeftUncalled, maker[Role::kBody].last(), function, 0, cost + 1.2);
  }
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
  if (!flow_.callees(call).empty() || method == "push" || method == "set" || method == "add" ||
      method == "unshift" || method.starts_with("remove") || method == "off") {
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

void ObstacleSearch::follow_site(Node site, double cost) {
  const Node function = site.function();
  const bool site_ran = flow_.runs(site) != 0;
  const Node deed = deed_at(site);
  if (flow_.calls(function) == 0) {
    if (flow_.runs(function) == 0) return push(Goal::Kind::kReach, function, cost);
    return push(Goal::Kind::kCall, function, cost + 0.3);
  }
  // What ran for other callers was turned away only at times, which says less.
  double here = cost + (site_ran ? 1 : 0);
  // An executor that has put its resolver away was right not to call it at once.
  if (function == executor_ && !held_by_.empty()) here += 1.5;
  // In `f?.()`, the callee is the condition.
  if (site.is_call() && flow_.runs(site[Role::kCallee]) > flow_.runs(site) &&
      site.text().contains("?.")) {
    follow_condition(site, site[Role::kCallee], site,
                     flow_.runs(site[Role::kCallee]) - flow_.runs(site), here);
  }
  for (Node at = site; at && at != function; at = at.parent()) {
    const Node parent = at.parent();
    const std::uint64_t reached = flow_.runs(at);
    const bool is_branch = at.role() == Role::kThen || at.role() == Role::kElse ||
                           (at.role() == Role::kRight && parent.is(Kind::kBinary)) ||
                           at.is(Kind::kCase);
    const Node guard = at.is(Kind::kCase) ? parent.parent() : parent;
    const std::size_t before = obstacles_.size();
    if (is_branch && flow_.runs(guard.first()) > reached) {
      follow_condition(guard, guard.first(), deed, flow_.runs(guard.first()) - reached, here);
    } else if (parent.is_loop() && at.role() == Role::kBody && flow_.runs(parent) != 0) {
      const bool in_executor = function.parent().parent().is(Kind::kNew);
      if (reached == 0 || (in_executor && flow_.runs(parent) > 1)) {
        found(ObstacleKind::kEmptyLoop, parent, deed, flow_.runs(parent),
              here + (reached == 0 ? 0 : 1));
      }
      follow_data(parent.is(Kind::kForIn) ? parent[Role::kRight] : parent[Role::kCondition], deed,
                  here + 1, 0);
    } else if (parent.is(Kind::kBlock, Kind::kProgram, Kind::kCase)) {
      follow_exits(at, deed, here);
    }
    if (obstacles_.size() != before) here += 1;
  }
  if (function.is_function()) push(Goal::Kind::kCall, function, here + (site_ran ? -0.7 : 1));
}

void ObstacleSearch::follow_condition(Node guard, Node condition, Node site,
                                      std::uint64_t turned_away, double cost) {
  found(ObstacleKind::kCondition, guard.is(Kind::kIf, Kind::kSwitch) ? guard : condition, site,
        turned_away, cost + 0.5);
  follow_data(condition, site, cost + 1, 0);
}

// The returns and awaits before a statement, where runs that began its block were lost.
void ObstacleSearch::follow_exits(Node statement, Node site, double cost) {
  for (Node earlier = statement.parent().first(); earlier && earlier != statement;
       earlier = earlier.next()) {
    if (earlier.is_function() || flow_.runs(earlier) <= flow_.runs(statement)) continue;
    for (const Node node : earlier.own()) {
      const std::uint64_t times = flow_.runs(node);
      if (times == 0) continue;
      if (node.is(Kind::kAwait) && flow_.runs(earlier) > flow_.runs(earlier.next()) &&
          earlier.is(Kind::kStatement, Kind::kLet, Kind::kVar) &&
          !std::ranges::contains(frames_, node)) {
        found(ObstacleKind::kSuspended, node, site, times, cost + 1.5);
      }
      if (!node.is(Kind::kReturn, Kind::kThrow, Kind::kContinue)) continue;
      found(ObstacleKind::kExit, node, site, times, cost + 0.5);
      Node guard = node;
      while (guard != earlier && !guard.is(Kind::kIf)) guard = guard.parent();
      follow_data(guard[Role::kCondition], site, cost + 1, 0);
    }
  }
}

// The writes that would have changed a condition's value.
void ObstacleSearch::follow_data(Node expression, Node site, double cost, int depth) {
  for (const Node read : expression.own()) {
    if (depth < 2 && read.is(Kind::kCall)) {
      for (const Node callee : flow_.callees(read)) {
        if (callee.end() - callee.start() < 300)
          follow_data(callee[Role::kBody], site, cost + 0.3, depth + 1);
      }
    }
    if (!read.is(Kind::kName, Kind::kMember) || read.role() == Role::kCallee) continue;
    for (const Node getter : depth < 2 ? flow_.getters(read) : std::span<const Node>()) {
      follow_data(getter[Role::kBody], site, cost + 0.3 + distance(read, getter), depth + 1);
    }
    const Node initial = read.declaration().parent()[Role::kValue];
    if (depth < 2 && initial && initial.function() == read.function())
      follow_data(initial, site, cost, depth + 1);
    const auto writers = flow_.writers(read);
    const double doubt = std::log2(static_cast<double>(writers.size()) + 1) * 0.4;
    for (const Node writer : writers) {
      const double there = cost + doubt + distance(read, writer);
      if (flow_.runs(writer) == 0) {
        push(Goal::Kind::kReach, writer, there + 0.5 + (handles_an_error(writer) ? 3 : 0));
      } else if (writer.function() != site.function()) {
        push(Goal::Kind::kReach, writer, there + 1.5);
      }
    }
  }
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
