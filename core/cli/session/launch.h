#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace borescope::cli {

// The command that runs a script: Borescope's own Node if it has one and else the user's, or with a
// `loop` policy its bare V8 host.
Result<std::vector<std::string>> script_command(std::vector<std::string> script_and_arguments,
                                                const std::string& loop);

// The variables that bring the probes into a program and all of its children.
Result<std::map<std::string, std::string>> probe_environment(const std::string& spool_path,
                                                             const std::string& spool_link);

}  // namespace borescope::cli
