#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/recording/layout.h"

namespace borescope::recording {

struct InstrumentedBody {
  std::string bytes;
  std::vector<std::uint32_t> unlikely_branches;  // Offsets in `bytes`, of the ifs that were added.
};

// A function's body, changed so that it
// - hands a call from the host to its guard, by a tail call, which leaves no frame behind;
// - repeats each store in the memory's shadow;
// - compares each load with the shadow, and reports a difference, which only the host
//   or another thread can have made;
// - counts its accesses to shared memories, and reports their atomics.
// Each instruction that can trap stays in this function, and traps before the shadow is touched.
InstrumentedBody instrument(const wasm::Module& module, const Layout& layout,
                            std::uint32_t function);

}  // namespace borescope::recording
