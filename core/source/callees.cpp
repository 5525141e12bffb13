#include "core/source/callees.h"

#include <algorithm>

#include "core/source/names.h"

namespace borescope::source {
namespace {

// What a name stands for, if that never changes.
Node fixed_value_of(Node name) {
  const bool is_assigned = std::ranges::any_of(name.declaration().references(), [](Node use) {
    return use.role() == Role::kLeft && use.parent().is(Kind::kAssignment);
  });
  return is_assigned ? Node() : declared_value_of(name);
}

// The class's body, or the object as it is written.
Node members_of(Node object) {
  if (object.is(Kind::kThis)) {
    Node method = object.function();
    while (method.mark() == "=>") method = method.parent().function();
    return method.is(Kind::kMethod) ? method.parent() : Node();
  }
  const Node value = object.is(Kind::kName) ? fixed_value_of(object) : Node();
  if (!value.is(Kind::kNew)) return value.is(Kind::kObject) ? value : Node();
  const Node type = fixed_value_of(value[Role::kCallee]);
  return type.is(Kind::kClass) ? type[Role::kBody] : Node();
}

bool is_settled(Node value) {
  const std::string_view maker = value[Role::kCallee].text();
  return !value || value.is(Kind::kLiteral, Kind::kString) || maker == "Promise.reject" ||
         (maker == "Promise.resolve" && is_settled(argument_of(value, 0)));
}

// The one thing that it returns and that can be pending.
Node pending_result_of(Node function) {
  if (!function[Role::kBody].is(Kind::kBlock)) return function[Role::kBody];
  Node result;
  for (const Node node : function.own()) {
    if (!node.is(Kind::kReturn) || is_settled(node.first())) continue;
    if (result) return {};
    result = node.first();
  }
  return result;
}

// Those by its name or, of a method, those in its class.
std::vector<Node> calls_of(Node function) {
  const std::string_view name = name_of_function(function);
  std::vector<Node> calls;
  if (function.is(Kind::kMethod)) {
    for (const Node node : function.parent().all()) {
      if (node.is(Kind::kCall) && called_word(node) == name) calls.push_back(node);
    }
  } else {
    for (const Node use : variable_of(function).references()) calls.push_back(use.parent());
  }
  std::erase_if(calls, [&](Node call) { return function_called_by(call) != function; });
  return calls;
}

}  // namespace

Node function_called_by(Node call) {
  if (!call.is(Kind::kCall)) return {};
  Node function;
  if (call[Role::kCallee].is(Kind::kName)) function = fixed_value_of(call[Role::kCallee]);
  for (const Node member : members_of(receiver_of(call)).children()) {
    const Node value = member.is(Kind::kMethod) ? member : member[Role::kValue];
    if (value.is_function() && name_of_function(value) == called_word(call)) function = value;
  }
  return function.is_function() && function.mark() != "get" ? function : Node();
}

std::vector<Node> calls_behind(Node call) {
  constexpr std::size_t kMaxCalls = 4;
  std::vector<Node> calls;
  while (call.is_call() && calls.size() < kMaxCalls) {
    calls.push_back(call);
    const Node function = function_called_by(call);
    call = function.is_async() ? Node() : pending_result_of(function);
  }
  return calls;
}

std::vector<Node> functions_given_to(Node call) {
  std::vector<Node> functions;
  for (const Node given : call[Role::kArguments].children()) {
    if (!is_parameter(given)) {
      functions.push_back(function_named_by(given));
      continue;
    }
    const Node helper = given.declaration().function();
    const std::vector<Node> parameters = parameters_of(helper);
    const auto position = std::ranges::find(parameters, given.declaration()) - parameters.begin();
    for (const Node caller : calls_of(helper))
      functions.push_back(function_named_by(argument_of(caller, position)));
  }
  std::erase(functions, Node());
  return functions;
}

bool is_parameter(Node name) {
  const Node declaration = name.is(Kind::kName) ? name.declaration() : Node();
  return declaration.role() == Role::kParameters || declaration.parent().is(Kind::kParameters);
}

}  // namespace borescope::source
