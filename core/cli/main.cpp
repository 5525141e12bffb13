#include <fcntl.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <span>

#include "core/base/text.h"
#include "core/cli/command.h"

namespace borescope::cli {
namespace {

std::span<char*> command_line;

void add_argument(CLI::App& app, const Argument& argument) {
  CLI::Option* option = std::visit(
      [&]<typename T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          return app.add_flag(argument.names, *target, argument.help);
        } else {
          return app.add_option(argument.names, *target, argument.help);
        }
      },
      argument.target);
  option->required(argument.required)->type_name(argument.value_name);
  if (std::holds_alternative<std::optional<std::uint64_t>*>(argument.target) ||
      std::holds_alternative<std::optional<double>*>(argument.target)) {
    option->check(
        [](const std::string& text) { return text.starts_with('-') ? text + " is negative" : ""; });
  }
  if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
  if (argument.one_value_per_use) option->allow_extra_args(false);
  if (argument.takes_the_rest) app.positionals_at_end();
}

CLI::App& add_command(CLI::App& root, CLI::App& wasm, const CommandEntry& entry) {
  const auto space = entry.name.find(' ');
  CLI::App& parent = space == std::string::npos ? root : wasm;
  return *parent.add_subcommand(entry.name.substr(space + 1), entry.summary)
              ->footer("Example: " + entry.example);
}

Result<int> parse_and_run(int argc, char** argv) {
  command_line = {argv, argv + argc};
  CLI::App root("Borescope looks inside a running V8.", "borescope");
  root.set_version_flag("--version", "borescope " BORESCOPE_VERSION);
  root.require_subcommand(0, 1)->footer("Example: borescope run app.js");
  CLI::App& wasm = *root.add_subcommand("wasm", "Validate, list, run or extract Wasm modules");
  wasm.require_subcommand(1)->footer("Example: borescope wasm disasm module.wasm");

  std::ranges::sort(registered_commands(), {}, &CommandEntry::name);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const CommandEntry& entry : registered_commands()) {
    auto& [app, command] = commands.emplace_back(&add_command(root, wasm, entry), entry.create());
    for (const Argument& argument : command->arguments()) add_argument(*app, argument);
  }
  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    return failure(std::string(error.what()) + " (see --help)");
  }
  for (auto& [app, command] : commands) {
    if (app->parsed()) return command->run();
  }
  std::fputs(root.help().c_str(), stderr);
  return kExitFailed;
}

}  // namespace

std::vector<CommandEntry>& registered_commands() {
  static std::vector<CommandEntry> commands;
  return commands;
}

bool after_double_dash(std::size_t count) {
  return count < command_line.size() && std::string_view(command_line.last(count + 1)[0]) == "--";
}

void tell(const std::string& message) {
  std::fprintf(stderr, "borescope: %s\n", printable(message).c_str());
}

}  // namespace borescope::cli

int main(int argc, char** argv) {
  using namespace borescope::cli;
  // Past `ulimit -f` a write then fails, and is reported. A child does not inherit a handler.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  // A file of ours must not take the place of a closed stream, and get what is printed there.
  for (const int stream : {0, 1, 2}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_PATH | O_CLOEXEC);
  }
  try {
    const borescope::Result<int> status = parse_and_run(argc, argv);
    if (status) return *status;
    tell(status.error().message);
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return kExitFailed;
}
