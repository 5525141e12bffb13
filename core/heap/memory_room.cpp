#include "core/heap/memory_room.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace borescope::heap {
namespace {

struct CgroupFiles {
  const char* controller;  // As its line in /proc/self/cgroup has it.
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

constexpr CgroupFiles kCgroupFiles[] = {
    {"\n0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "\ninactive_file"},
    {"\n0::", "/sys/fs/cgroup", "/memory.high", "/memory.current", "\ninactive_file"},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "\ntotal_inactive_file"}};

// With a newline first, so that each line follows one.
std::string lines_of(const std::string& path) {
  std::string text = "\n";
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return text;
  char buffer[1024];
  for (ssize_t size = 0; (size = read(descriptor, buffer, sizeof buffer)) > 0;) {
    text.append(buffer, static_cast<std::size_t>(size));
  }
  close(descriptor);
  return text;
}

std::optional<std::string_view> rest_of_line(std::string_view lines, std::string_view start) {
  const std::size_t found = lines.find(start);
  if (found == std::string_view::npos) return std::nullopt;
  lines.remove_prefix(found + start.size());
  return lines.substr(0, lines.find('\n'));
}

std::optional<std::uint64_t> number_after(std::string_view lines, std::string_view start) {
  std::string_view text = rest_of_line(lines, start).value_or("");
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  std::uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

std::uint64_t room_in_cgroups(const std::string& root, const std::string& groups,
                              const CgroupFiles& files) {
  std::uint64_t room = UINT64_MAX;
  // In a container, only the top of the path may exist.
  for (auto path = rest_of_line(groups, files.controller); path;) {
    const std::string folder = (root + files.mount).append(*path);
    if (const auto limit = number_after(lines_of(folder + files.limit), "\n")) {
      const auto usage = number_after(lines_of(folder + files.usage), "\n");
      const auto cache = number_after(lines_of(folder + "/memory.stat"), files.reclaimable);
      room = std::min(room, left_of(*limit, left_of(usage.value_or(0), cache.value_or(0))));
    }
    const std::size_t slash = path->rfind('/');
    if (slash == std::string_view::npos) break;
    path = path->substr(0, slash);
  }
  return room;
}

}  // namespace

std::uint64_t cost_of_snapshot(const Size& size) {
  constexpr std::uint64_t kFixedCost = 32 << 20;
  constexpr std::uint64_t kCostPerObject = 250;
  constexpr std::uint64_t kCostPerByte = 8;
  // V8 keeps a buffer of 1 KB for the name of each index of the longest array. It reports no
  // progress inside an object, and does not tell which of the large ones are arrays.
  constexpr std::uint64_t kCostPerLargeObjectByte = 140;
  return kFixedCost + size.objects * kCostPerObject + size.bytes * kCostPerByte +
         size.large_object_bytes * kCostPerLargeObjectByte;
}

std::uint64_t memory_room(const std::string& process, const std::string& root) {
  const auto available = number_after(lines_of(root + "/proc/meminfo"), "\nMemAvailable:");
  std::uint64_t room = available ? *available << 10 : UINT64_MAX;
  const std::string folder = root + "/proc/" + process;
  const std::string limits = lines_of(folder + "/limits");
  const std::string status = lines_of(folder + "/status");
  for (const auto& [resource, field] :
       {std::pair("\nMax data size", "\nVmData:"), std::pair("\nMax address space", "\nVmSize:")}) {
    const std::optional<std::uint64_t> limit = number_after(limits, resource);
    const std::optional<std::uint64_t> used = number_after(status, field);
    if (limit) room = std::min(room, used ? left_of(*limit, *used << 10) : 0);
  }
  const std::string groups = lines_of(folder + "/cgroup");
  for (const CgroupFiles& files : kCgroupFiles) {
    room = std::min(room, room_in_cgroups(root, groups, files));
  }
  return room;
}

}  // namespace borescope::heap
