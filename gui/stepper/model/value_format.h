#pragma once

// Values as one line of plain text.

#include "gui/stepper/model/snapshot.h"

namespace borescope::gui {

// How to read the bits of a number. A float stays a float, except in hex.
enum class Format : std::uint8_t { kSigned, kUnsigned, kHex, kFloat };

struct LaneShape {
  const char* name;
  unsigned bits;
  bool is_float;
};
constexpr std::array<LaneShape, 6> kLaneShapes = {{{"i8x16", 8, false},
                                                   {"i16x8", 16, false},
                                                   {"i32x4", 32, false},
                                                   {"i64x2", 64, false},
                                                   {"f32x4", 32, true},
                                                   {"f64x2", 64, true}}};

// Looks a reference up in the debugger's store as it is now.
ShownValue show_value(const replay::Debugger& debugger, const interp::Value& value);

// `bits` is zero-extended from `width` bits.
QString number_text(std::uint64_t bits, unsigned width, Format format);
// "[1 2 3 4]", from lane 0.
QString lanes_text(const interp::Value& vector, const LaneShape& shape, Format format);
QString value_text(const ShownValue& shown, Format format);
QString values_text(std::span<const ShownValue> values, Format format);

}  // namespace borescope::gui
