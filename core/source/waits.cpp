#include "core/source/waits.h"

#include <algorithm>

#include "core/source/names.h"

namespace borescope::source {
namespace {

// Generated code has thousands of waits in one function, and each is asked about.
constexpr std::size_t kMaxStatements = 100;
constexpr std::size_t kMaxNodesOfARound = 5000;

bool suspends(Node node) {
  return node.is(Kind::kAwait, Kind::kYield) || (node.is(Kind::kForIn) && node.is_async());
}

bool is_statement(Node node) {
  return node.parent().is(Kind::kProgram, Kind::kBlock, Kind::kCase) ||
         node.role() == Role::kBody ||
         (node.parent().is(Kind::kIf) && node.role() != Role::kCondition);
}

bool is_constant_truth(Node condition) {
  const std::string_view text = condition.text();
  return !condition || text == "true" || text == "1" || text == "!0";
}

// It runs once for each item of a collection, or up to a count.
bool is_bounded(Node loop) {
  if (loop.is(Kind::kForIn)) return !loop.is_async();
  const std::string_view test = loop[Role::kCondition].mark();
  return loop.is(Kind::kFor) && (test.starts_with('<') || test.starts_with('>'));
}

bool leaves(Node jump, Node loop) {
  if (jump.is(Kind::kReturn)) return true;
  if (!jump.is(Kind::kBreak)) return false;
  Node target = jump.parent();
  while (target && !target.is_loop() && !target.is(Kind::kSwitch)) target = target.parent();
  return target == loop || jump[Role::kLabel];
}

// The call by which the function around `wait` runs itself again after it.
Node recursion_after(Node wait) {
  const Node function = wait.function();
  const std::string_view name = name_of_function(function);
  if (name.empty() || function.all().size() > kMaxNodesOfARound) return {};
  for (const Node node : function.all()) {
    const Node callee = node[Role::kCallee];
    const bool calls = node.is(Kind::kCall) && word_of(callee) == name &&
                       (callee.is(Kind::kName) || receiver_of(node).is(Kind::kThis));
    const bool passes =
        node.is(Kind::kName) && node.parent().is(Kind::kArguments) && node.text() == name;
    if ((calls || passes) && node.start() > wait.start() &&
        (passes || !wait.contains(node) || node.function() != function)) {
      return node;
    }
  }
  return {};
}

bool is_conditional_within(Node node, Node outer) {
  for (; node && node != outer; node = node.parent()) {
    const Node parent = node.parent();
    const bool in_branch = node.role() == Role::kThen || node.role() == Role::kElse ||
                           parent.is(Kind::kCase, Kind::kCatch) ||
                           (node.role() == Role::kRight && parent.is(Kind::kBinary));
    if (in_branch || (parent != outer && parent.is_loop() && node.role() == Role::kBody))
      return true;
  }
  return false;
}

bool is_result_used(Node wait) {
  if (wait.is(Kind::kCall)) return !parameters_of(argument_of(wait, 0)).empty();
  return !wait.parent().is(Kind::kStatement, Kind::kSequence, Kind::kReturn);
}

// Whether a call is given, or is made on, something that the round has just come by.
bool works_on_the_rounds_item(Node operand, Node loop) {
  return std::ranges::any_of(operand.own(), [&](Node node) {
    if (node.is(Kind::kCall) && node != operand) {
      return node.role() == Role::kCallee || called_word(node) == "shift" ||
             called_word(node) == "pop";
    }
    const Node declaration = node.declaration();
    return declaration && loop[Role::kBody].contains(declaration) && !operand.contains(declaration);
  });
}

bool is_mid_round(Node wait, Node loop) {
  if (wait == loop) return false;
  if (loop.is(Kind::kForIn)) return true;
  const Node operand = wait.is(Kind::kCall) ? receiver_of(wait) : wait.first();
  if (operand.is(Kind::kNew) && !works_on_the_rounds_item(operand, loop)) {
    return std::ranges::any_of(operand.all(), [&](Node node) {
      return node.is(Kind::kName) && loop[Role::kBody].contains(node.declaration()) &&
             !operand.contains(node.declaration());
    });
  }
  if (works_on_the_rounds_item(operand, loop)) return true;
  // An earlier await that every round passes, and whose result it uses, has brought the input.
  return std::ranges::any_of(loop.own(), [&](Node earlier) {
    const bool comes_first = earlier.end() <= wait.start() || wait.contains(earlier);
    return earlier.is(Kind::kAwait, Kind::kYield) && earlier != wait && comes_first &&
           !is_conditional_within(earlier, loop) && !is_conditional_within(wait, loop) &&
           (is_result_used(earlier) || !is_result_used(wait));
  });
}

// What the function runs after `node`, other than to handle an error or to clean up.
std::vector<Node> statements_after(Node node) {
  std::vector<Node> later;
  for (; node && !node.is_function(); node = node.parent()) {
    // A minifier joins statements with commas.
    if (!node.parent().is(Kind::kProgram, Kind::kBlock, Kind::kCase, Kind::kSequence)) continue;
    for (Node next = node.next(); next && later.size() < kMaxStatements; next = next.next()) {
      if (!next.is(Kind::kFunction, Kind::kClass)) later.push_back(next);
    }
  }
  return later;
}

bool is_changed_in(Node name, Node loop) {
  if (!loop.contains(name)) return false;
  const Node target = name.role() == Role::kObject ? name.parent() : name;
  return (target.role() == Role::kLeft && target.parent().is(Kind::kAssignment)) ||
         target.parent().is(Kind::kUpdate) || (target != name && target.role() == Role::kCallee);
}

bool uses_what_was_gathered(Node statement, Node loop) {
  return std::ranges::any_of(statement.own(), [&](Node node) {
    const Node declaration = node.declaration();
    return declaration && declaration.function() == loop.function() &&
           declaration.parent().is(Kind::kDeclarator) &&
           std::ranges::any_of(declaration.references(),
                               [&](Node name) { return is_changed_in(name, loop); });
  });
}

Loop kind_of_recursion(Node again, Node function) {
  const bool may_stop =
      is_conditional_within(again, function) || std::ranges::any_of(function.all(), [&](Node node) {
        return node.is(Kind::kReturn) && node.end() <= again.start() &&
               is_conditional_within(node, function);
      });
  return may_stop ? Loop::kCanEnd : Loop::kEndless;
}

}  // namespace

std::uint32_t Suspension::keyword_offset() const {
  const std::size_t keyword = node.is(Kind::kForIn) ? node.text().find("await") : 0;
  return node.start() + static_cast<std::uint32_t>(keyword == std::string_view::npos ? 0 : keyword);
}

Suspension suspension_at(Node position) {
  const Node call = call_at(position);
  Node node = position;
  for (; node && !node.is_function(); node = node.parent()) {
    if (suspends(node)) {
      const Node operand = node.is(Kind::kForIn) ? Node() : node.first();
      return {node, !operand || operand == call || (!call && operand.contains(position))};
    }
    if (is_statement(node)) break;
  }
  // With no call in its operand, an await has only the position of its statement.
  if (node.is_function() || node.is(Kind::kProgram, Kind::kBlock)) return {};
  for (const Node later : node.own()) {
    if (later != node && is_statement(later)) break;
    if (suspends(later) && later.start() >= position.start()) return {later, false};
  }
  return {};
}

WaitShape shape_of(Node wait) {
  const Node function = wait.function();
  Node loop = wait;
  while (loop && loop != function && (!loop.is_loop() || is_bounded(loop))) loop = loop.parent();
  WaitShape shape;
  bool in_bounded_loop = false;
  for (Node at = wait; at != loop; at = at.parent()) in_bounded_loop |= at.is_loop();
  // A generator's loop runs only for as long as its consumer asks.
  if (loop.is_loop() && function.is_async() &&
      std::ranges::any_of(loop.own(), [](Node node) { return node.is(Kind::kYield); })) {
    return shape;
  }
  if (loop.is_loop()) {
    const bool has_exit = std::ranges::any_of(loop.own(), [&](Node n) { return leaves(n, loop); });
    const bool endless = !loop.is(Kind::kForIn) && is_constant_truth(loop[Role::kCondition]);
    shape.loop = endless && !has_exit ? Loop::kEndless : Loop::kCanEnd;
  } else if (const Node again = recursion_after(wait)) {
    shape.loop = kind_of_recursion(again, function);
  }
  if (shape.loop != Loop::kNone) shape.mid_round = in_bounded_loop || is_mid_round(wait, loop);
  if (shape.loop == Loop::kEndless || (shape.loop != Loop::kNone && !loop.is_loop())) return shape;

  const bool is_reaction = wait.is(Kind::kCall) && !loop.is_loop();
  const std::vector<Node> later = is_reaction ? std::vector{argument_of(wait, 0)}
                                              : statements_after(loop.is_loop() ? loop : wait);
  shape.work_follows = !later.empty();
  shape.owes_output = std::ranges::any_of(later, prints);
  for (Node user = wait.parent(); !loop.is_loop() && user && !is_statement(user);) {
    shape.owes_output |= user.is(Kind::kCall) && word_of(receiver_of(user)) == "console";
    user = user.parent();
  }
  shape.gathers = loop.is_loop() && std::ranges::any_of(later, [&](Node statement) {
                    return uses_what_was_gathered(statement, loop);
                  });
  return shape;
}

bool is_last_deed(Node call) {
  const auto acts = [](Node node) { return node.is_call() || suspends(node); };
  return std::ranges::none_of(statements_after(call), [&](Node statement) {
    return std::ranges::any_of(statement.own(), acts);
  });
}

bool awaits_after(Node call) {
  return std::ranges::any_of(statements_after(call), [](Node statement) {
    return std::ranges::any_of(statement.own(), suspends);
  });
}

bool is_kept(Node call) {
  while (call.role() == Role::kObject && call_at(call.parent())) call = call_at(call.parent());
  return call.parent().is(Kind::kDeclarator, Kind::kAssignment, Kind::kFieldDefinition, Kind::kPair,
                          Kind::kArray, Kind::kArguments);
}

bool prints(Node code) {
  return std::ranges::any_of(code.all(), [](Node node) {
    if (!node.is(Kind::kMember)) return false;
    const std::string_view owner = word_of(node[Role::kObject]);
    const std::string_view name = word_of(node);
    return owner == "console" ||
           (owner == "process" && (name == "stdout" || name.starts_with("exit")));
  });
}

bool has_empty_executor(Node call) {
  const Node body = argument_of(call, 0)[Role::kBody];
  return call.is(Kind::kNew) && body.is(Kind::kBlock) && !body.first();
}

bool overwrites_its_resolver(Node call) {
  const std::vector<Node> parameters = parameters_of(argument_of(call, 0));
  return !parameters.empty() && std::ranges::any_of(parameters[0].references(), [&](Node use) {
    const Node holder = use.parent().is(Kind::kObject) ? use.parent() : use;
    const Node target = holder.parent()[Role::kLeft];
    const bool is_shared =
        target.is(Kind::kMember) ||
        (target.is(Kind::kName) && !call.function().contains(target.declaration()));
    return holder.role() == Role::kRight && holder.parent().is(Kind::kAssignment) && is_shared;
  });
}

}  // namespace borescope::source
