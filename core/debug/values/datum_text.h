#pragma once

// Data as gdb shows them, already printable. Nothing here throws: what cannot be read says so.

#include "core/debug/values/datum_reader.h"

namespace borescope::replay {

struct TextStyle {
  bool is_hex = false;
  bool is_raw = false;             // A library's types show their members, and not their contents.
  std::size_t most_length = 4000;  // What would come after is left out.
};

// "{name = "ada", next = 0x0}"
std::string datum_text(const DatumReader& reader, const Datum& datum, const TextStyle& style = {});
// The same, but a pointer comes with its type, and a Wasm value as "i32 42 (0x2a)".
std::string result_text(const DatumReader& reader, const Datum& datum, const TextStyle& style = {});

struct NamedDatum {
  std::string name;
  Datum datum;
};

// What a datum unfolds into: members, elements, or what it points to.
struct Parts {
  std::uint64_t count = 0;
  std::function<NamedDatum(std::uint64_t index)> at;
};
Parts parts_of(const DatumReader& reader, const Datum& datum);

// A struct's or an enum's definition, over several lines, or else the type's name.
std::string definition_text(const dwarf::DebugInfo& types, const dwarf::Type& type);

}  // namespace borescope::replay
