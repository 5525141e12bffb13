#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "fuzz/support/target.h"

namespace borescope::fuzz {

enum class Difference : std::uint8_t {
  kOnlyV8Refuses,           // By V8's message.
  kOnlyWeRefuse,            // By ours.
  kOnlyWeRefuseDeadCode,    // The same, where the instruction is unreachable.
  kOnlyWeRefuseAfterLoop,   // The same, after a loop that gives a reference.
  kOnlyWeRefuseWideSelect,  // The same, at a `select` whose count of types takes several bytes.
  kRun,                     // By V8's message.
  kRunWithDelegate,         // Any, in a module with a `delegate` inside a `try_table`.
};

struct KnownDifference {
  Difference kind;
  std::string_view message;  // A part of it.
  std::string_view reason;
};

// Every difference from V8 that is not a finding.
inline constexpr auto kKnownDifferences = std::to_array<KnownDifference>({
    {Difference::kOnlyV8Refuses, "larger than implementation limit",
     "V8 limits the sizes that memories and tables declare, and the specification does not"},
    {Difference::kRun, "Maximum call stack size exceeded",
     "each engine has its own limit on the depth of calls"},
    {Difference::kOnlyV8Refuses, "a mix of legacy and new exception handling",
     "V8 takes either kind of exception handling in a module, but not both, unless told to"},
    {Difference::kOnlyWeRefuse, "expected a tag attribute of 0",
     "V8 reads a tag's attribute as any integer and ignores it, where the specification has a zero "
     "byte"},
    {Difference::kOnlyWeRefuse, "expected a heap type, found 0x",
     "V8 takes an abstract heap type padded to several bytes, where the specification has one"},
    {Difference::kOnlyWeRefuseDeadCode, "(ref bot)",
     "in unreachable code V8 lets the result of br_on_null or ref.as_non_null be a number too"},
    {Difference::kOnlyWeRefuseDeadCode, "select without a type expected numbers or vectors",
     "in unreachable code V8 lets select take the result of br_on_null or ref.as_non_null"},
    {Difference::kOnlyWeRefuseDeadCode, "ref.eq expected",
     "V8 does not check the operands of ref.eq in unreachable code"},
    {Difference::kOnlyV8Refuses, "length overflow while decoding initial size",
     "WebAssembly 3.0 lets limits take ten bytes, and V8 takes five unless addresses have 64 bits"},
    {Difference::kOnlyV8Refuses, "length overflow while decoding maximum size",
     "WebAssembly 3.0 lets limits take ten bytes, and V8 takes five unless addresses have 64 bits"},
    {Difference::kOnlyWeRefuse, "expected a block type, found -",
     "V8 takes a block type padded to several bytes, where the specification has one"},
    {Difference::kOnlyWeRefuse, "br_on_non_null expected a label that takes a reference",
     "V8 lets br_on_non_null branch to a label that takes no values"},
    {Difference::kOnlyWeRefuseAfterLoop, "ref",
     "V8 gives a loop's results the types of the values that it found, not the declared ones"},
    {Difference::kRunWithDelegate, "",
     "V8 delegates past a try_table, and as shipped refuses a module that has both"},
    {Difference::kOnlyWeRefuseWideSelect, "expected",
     "V8 reads only the low byte of the count of a select's types"},
});

inline bool is_known(Difference kind, std::string_view message) {
  for (const KnownDifference& known : kKnownDifferences) {
    if (known.kind != kind || !message.contains(known.message)) continue;
    tally("allowed: " + std::string(known.reason));
    return true;
  }
  return false;
}

}  // namespace borescope::fuzz
