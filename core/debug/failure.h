#pragma once

#include "core/debug/debugger.h"

namespace borescope::replay {

// What went wrong, in the program's own words where it has any: see `printable`.
struct Failure {
  std::string kind;  // "Trap", "Panic", "Trap, caught by the host" and so on.
  std::string message;
};

// For a debugger that is trapped. It may move, and comes back.
Failure describe_failure(Debugger& debugger);

}  // namespace borescope::replay
