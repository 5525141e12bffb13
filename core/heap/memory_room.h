#pragma once

// Whether a process has the memory for a snapshot of its heap.

#include <cstdint>
#include <string>

namespace borescope::heap {

struct Size {
  std::uint64_t bytes = 0;
  std::uint64_t large_object_bytes = 0;
  std::uint64_t objects = 0;
};

// An upper bound, measured on V8 11.3 and 14, of what a snapshot and a search of it take.
std::uint64_t cost_of_snapshot(const Size& size);

// How many more bytes a process can take before it meets a limit: its own, that of a cgroup above
// it, or the machine's. `process` is its folder's name in /proc, and `root` the folder that holds
// /proc and /sys. It reads a few files.
std::uint64_t memory_room(const std::string& process = "self", const std::string& root = "");

}  // namespace borescope::heap
