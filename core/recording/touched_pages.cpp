#include "core/recording/touched_pages.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "core/recording/host_log.h"

namespace borescope::recording {

std::uint64_t hash_touched_pages(std::span<const std::uint8_t> memory) {
  // mincore() would take a page that is swapped out for one that was never touched.
  constexpr std::uint64_t kPresentOrSwapped = std::uint64_t{3} << 62;
  constexpr std::size_t kPagesAtOnce = 4096;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
  if (start % page != 0) return hash_memory(memory);

  const int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  std::vector<std::uint64_t> entries(std::min(kPagesAtOnce, memory.size() / page + 1));
  const std::size_t entry_bytes = entries.size() * sizeof entries[0];
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < memory.size();) {
    const auto position = static_cast<off_t>((start + at) / page * sizeof entries[0]);
    const bool is_known =
        pread(page_map, entries.data(), entry_bytes, position) == static_cast<ssize_t>(entry_bytes);
    for (std::size_t index = 0; index < entries.size() && at < memory.size(); ++index, at += page) {
      if (is_known && (entries[index] & kPresentOrSwapped) == 0) continue;
      hash += hash_memory(memory.subspan(at, std::min(page, memory.size() - at)), at);
    }
  }
  if (page_map >= 0) close(page_map);
  return hash;
}

}  // namespace borescope::recording
