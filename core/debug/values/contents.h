#pragma once

#include "core/debug/values/datum_reader.h"

namespace borescope::replay {

// What a type of libc++ or of Rust's standard library holds, without its machinery.
struct Contents {
  enum class Kind : std::uint8_t {
    kText,      // `held` is an array of characters,
    kSequence,  // or of anything,
    kPointer,   // or a plain pointer,
    kValue,     // or the one value.
    kNothing,
  };

  Kind kind = Kind::kNothing;
  std::string label;  // "std::vector of length 3, capacity 4"
  Datum held;
};

// Empty for any other type, and for one whose members are not as expected. Throws for members that
// contradict each other, as they do before a constructor has run.
std::optional<Contents> contents_of(const DatumReader& reader, const Datum& datum);

}  // namespace borescope::replay
