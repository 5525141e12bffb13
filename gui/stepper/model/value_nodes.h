#pragma once

// The rows of the value panels, as trees that unfold on demand.

#include "gui/stepper/model/stepper.h"

namespace borescope::gui {

struct ValueNode;
using ValueNodes = std::vector<ValueNode>;

struct ValueNode {
  enum class Role : std::uint8_t { kPlain, kOperand, kResult, kEngineDependent };

  QString name;
  QString type;
  QString text;
  QString note;
  Role role = Role::kPlain;
  // Tells it from its siblings, at any step.
  QString key = name;
  std::optional<interp::Value> value;
  std::optional<std::string> fingerprint;  // It differs when the value does.
  replay::Home home;
  QString expression;                      // If the user typed it.
  std::optional<interp::Place> place;      // Of a global, or of a variable in memory.
  std::optional<std::uint64_t> pushed_at;  // The step that put it on the stack.
  // Call it only while the debugger rests at the step at which the node was made.
  std::function<ValueNodes()> children;
};

// Longer lists are folded into groups, so that a step costs the same however large they are.
using NodeMaker = std::function<ValueNode(std::uint64_t index)>;
ValueNodes grouped(std::uint64_t first, std::uint64_t count, const NodeMaker& make);

// Each needs Stepper::debugger(), and is about the selected frame. The stack's top comes first.
ValueNodes stack_nodes(const Stepper& stepper);
ValueNodes variable_nodes(const Stepper& stepper);  // After the watched expressions.
ValueNodes global_variable_nodes(const Stepper& stepper);
ValueNodes local_nodes(const Stepper& stepper);
ValueNodes global_nodes(const Stepper& stepper);
ValueNodes table_nodes(const Stepper& stepper);

}  // namespace borescope::gui
