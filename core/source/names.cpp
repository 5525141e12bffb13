#include "core/source/names.h"

#include <cctype>

namespace borescope::source {

std::string_view word_of(Node node) {
  if (node.is(Kind::kMember)) return node[Role::kProperty].text();
  if (node.is(Kind::kString) && node.text().size() >= 2) {
    return node.text().substr(1, node.text().size() - 2);
  }
  // A compiler writes `(0, module.f)()` for `f()`.
  if (node.is(Kind::kSequence)) return word_of(node.last());
  return node.is(Kind::kName, Kind::kProperty, Kind::kShorthand, Kind::kShorthandPattern)
             ? node.text()
             : std::string_view();
}

std::string_view called_word(Node call) {
  return word_of(call[Role::kCallee]);
}

Node receiver_of(Node call) {
  return call[Role::kCallee][Role::kObject];
}

Node target_of(Node call) {
  const Node receiver = receiver_of(call);
  return receiver ? receiver : call[Role::kCallee];
}

Node base_of(Node expression) {
  while (expression.is(Kind::kMember)) expression = expression[Role::kObject];
  return expression;
}

Node variable_of(Node function) {
  return (function.parent().is(Kind::kDeclarator) ? function.parent() : function)[Role::kName];
}

Node class_around(Node node) {
  while (node.parent() && !node.is(Kind::kClass)) node = node.parent();
  return node;
}

Node statement_around(Node node) {
  while (node && !node.is(Kind::kStatement)) node = node.parent();
  return node;
}

Node argument_of(Node call, std::size_t position) {
  Node argument = call[Role::kArguments].first();
  for (; argument && position != 0; --position) argument = argument.next();
  return argument;
}

std::vector<Node> parameters_of(Node function) {
  const Node list = function[Role::kParameters];
  return list.is(Kind::kName) ? std::vector{list} : list.children();
}

Node call_at(Node position) {
  if (position.is_call()) return position;
  if (position.is(Kind::kArguments)) return position.parent();
  if (position.is(Kind::kProperty)) position = position.parent();
  return position.role() == Role::kCallee ? position.parent() : Node();
}

Node call_of(Node node) {
  if (node.role() == Role::kCallee) return node.parent();
  const Node method = node.role() == Role::kObject ? node.parent() : Node();
  const bool is_indirect = word_of(method) == "call" || word_of(method) == "apply";
  return is_indirect && method.role() == Role::kCallee ? method.parent() : Node();
}

Node focus_of(Node node) {
  const Node callee = node.is(Kind::kCall) ? node[Role::kCallee] : node;
  return callee.is(Kind::kMember) ? callee[Role::kProperty] : node;
}

Node declared_value_of(Node name) {
  const Node declaration = name.declaration();
  const Node holder = declaration.role() == Role::kName ? declaration.parent() : Node();
  return holder.is(Kind::kDeclarator) ? holder[Role::kValue] : holder;
}

Node function_named_by(Node expression) {
  const Node function = expression.is(Kind::kName) ? declared_value_of(expression) : expression;
  return function.is_function() ? function : Node();
}

bool is_given(Node call, Node code) {
  for (Node given = argument_of(call, 0); given; given = given.next()) {
    if (function_named_by(given).contains(code)) return true;
  }
  return false;
}

std::string_view name_of_function(Node function) {
  if (function.is(Kind::kMethod) && word_of(function[Role::kName]) == "constructor") {
    return word_of(function.parent().parent()[Role::kName]);
  }
  if (function[Role::kName]) return word_of(function[Role::kName]);
  const Node holder = function.parent();
  if (!holder.is(Kind::kDeclarator, Kind::kPair, Kind::kAssignment, Kind::kFieldDefinition)) {
    return {};
  }
  const std::string_view name = word_of(holder.first());
  return name == "exports" || name == "default" ? std::string_view() : name;
}

bool is_public_method(Node function) {
  const std::string_view name = name_of_function(function);
  const Node owner = function.parent()[Role::kLeft][Role::kObject];
  return !name.empty() && name[0] != '_' && name[0] != '#' &&
         (function.parent().is(Kind::kClassBody) || word_of(owner) == "prototype");
}

std::string quoted(Node node) {
  constexpr std::size_t kMaxBytes = 60;
  std::string text;
  for (const char byte : node.text()) {
    const bool is_space = std::isspace(static_cast<unsigned char>(byte)) != 0;
    if (text.size() >= kMaxBytes && (byte & 0xc0) != 0x80) return "`" + text + "...`";
    if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : byte;
  }
  return "`" + text + "`";
}

}  // namespace borescope::source
