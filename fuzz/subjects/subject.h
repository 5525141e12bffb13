#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "fuzz/structure/abilities.h"
#include "fuzz/subjects/decoder_map.h"
#include "fuzz/subjects/process.h"

namespace borescope::fuzz {

// A decoder under test, and what was learnt of it before the search.
struct Subject {
  // `command` is as the user gave it, or "v8" for the one that Borescope has. Files for the subject
  // to read go in `scratch`.
  static Result<Subject> examine(const std::string& command, const std::string& scratch,
                                 Seconds timeout);

  // Such as "V8 14.6.202.34 in Node 26.10.0".
  std::string describe() const;
  // The command that runs a script in a shell, or that validates a module.
  std::vector<std::string> command_for(const std::string& file) const;

  std::string name;
  std::vector<std::string> words;
  bool is_own = false;
  bool is_library = false;
  bool is_shell = false;
  std::string engine;  // These three are empty where the subject does not say.
  std::string version;
  std::string host;
  Abilities abilities;
  bool checks_dead_code = true;
  std::optional<DecoderMap> decoder;
  std::string scratch;
  Seconds timeout{};
};

struct Answer {
  enum class Kind : std::uint8_t { kValid, kInvalid, kCrashed, kHung };

  std::string describe() const;

  Kind kind = Kind::kValid;
  std::string message;  // Why it refused, if it was asked; or how it ended, and what it printed.
};

// Puts modules to a subject. A shell is kept running, and is replaced once it has crashed or hung.
class Connection {
 public:
  explicit Connection(const Subject& subject, const SharedBlockTable* blocks = nullptr);

  // Fails only if the subject cannot be started.
  Result<Answer> ask(std::string_view module, bool wants_reason);

  // Starts a shell, and gives the fields of its greeting. Empty if the program is no shell.
  Result<std::vector<std::string>> greet();
  pid_t pid() const { return shell_->pid(); }

 private:
  Result<Answer> ask_command(std::string_view module, Clock::time_point deadline);
  void send(std::string_view module, bool wants_reason);
  std::optional<std::string> receive(Clock::time_point deadline);
  std::string take_printed();
  Answer ending(std::optional<int> status);

  const Subject& subject_;
  const SharedBlockTable* blocks_;
  Descriptor printed_;
  std::optional<Process> shell_;
  Descriptor requests_;
  Descriptor replies_;
  std::string unread_;
  bool reads_lines_ = false;
  std::size_t bytes_sent_ = 0;
};

// The first argument with which this program runs the Node in a library: then the library's path,
// and Node's own arguments.
constexpr std::string_view kHostLibrary = "--host-library";
Result<int> host_library(int argc, char** argv);

}  // namespace borescope::fuzz
