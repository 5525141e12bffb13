#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.h"

namespace borescope::fuzz {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point after(Seconds delay) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(delay);
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }
  // It holds no space, as a path in LD_PRELOAD must not.
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

 private:
  int number_;
};

struct Launch {
  std::vector<std::string> words;
  std::vector<std::string> environment;  // NAME=VALUE entries, which win over ours.
  int input = -1;                        // -1 is /dev/null.
  int output = -1;
  int errors = -1;
  std::vector<int> inherited;
};

// A child in a process group of its own, so that Ctrl-C does not look like its crash. It dies with
// this object, and with this process. SIGCHLD must be blocked in every thread.
class Process {
 public:
  static Result<Process> start(const Launch& launch);
  // Takes charge of a child that was forked.
  explicit Process(pid_t pid) : pid_(pid) {}
  Process(Process&& other) noexcept : pid_(std::exchange(other.pid_, 0)) {}
  ~Process();

  pid_t pid() const { return pid_; }
  // The status as from waitpid. Empty if it still runs at the deadline.
  std::optional<int> wait(Clock::time_point deadline);

 private:
  pid_t pid_;
};

// "signal 11 (Segmentation fault)", or "exit status 1".
std::string describe_status(int status);

// The words of a command, in which double quotes keep spaces. The path of a file is one word.
std::vector<std::string> split_command(const std::string& command);
// A line that a POSIX shell splits into these words.
std::string join_command(const std::vector<std::string>& words);

}  // namespace borescope::fuzz
