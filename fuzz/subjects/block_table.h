#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

namespace borescope::fuzz {

// Names the file that holds a BlockTable, for the library that plants the breakpoints.
constexpr const char* kBlockTableVariable = "BORESCOPE_FUZZ_BLOCKS";

// The basic blocks of V8's decoder, in memory that the fuzzer shares with one subject at a time.
// Each has a breakpoint until it is first reached, and from then on costs nothing.
struct BlockTable {
  static constexpr std::uint32_t kCapacity = 1 << 15;

  char file[PATH_MAX];  // The program or library that holds them.
  std::uint32_t count;
  std::atomic<std::uint32_t> reached_count;
  std::atomic<bool> is_planted;
  std::uint64_t addresses[kCapacity];  // As in the file's symbols, and ascending.
  std::atomic<bool> is_reached[kCapacity];
};

}  // namespace borescope::fuzz
