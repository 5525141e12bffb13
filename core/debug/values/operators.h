#pragma once

// What C's operators do. Their operands are not references.

#include "core/debug/values/datum_reader.h"

namespace borescope::replay {

bool is_true(const DatumReader& reader, const Datum& datum);
Datum make_bool(bool value);
Datum apply_unary(const DatumReader& reader, std::string_view symbol, const Datum& operand);
// But not && and ||, which may leave an operand out.
Datum apply_binary(const DatumReader& reader, std::string_view symbol, const Datum& left,
                   const Datum& right);
Datum convert(const DatumReader& reader, const Datum& datum, const dwarf::Type& type);
// These reach through pointers, and into strings, vectors, smart pointers and GC objects.
Datum select_member(const DatumReader& reader, Datum owner, std::string_view name);
Datum select_element(const DatumReader& reader, const Datum& owner, __int128 index);
std::uint64_t length_of(const DatumReader& reader, const Datum& datum);

}  // namespace borescope::replay
