#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/wasm/module.h"

namespace borescope::fuzz {

// A module rewritten so that any engine can run it cheaply and show exactly what happened. Its
// memories, tables and arrays stay small, and its waits do not wait. Indices are unchanged.
struct Harness {
  // Each of these exports runs the start function and then one of the module's, with fixed
  // arguments. It gives the results as i64s, since JavaScript would lose NaNs' bits and vectors.
  std::vector<std::string> calls;
  // This export gives the globals and tables in the same way. Memories are exported in order.
  static constexpr const char* kState = "state";

  std::string bytes;
};

enum class Imports { kKeep, kDefine };

// Empty for a valid module that starts too large, or has an import without a default value.
std::optional<Harness> make_harness(const wasm::Module& module, Imports imports);

}  // namespace borescope::fuzz
