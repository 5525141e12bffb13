#pragma once

#include <string>
#include <vector>

#include "core/cli/command.h"
#include "core/replay/program.h"

namespace borescope::cli {

// The arguments that say how to run a module, for `wasm run` and `step`.
class InvocationArguments {
 public:
  void add_to(std::vector<Argument>& arguments) {
    arguments.insert(arguments.end(), {{.names = "ARG",
                                        .target = &command_line_,
                                        .help = "For WASI, after -- if one starts with a dash"},
                                       {.names = "--invoke",
                                        .target = &call_,
                                        .help = "An export, a name or an index, then its arguments",
                                        .value_name = "FUNCTION [ARG]"},
                                       {.names = "--env",
                                        .target = &environment_,
                                        .help = "Add to WASI's environment, which starts empty",
                                        .value_name = "NAME=VALUE",
                                        .one_value_per_use = true},
                                       {.names = "--dir",
                                        .target = &folders_,
                                        .help = "Give WASI a folder, to read and to write",
                                        .value_name = "PATH[::NAME]",
                                        .one_value_per_use = true}});
  }

  Result<replay::Invocation> invocation() const {
    for (const std::string& entry : environment_) {
      if (!entry.contains('=')) return failure("--env takes NAME=VALUE, not " + entry);
    }
    replay::Invocation invocation{
        .command_line = command_line_, .environment = environment_, .folders = folders_};
    if (!call_.empty()) {
      invocation.function = call_.front();
      invocation.arguments.assign(call_.begin() + 1, call_.end());
    }
    return invocation;
  }

 private:
  std::vector<std::string> call_;
  std::vector<std::string> command_line_;
  std::vector<std::string> environment_;
  std::vector<std::string> folders_;
};

}  // namespace borescope::cli
