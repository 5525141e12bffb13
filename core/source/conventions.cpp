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

bool has_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.contains(word); });
}

}  // namespace

std::string_view package_of(std::string_view file) {
  constexpr std::string_view kFolder = "node_modules/";
  const std::size_t at = file.rfind(kFolder);
  return at == std::string_view::npos ? "" : file.substr(0, file.find('/', at + kFolder.size()));
}

bool names_a_failure(std::string_view name) {
  return has_one_of(name, {"err", "fail", "abort", "cancel", "kill", "reject", "stop", "destroy",
                           "timeout", "evict"});
}

bool names_a_load(std::string_view name) {
  return has_one_of(name,
                    {"running", "pending", "active", "flight", "busy", "outstanding", "inuse"});
}

bool sets_up(Node function) {
  const std::string_view name = name_of_function(function);
  return word_of(function[Role::kName]) == "constructor" || !function.is_function() ||
         (!name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0);
}

bool chooses_a_variant(Node condition) {
  return std::ranges::any_of(condition.own(), [](Node node) {
    const std::string_view test = node.is(Kind::kCall) ? called_word(node) : "";
    const bool asks_for_a_kind = test.starts_with("is") && argument_of(node, 0) &&
                                 !argument_of(node, 1) && argument_of(node, 0).is(Kind::kName);
    std::string_view owner = node.role() == Role::kObject ? word_of(node) : "";
    if (owner.starts_with('_')) owner.remove_prefix(1);
    return asks_for_a_kind || node.mark() == "typeof" || node.mark() == "instanceof" ||
           owner == "options" || owner == "opts" || owner == "config";
  });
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
