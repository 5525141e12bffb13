#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace borescope::cli {

// The traced program. It has a process group of its own, so that Ctrl-C reaches Borescope first,
// and gets the terminal only if it asks for it.
class Child {
 public:
  struct Event {
    enum class Kind : std::uint8_t { kExited, kTimedOut, kInterrupted };
    Kind kind;
    int signal = 0;  // That Borescope got.
  };

  Child();
  Child(const Child&) = delete;
  ~Child();

  Result<> start(const std::vector<std::string>& command,
                 const std::map<std::string, std::string>& environment);
  Event wait(std::optional<double> seconds);
  // Sends `signal` to the group, and kills what is left once `patience` has passed.
  void stop(int signal, std::optional<double> patience);
  // 128+N after signal N.
  int status() const { return status_.value_or(0); }
  bool was_killed() const { return was_killed_; }

 private:
  bool reap();
  void on_stopped(int signal);
  void give_terminal_to(pid_t group) const;

  pid_t pid_ = 0;
  sigset_t watched_ = {};
  sigset_t mask_before_ = {};
  std::optional<int> status_;
  bool was_killed_ = false;
  int terminal_ = -1;  // Open once the program has been given it.
};

}  // namespace borescope::cli
