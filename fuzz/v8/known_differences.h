#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "fuzz/support/target.h"

namespace borescope::fuzz {

enum class Difference : std::uint8_t {
  kOnlyV8Refuses,    // By V8's message.
  kRun,              // The same.
  kRunWithDelegate,  // Any, in a module with a `delegate` inside a `try_table`.
};

struct KnownDifference {
  Difference kind;
  std::string_view message;  // A part of it.
  std::string_view reason;
};

// Every difference from V8 in running a module that is not a finding.
inline constexpr auto kKnownDifferences = std::to_array<KnownDifference>({
    {Difference::kOnlyV8Refuses, "larger than implementation limit",
     "V8 limits the sizes that memories and tables declare, and the specification does not"},
    {Difference::kRun, "Maximum call stack size exceeded",
     "each engine has its own limit on the depth of calls"},
    {Difference::kOnlyV8Refuses, "a mix of legacy and new exception handling",
     "V8 takes either kind of exception handling in a module, but not both, unless told to"},
    {Difference::kOnlyV8Refuses, "length overflow while decoding initial size",
     "WebAssembly 3.0 lets limits take ten bytes, and V8 takes five unless addresses have 64 bits"},
    {Difference::kOnlyV8Refuses, "length overflow while decoding maximum size",
     "WebAssembly 3.0 lets limits take ten bytes, and V8 takes five unless addresses have 64 bits"},
    {Difference::kRunWithDelegate, "",
     "V8 delegates past a try_table, and as shipped refuses a module that has both"},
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
