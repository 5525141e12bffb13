#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/error.h"

namespace borescope::cli {

constexpr int kExitClean = 0;
constexpr int kExitFinding = 1;
constexpr int kExitFailed = 2;

// One flag, option or positional argument. A name without dashes is positional. Commands describe
// their arguments as data, so that only main.cpp pays for compiling CLI11.
struct Argument {
  std::string names;  // Such as "-o,--output", "--json" or "TRACE".
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::uint64_t>*,
               std::optional<double>*>
      target;
  std::string help;
  std::string value_name;  // Such as "SECONDS".
  bool required = false;
  std::vector<std::string> choices;
  // For an option with a list: each use takes one value (-e), not all that follow (--invoke).
  bool one_value_per_use = false;
  // For a positional list: options after its first value belong to it, not to the command.
  bool takes_the_rest = false;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Argument> arguments() = 0;
  // Returns the exit status. An error is printed as one line and exits with kExitFailed.
  virtual Result<int> run() = 0;
};

struct CommandEntry {
  std::string name;  // Such as "info" or "wasm validate".
  std::string summary;
  std::string example;
  std::unique_ptr<Command> (*create)();
};

std::vector<CommandEntry>& registered_commands();

// A command's file holds one of these at namespace scope.
template <typename T>
struct Registration {
  Registration(const char* name, const char* summary, const char* example) {
    registered_commands().push_back({name, summary, example, []() -> std::unique_ptr<Command> {
                                       return std::make_unique<T>();
                                     }});
  }
};

// Whether the last `count` words of the command line came after a bare `--`.
bool after_double_dash(std::size_t count);

// Prints "borescope: `message`" on standard error, as one printable line.
void tell(const std::string& message);

}  // namespace borescope::cli
