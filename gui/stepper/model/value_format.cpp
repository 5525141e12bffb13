#include "gui/stepper/model/value_format.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/interp/value_text.h"
#include "gui/model/names.h"

namespace borescope::gui {
namespace {

using wasm::ValueKind;

template <typename Float, typename Bits>
QString float_text(Bits bits) {
  const auto number = std::bit_cast<Float>(bits);
  constexpr Bits kQuietBit = Bits{1} << (std::numeric_limits<Float>::digits - 2);
  const Bits payload = bits & (2 * kQuietBit - 1);
  const QString text = QString::fromStdString(fmt::format("{}", number));
  return std::isnan(number) && payload != kQuietBit ? text + ":" + hex_text(payload) : text;
}

Format format_for_floats(Format format) {
  return format == Format::kHex ? format : Format::kFloat;
}

}  // namespace

ShownValue show_value(const replay::Debugger& debugger, const interp::Value& value) {
  if (!value.type.is_reference()) return {value};
  const interp::Store& store = debugger.store();
  const interp::Reference reference = value.reference();
  if (reference.kind() == interp::Reference::Kind::kFunction) {
    if (const interp::Function* function = store.functions().find(reference.payload())) {
      return {value, one_line(debugger.symbols().name(*function))};
    }
  }
  return {value, one_line(to_text(store, value))};
}

QString number_text(std::uint64_t bits, unsigned width, Format format) {
  if (format == Format::kHex) return hex_text(bits);
  if (format == Format::kUnsigned) return QString::number(bits);
  if (format == Format::kFloat && width == 64) return float_text<double>(bits);
  if (format == Format::kFloat && width == 32) {
    return float_text<float>(static_cast<std::uint32_t>(bits));
  }
  return QString::number(static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width));
}

QString lanes_text(const interp::Value& vector, const LaneShape& shape, Format format) {
  if (shape.is_float) format = format_for_floats(format);
  if (!shape.is_float && format == Format::kFloat) format = Format::kSigned;
  QStringList lanes;
  for (unsigned bit = 0; bit < 128; bit += shape.bits) {
    const std::uint64_t lane = (bit < 64 ? vector.bits : vector.high) >> bit % 64;
    lanes.append(number_text(lane & UINT64_MAX >> (64 - shape.bits), shape.bits, format));
  }
  return "[" + lanes.join(' ') + "]";
}

QString value_text(const ShownValue& shown, Format format) {
  const interp::Value& value = shown.value;
  switch (value.type.kind()) {
    case ValueKind::kRef:
      return shown.reference;
    case ValueKind::kV128:
      return lanes_text(value, kLaneShapes[format == Format::kFloat ? 4 : 2], format);
    case ValueKind::kF32:
      return number_text(value.bits, 32, format_for_floats(format));
    case ValueKind::kF64:
      return number_text(value.bits, 64, format_for_floats(format));
    case ValueKind::kI64:
      return number_text(value.bits, 64, format);
    case ValueKind::kI16:
      return number_text(value.bits, 16, format);
    case ValueKind::kI8:
      return number_text(value.bits, 8, format);
    default:
      return number_text(value.bits, 32, format);
  }
}

QString values_text(std::span<const ShownValue> values, Format format) {
  QStringList texts;
  for (const ShownValue& value : values) texts.append(value_text(value, format));
  return texts.join(", ");
}

}  // namespace borescope::gui
