#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace borescope::wasm {

enum class Fault : std::uint8_t {
  kMalformed,  // The bytes do not follow the binary format.
  kInvalid,    // They break a typing rule.
  kOverLimit,  // They pass a limit of module_limits.h.
};

struct ModuleError {
  Fault fault = Fault::kMalformed;
  std::uint32_t offset = 0;
  std::string message;  // What was expected, and what was found.
  std::string place;    // Such as "type section" or "function 3 ($add)".
  std::optional<std::uint32_t> function;

  // "offset 0x2a in function 3 ($add): i32.add expected i32, found f32"
  std::string describe() const;
};

}  // namespace borescope::wasm
