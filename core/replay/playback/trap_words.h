#pragma once

#include <string_view>

namespace borescope::replay {

constexpr std::string_view kV8StackOverflow = "Maximum call stack size exceeded";

// Whether V8's message and the interpreter's can be about the same trap. A message that we do not
// know from V8 agrees with any, since each version has words of its own.
bool is_same_trap(std::string_view v8_message, std::string_view our_message);

}  // namespace borescope::replay
