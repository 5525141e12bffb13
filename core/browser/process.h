#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace borescope::browser {

// A child in a process group of its own, which ends with this object or with this process.
class Process {
 public:
  // With a `log` file, its standard streams go there. Throws inspector::Failure.
  explicit Process(const std::vector<std::string>& command, const std::string& log = {});
  Process(const Process&) = delete;
  ~Process();

  // 128+N after signal N. Empty if it still runs after `patience`.
  std::optional<int> status(std::chrono::milliseconds patience = {});

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
};

// The path of a program, as a shell would find it.
std::optional<std::string> find_program(const std::string& name);

}  // namespace borescope::browser
