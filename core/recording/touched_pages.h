#pragma once

#include <cstdint>
#include <span>

namespace borescope::recording {

// The hash_memory() of private anonymous memory, at a cost that follows the pages that were ever
// touched. The others hold zeros, and to read them would make the kernel map each one.
std::uint64_t hash_touched_pages(std::span<const std::uint8_t> memory);

}  // namespace borescope::recording
