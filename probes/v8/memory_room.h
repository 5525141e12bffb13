#pragma once

#include <cstdint>
#include <string>

namespace borescope::probe {

// How many more bytes this process can take before it meets a limit: its own, that of a cgroup
// above it, or the machine's. `root` is the folder that holds /proc and /sys. It reads a few files.
std::uint64_t memory_room(const std::string& root = "");

}  // namespace borescope::probe
