#pragma once

#include <cstdlib>

namespace borescope::record {

// At which a thread's Wasm recording ends.
inline double wasm_log_limit_bytes() {
  constexpr double kDefaultMib = 256;
  const char* given = std::getenv("BORESCOPE_WASM_LOG_MIB");
  const double mib = given != nullptr ? std::atof(given) : 0;
  return (mib > 0 ? mib : kDefaultMib) * (1 << 20);
}

}  // namespace borescope::record
