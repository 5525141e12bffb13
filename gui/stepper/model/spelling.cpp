#include "gui/stepper/model/spelling.h"

#include "gui/model/names.h"

namespace borescope::gui {
namespace {

constexpr std::pair<const char*, const char*> kOperators[] = {
    {"add", "+"}, {"sub", "−"}, {"mul", "×"},  {"div", "÷"},  {"rem", "%"}, {"and", "&"},
    {"or", "|"},  {"xor", "^"}, {"shl", "<<"}, {"shr", ">>"}, {"eq", "=="}, {"ne", "!="},
    {"lt", "<"},  {"gt", ">"},  {"le", "≤"},   {"ge", "≥"}};

// How an instruction reads its operands, or its result, going by its name.
struct Reading {
  Format format;
  const LaneShape* shape = nullptr;

  QStringList texts(std::span<const ShownValue> values) const {
    QStringList all;
    for (const ShownValue& each : values) {
      const bool has_lanes = shape && each.value.type == wasm::kV128;
      all.append(has_lanes ? lanes_text(each.value, *shape, format) : value_text(each, format));
    }
    return all;
  }
};

const LaneShape* shape_in(const QString& text) {
  const auto found = std::ranges::find_if(
      kLaneShapes, [&](const LaneShape& shape) { return text.contains(shape.name); });
  return found == kLaneShapes.end() ? nullptr : &*found;
}

// A comparison of floats gives masks, which mean nothing as floats.
const LaneShape* result_shape(const QString& prefix, const QString& operation) {
  static const QStringList kComparisons = {"eq", "ne", "lt", "gt", "le", "ge"};
  return shape_in(kComparisons.contains(operation) ? QString(prefix).replace('f', 'i') : prefix);
}

QString access_text(const interp::MemoryAccess& access) {
  return (access.is_write ? "writes " : "reads ") + counted_text(access.range.size, "byte") +
         " at " + hex_text(access.range.address);
}

}  // namespace

QString instruction_text(const StepRecord& record) {
  return one_line(record.site.module->disassembler().text_at(record.site.offset));
}

QString spell(const StepRecord& record, Format format) {
  const wasm::OpcodeInfo& opcode = info(record.opcode);
  const QString name = QString::fromUtf8(opcode.text);
  const QString prefix = name.section('.', 0, 0);
  QString operation = name.section('.', 1);
  const bool is_unsigned = operation.endsWith("_u");
  if (is_unsigned || operation.endsWith("_s")) operation.chop(2);
  if (is_unsigned && format == Format::kSigned) format = Format::kUnsigned;

  const LaneShape* source_shape = shape_in(operation);
  QStringList operands =
      Reading{format, source_shape ? source_shape : shape_in(prefix)}.texts(record.popped);
  if (opcode.is_access() && !operands.isEmpty()) {
    operands.front() = hex_text(record.popped.front().value.bits);
  }
  const auto* infix =
      std::ranges::find_if(kOperators, [&](const auto& known) { return operation == known.first; });
  const bool is_infix = infix != std::end(kOperators) && operands.size() == 2;

  QString text = instruction_text(record);
  if (!operands.isEmpty()) {
    text += ": " + operands.join(is_infix ? " " + QString(infix->second) + " " : ", ");
  }
  const bool is_spelled_out = operation == "const" && format == Format::kSigned;
  if (operation == "eqz") text += " == 0";
  if (!record.trap.isEmpty()) {
    text += " → trap";
  } else if (!record.pushed.empty() && !is_spelled_out) {
    text +=
        " → " + Reading{format, result_shape(prefix, operation)}.texts(record.pushed).join(", ");
  }
  if (record.opcode == wasm::Opcode::kBrIf || record.opcode == wasm::Opcode::kIf) {
    text += record.popped.back().value.bits != 0 ? "  (taken)" : "  (not taken)";
  }
  if (record.access) text += "  (" + access_text(*record.access) + ")";
  if (record.calls_host) text += "  (in the host)";
  if (record.is_engine_dependent) text += "  (may differ between engines)";
  return text;
}

}  // namespace borescope::gui
