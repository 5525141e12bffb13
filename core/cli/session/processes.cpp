#include "core/cli/session/processes.h"

#include <fmt/format.h>

#include "core/inspector/procfs.h"

namespace borescope::cli {

namespace procfs = inspector::procfs;

std::vector<pid_t> family_of(pid_t pid) {
  std::vector<pid_t> family = {pid};
  for (std::size_t next = 0; next < family.size(); ++next) {
    family.append_range(procfs::children(family[next]));
  }
  return family;
}

std::optional<std::string> variable_of(pid_t pid, std::string_view name) {
  const std::string start = fmt::format("{}=", name);
  for (const std::string& entry : procfs::words(pid, "environ")) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

}  // namespace borescope::cli
