// Loose ends in the code that ran near the way to a wanted call: a value that nothing takes up, and
// a variable that nothing sets. A step that is missing has no line, but leaves these behind.

#include <algorithm>

#include "core/source/conventions.h"
#include "core/source/names.h"
#include "core/source/obstacles.h"

namespace borescope::source {
namespace {

// The declarator's name, the parameter or the target that a name is, or is a part of.
Node whole_of(Node name) {
  Node whole = name;
  while (whole.parent().is(Kind::kArrayPattern, Kind::kObjectPattern, Kind::kPairPattern,
                           Kind::kDefaultPattern, Kind::kRestPattern)) {
    whole = whole.parent();
  }
  return whole;
}

bool is_written(Node reference) {
  const Node target = whole_of(reference);
  return target.parent().is(Kind::kUpdate) ||
         (target.role() == Role::kLeft && target.parent().is(Kind::kAssignment, Kind::kForIn));
}

bool is_only_overwritten(Node reference) {
  return reference.parent().is(Kind::kAssignment) && reference.role() == Role::kLeft &&
         reference.parent().parent().is(Kind::kStatement);
}

bool mentions_arguments(Node function) {
  return std::ranges::any_of(function.all(), [](Node node) { return node.text() == "arguments"; });
}

// A name may stand only to get at what comes after it.
bool holds_a_place(Node name) {
  if (name.parent().is(Kind::kObjectPattern)) return name.parent().last().is(Kind::kRestPattern);
  return name.parent().is(Kind::kArrayPattern) && name.next();
}

bool is_never_read(Node name) {
  const Node own =
      name.parent().is_function() && name.role() == Role::kName ? name.parent() : Node();
  return std::ranges::all_of(name.references(), [&](Node reference) {
    return is_only_overwritten(reference) || own.contains(reference);
  });
}

bool is_in_a_condition(Node reference) {
  while (reference.parent().is(Kind::kBinary, Kind::kUnary)) reference = reference.parent();
  return reference.role() == Role::kCondition;
}

bool is_never_set(Node name) {
  const Node declarator = name.parent();
  const Node initial = declarator[Role::kValue];
  const bool starts_empty =
      !initial || initial.text() == "false" || initial.text() == "null" || initial.text() == "0";
  const bool is_constant =
      std::ranges::none_of(name.text(), [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return !is_constant && declarator.is(Kind::kDeclarator) && name.role() == Role::kName &&
         starts_empty && !declarator.parent().text().starts_with("const") &&
         std::ranges::none_of(name.references(), is_written) &&
         std::ranges::any_of(name.references(), is_in_a_condition);
}

std::size_t shared_words(std::string_view left, std::string_view right) {
  std::size_t words = 0;
  for (std::size_t at = 1; at < std::min(left.size(), right.size()); ++at) {
    if (left[at - 1] != right[at - 1]) break;
    const auto starts_a_word = [&](char letter) { return letter >= 'A' && letter <= 'Z'; };
    if (starts_a_word(left[at]) && starts_a_word(right[at])) ++words;
  }
  return words;
}

}  // namespace

// Many a parameter is there only to fit a signature.
bool ObstacleSearch::is_meant_to_be_used(Node parameter) const {
  const Node function = parameter.function();
  const std::vector<Node> parameters = parameters_of(function);
  if (mentions_arguments(function) || names_a_failure(parameter.text()) || parameter.text() == "e")
    return false;
  const auto is_unmentioned = [](Node each) {
    return each.is(Kind::kName) && each.references().empty();
  };
  const bool is_callback = name_of_function(function).empty() || function.parent().is(Kind::kPair);
  if (is_callback || flow_.callers(function).empty()) {
    return parameter == parameters.back() && !function.is(Kind::kMethod) &&
           std::ranges::all_of(parameters, is_unmentioned);
  }
  // One that ignores several is a default, for others to override.
  if (std::ranges::count_if(parameters, is_unmentioned) > 1) return false;
  const std::size_t position = std::ranges::find(parameters, parameter) - parameters.begin();
  return std::ranges::any_of(flow_.callers(function), [&](Node call) {
    return argument_of(call, position) && flow_.runs(call) != 0 && flow_.callees(call).size() == 1;
  });
}

double ObstacleSearch::nearness(Node function) const {
  double cost = kFarFromTheWay;
  for (const auto& [place, reached] : way_) {
    if (place.tree() != function.tree()) {
      if (distance(place, function) < 1) cost = std::min(cost, 3 + reached / 4);
      continue;
    }
    const bool is_beside = function.contains(place) || place.function().contains(function);
    const bool is_inside = is_beside && place.function().is_function();
    cost = std::min(cost, (is_inside ? 0.4 : 1.5) + reached / 4);
  }
  return cost;
}

void ObstacleSearch::find_loose_ends() {
  for (const Node frame : frames_) {
    if (flow_.covers(frame)) way_.emplace_back(frame, 2);
  }
  for (const Flow::Unit& unit : flow_.units()) {
    const Node root = unit.tree->root();
    if (nearness(root) == kFarFromTheWay) continue;
    for (const Node name : root.all()) {
      if (name.declaration() == name) judge_name(name);
      if (name.is(Kind::kFieldDefinition)) judge_field(name);
    }
  }
}

void ObstacleSearch::judge_name(Node name) {
  const bool names_a_function = name.role() == Role::kName && name.parent().is_function();
  const Node whole = names_a_function ? name.parent() : whole_of(name);
  const Node function = whole.function();
  if (names_a_function && whole.parent().is(Kind::kProgram) && flow_.calls(whole) == 0) {
    if (name.references().empty()) find_fellows(whole, nearness(whole));
    return;
  }
  if (!function.is_function() || flow_.calls(function) == 0 || flow_.runs(whole) == 0 ||
      (name.text().starts_with('_') && name.text() != "_this") || holds_a_place(name)) {
    return;
  }
  const bool is_parameter = function[Role::kParameters].contains(name);
  const bool is_variable = whole.parent().is(names_a_function ? Kind::kBlock : Kind::kDeclarator);
  const bool has_a_value =
      names_a_function || whole.parent()[Role::kValue] || !name.references().empty();
  if (is_never_read(name)) {
    if (is_parameter ? is_meant_to_be_used(whole) : is_variable && has_a_value) {
      found(ObstacleKind::kNeverRead, name, name, flow_.calls(function),
            nearness(function) + (is_parameter && whole.next() ? 1.5 : 0));
    }
  } else if (is_variable && is_never_set(name)) {
    found(ObstacleKind::kNeverSet, name, name, flow_.calls(function), nearness(function));
  }
}

// Only the code of its class can set a private field.
void ObstacleSearch::judge_field(Node field) {
  const std::string_view name = word_of(field.first());
  if (!name.starts_with('#') || field[Role::kValue]) return;
  Node read;
  for (const Node mention : field.parent().all()) {
    if (!mention.is(Kind::kMember) || word_of(mention) != name) continue;
    if (is_written(mention)) return;
    if (flow_.runs(mention) != 0) read = mention;
  }
  if (!read) return;
  const std::vector<Node> members = field.parent().children();
  const auto setter = std::ranges::find_if(members, [&](Node member) {
    return member.mark() == "set" && name_of_function(member) == name.substr(1);
  });
  found(ObstacleKind::kNeverSet, setter == members.end() ? field : *setter, field.first(), 0,
        nearness(field.parent()));
}

// A count that a condition goes by, and that the code moves only one way.
void ObstacleSearch::judge_count(Node read, double cost) {
  const Node comparison = read.parent();
  const bool is_compared =
      comparison.is(Kind::kBinary) && comparison.mark().find_first_of("<>=") == 0;
  const auto writers = flow_.writers(read);
  const auto goes_up = [](Node writer) { return writer.mark() == "++" || writer.mark() == "+="; };
  const auto is_a_start = [](Node writer) {
    return writer[Role::kRight].text() == "0" && sets_up(writer.function());
  };
  const auto rise = std::ranges::find_if(writers, goes_up);
  if (!is_compared || rise == writers.end() || flow_.runs(*rise) == 0 ||
      !names_a_load(word_of(read)) ||
      !std::ranges::all_of(writers, [&](Node each) { return goes_up(each) || is_a_start(each); })) {
    return;
  }
  found(ObstacleKind::kOnlyRises, *rise, read, flow_.runs(*rise), cost / 3);
}

// Of a function that nothing mentions: where those that are named like it are handed over.
void ObstacleSearch::find_fellows(Node function, double cost) {
  const Node name = function[Role::kName];
  if (!name.declaration() || !name.references().empty() || function.parent().is(Kind::kExport))
    return;
  std::pair<std::size_t, Node> best;
  for (const Node fellow : function.parent().children()) {
    const std::size_t words =
        fellow.is_function() ? shared_words(name.text(), fellow[Role::kName].text()) : 0;
    for (const Node use : fellow[Role::kName].references()) {
      if (words > best.first && use.parent().is(Kind::kArguments) && flow_.runs(use) != 0)
        best = {words, use};
    }
  }
  if (best.second) found(ObstacleKind::kLeftOut, best.second, function, 0, cost);
}

}  // namespace borescope::source
