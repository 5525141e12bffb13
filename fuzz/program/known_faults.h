#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "fuzz/program/difference.h"

namespace borescope::fuzz {

struct KnownFault {
  std::string_view name;  // As in docs/fuzzing.md, and in fuzz/regressions/verdict.
  std::string_view key;   // The start of a Difference's.
  bool needs_dead_code = false;
};

// Where V8 14.6 departs from the specification. The first that matches applies.
inline constexpr auto kKnownFaults = std::to_array<KnownFault>({
    {"padded-tag-attribute", "accepts-invalid: expected a tag attribute of"},
    {"segment-of-numbers", "accepts-invalid: expected a reference type"},
    {"padded-heap-type", "accepts-invalid: expected a heap type"},
    {"padded-block-type", "accepts-invalid: expected a block type"},
    {"padded-limit", "refuses-valid: length overflow while decoding initial size"},
    {"padded-limit", "refuses-valid: length overflow while decoding maximum size"},
    {"select-with-4097-types", "accepts-invalid: select: expected one type"},
    {"br-on-non-null-to-empty-label",
     "accepts-invalid: br_on_non_null: expected a label that takes a reference"},
    {"br-on-non-null-to-a-number-in-dead-code", "accepts-invalid: br_on_non_null: expected", true},
    {"unknown-type-through-br-if-in-dead-code", "accepts-invalid: the result of br_if:", true},
    {"narrower-result-of-br-on-cast-fail", "accepts-invalid: the result of br_on_cast_fail:"},
    {"narrower-result-of-a-loop", "accepts-invalid: the result of end of loop:"},
    {"ref-eq-on-numbers-in-dead-code", "accepts-invalid: ref.eq: expected", true},
    {"select-on-a-reference-in-dead-code",
     "accepts-invalid: the result of ref.as_non_null or br_on_null: expected numbers or", true},
    {"number-from-br-on-null-in-dead-code",
     "accepts-invalid: the result of ref.as_non_null or br_on_null:", true},
});

// Empty for a fault that is not known.
inline std::string_view known_name(const Difference& difference) {
  const std::string key = difference.key();
  const auto found = std::ranges::find_if(kKnownFaults, [&](const KnownFault& known) {
    return key.starts_with(known.key) && (!known.needs_dead_code || difference.is_in_dead_code);
  });
  return found == kKnownFaults.end() ? "" : found->name;
}

}  // namespace borescope::fuzz
