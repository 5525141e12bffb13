#pragma once

// What /proc says of a process. Each answer is empty once the process has gone.

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/inspector/socket.h"

namespace borescope::inspector::procfs {

struct Listener {
  Address address;  // At which we can reach it.
  std::uint64_t inode = 0;
  bool is_own = false;  // The process has it open.
  // An event loop that was made after Node's first three watches it.
  bool on_later_loop = false;
};

std::string link(pid_t pid, const std::string& name);
// A line of `status`, such as "State".
std::string status(pid_t pid, const std::string& key);
// The entries of `cmdline` or `environ`.
std::vector<std::string> words(pid_t pid, const std::string& name);
std::vector<pid_t> children(pid_t pid);
// Every listening TCP socket of the process's network.
std::vector<Listener> listeners(pid_t pid);
bool is_node(pid_t pid);
// How often the thread that Node's own handler of SIGUSR1 wakes has gone to sleep.
std::uint64_t signal_thread_sleeps(pid_t pid);

}  // namespace borescope::inspector::procfs
