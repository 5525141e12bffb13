// The rows for the source language's variables.

#include "gui/model/names.h"
#include "gui/stepper/model/value_nodes.h"

namespace borescope::gui {
namespace {

using replay::Datum;
using replay::DatumReader;

constexpr std::size_t kLongestValue = 120;

ValueNode node_of(const DatumReader& reader, const replay::NamedDatum& named, Format format) {
  const Datum& datum = named.datum;
  const replay::TextStyle style{.is_hex = format == Format::kHex, .most_length = kLongestValue};
  ValueNode node{.name = one_line(named.name),
                 .type = one_line(datum.type->full_name()),
                 .text = one_line(datum_text(reader, datum, style)),
                 .home = datum.home()};
  if (datum.absence.empty()) node.fingerprint = datum_text(reader, datum);
  if (node.home.kind == replay::Home::Kind::kMemory && node.home.size != 0) {
    node.place = {
        interp::Place::Kind::kMemory, node.home.index, {node.home.first_byte, node.home.size}};
  }
  if (const replay::Parts parts = parts_of(reader, datum); parts.count != 0) {
    node.children = [=] {
      return grouped(0, parts.count,
                     [=](std::uint64_t index) { return node_of(reader, parts.at(index), format); });
    };
  }
  return node;
}

// A variable can hide another of its name, and then their depths tell them apart.
ValueNodes nodes_of(const Stepper& stepper, const std::vector<replay::NamedDatum>& data) {
  const DatumReader reader = stepper.scope().reader();
  ValueNodes nodes;
  for (const replay::NamedDatum& named : data)
    nodes.push_back(node_of(reader, named, stepper.format()));
  QHash<QString, int> hidden;
  for (ValueNode& node : nodes | std::views::reverse)
    node.key += ':' + QString::number(hidden[node.name]++);
  return nodes;
}

ValueNode watch_node(const Stepper& stepper, const QString& expression) {
  const replay::Scope scope = stepper.scope();
  const Result<Datum> datum = scope.evaluate(expression.toStdString());
  ValueNode node =
      datum ? node_of(scope.reader(), {expression.toStdString(), *datum}, stepper.format())
            : ValueNode{.name = one_line(expression.toStdString()),
                        .text = "<" + one_line(datum.error().message) + ">"};
  node.key = "=" + expression;
  node.note = "expression";
  node.expression = expression;
  return node;
}

}  // namespace

ValueNodes variable_nodes(const Stepper& stepper) {
  ValueNodes nodes;
  for (const QString& expression : stepper.watched_expressions()) {
    nodes.push_back(watch_node(stepper, expression));
  }
  std::ranges::move(nodes_of(stepper, stepper.scope().variables()), std::back_inserter(nodes));
  return nodes;
}

ValueNodes global_variable_nodes(const Stepper& stepper) {
  return nodes_of(stepper, stepper.scope().global_variables());
}

}  // namespace borescope::gui
