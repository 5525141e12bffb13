#include "core/cli/session/strays.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/cli/session/processes.h"
#include "core/record/command_line.h"
#include "core/record/variables.h"

namespace borescope::cli {

void Strays::look(pid_t pid) {
  std::set<pid_t> suspects;
  for (const pid_t member : family_of(pid)) {
    const std::string folder = fmt::format("/proc/{}", member);
    std::error_code gone;
    const std::string program = std::filesystem::read_symlink(folder + "/exe", gone).filename();
    if (program != "node" && program != "nodejs") continue;
    const std::string command = record::short_command_line(folder + "/cmdline");
    // One that ends meanwhile has neither an environment nor a command.
    if (variable_of(member, record::kSpoolVariable) || command.empty()) continue;
    if (suspects_.contains(member) && std::filesystem::exists(folder + "/exe", gone)) {
      commands_.insert(command);
    }
    suspects.insert(member);
  }
  suspects_ = std::move(suspects);
}

std::vector<std::string> Strays::limits() const {
  std::vector<std::string> limits;
  for (const std::string& command : commands_) {
    limits.push_back(
        fmt::format("`{}` ran untraced: what started it took {} out of its environment.", command,
                    record::kSpoolVariable));
  }
  return limits;
}

}  // namespace borescope::cli
