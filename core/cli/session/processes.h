#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::cli {

// `pid` and its descendants, the nearest first.
std::vector<pid_t> family_of(pid_t pid);

// A variable of the environment that a process was started with.
std::optional<std::string> variable_of(pid_t pid, std::string_view name);

}  // namespace borescope::cli
