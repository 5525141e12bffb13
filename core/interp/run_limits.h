#pragma once

#include <cstdint>

// What a running module may use. docs/stepping.md states these.
namespace borescope::interp {

constexpr std::uint32_t kMaxCallDepth = 200'000;
constexpr std::uint64_t kMaxStackSlots = 4'000'000;
constexpr std::uint64_t kMaxMemory32Pages = 65'536;
constexpr std::uint64_t kMaxMemory64Pages = 262'144;
constexpr std::uint64_t kMaxTableSize = 10'000'000;
constexpr std::uint64_t kMaxHeapBytes = std::uint64_t{4} << 30;

}  // namespace borescope::interp
