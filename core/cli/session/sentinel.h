#pragma once

#include <sys/types.h>

#include <cstdint>

namespace borescope::cli {

// An idle process in a process group. It can tell whether a signal went to the whole group, which
// the signal does not say, and it can outlive this process.
class Sentinel {
 public:
  enum class IfWeDie : std::uint8_t { kLeave, kKillGroup };
  enum class Sender : std::uint8_t { kNobody, kProcess, kTerminal };

  // The signals that it is to be asked about must be blocked.
  Sentinel(pid_t group, IfWeDie duty);
  Sentinel(const Sentinel&) = delete;
  ~Sentinel();

  // Who has sent `signal` to the group since this was last asked.
  Sender sender_of(int signal) const;

 private:
  pid_t pid_ = -1;
  int socket_ = -1;
};

}  // namespace borescope::cli
