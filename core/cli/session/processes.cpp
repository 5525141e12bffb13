#include "core/cli/session/processes.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace borescope::cli {

namespace fs = std::filesystem;

std::vector<pid_t> family_of(pid_t pid) {
  std::vector<pid_t> family = {pid};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::error_code gone;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", family[next]), gone);
         thread != fs::directory_iterator(); thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) family.push_back(child);
    }
  }
  return family;
}

std::optional<std::string> variable_of(pid_t pid, std::string_view name) {
  std::ifstream environment(fmt::format("/proc/{}/environ", pid));
  const std::string start = fmt::format("{}=", name);
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

}  // namespace borescope::cli
