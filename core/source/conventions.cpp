#include "core/source/conventions.h"

#include <algorithm>
#include <cctype>

#include "core/source/names.h"

namespace borescope::source {
namespace {

Node statement_of(Node node) {
  while (node.parent() && !node.parent().is(Kind::kBlock, Kind::kProgram, Kind::kCase) &&
         !node.parent().is_function()) {
    node = node.parent();
  }
  return node;
}

}  // namespace

bool names_a_failure(std::string_view name) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  constexpr std::string_view kWords[] = {"err",    "fail", "abort",   "cancel",  "kill",
                                         "reject", "stop", "destroy", "timeout", "evict"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return lower.contains(word); });
}

bool is_a_step_of_life(Node method) {
  constexpr std::string_view kSteps[] = {"start", "flush", "complete", "finalize"};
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

}  // namespace borescope::source
