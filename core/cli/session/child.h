#pragma once

#include <sys/types.h>

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/cli/session/sentinel.h"

namespace borescope::cli {

// The traced program. It has a process group of its own, so that Ctrl-C reaches Borescope first,
// and gets the terminal only if it asks for it. If Borescope is killed, so is that group.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  ~Child();

  // Signals must be held by now. `mask` is the one that the program starts with.
  Result<> start(const std::vector<std::string>& command,
                 const std::map<std::string, std::string>& environment, const sigset_t& mask);
  pid_t pid() const { return pid_; }
  // Does not wait. If the program has been suspended, so is this process, until it is continued.
  bool has_ended();

  // Sends on a signal that we got: to the program's group if it went to ours, or else to it alone.
  void pass_on(int signal) const;
  void signal_group(int signal) const;

  // 128+N after signal N.
  int status() const { return status_.value_or(0); }
  int killed_by() const { return killed_by_; }
  // Whether it got a Ctrl-C that our own group missed, because it had the terminal.
  bool was_interrupted_at_terminal() const;

 private:
  void on_stopped(int signal);
  void give_terminal_to(pid_t group) const;

  pid_t pid_ = 0;
  std::optional<Sentinel> in_our_group_;
  std::optional<Sentinel> in_its_group_;
  std::optional<int> status_;
  int killed_by_ = 0;
  int terminal_ = -1;  // Open once the program has been given it.
};

}  // namespace borescope::cli
