#pragma once

#include <cstdint>

namespace borescope::probe {

// Records the C++ frames of this process's other threads, each as a file and an offset in it.
void record_native_stacks(std::uint32_t serial);

}  // namespace borescope::probe
