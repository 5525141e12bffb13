#pragma once

#include "core/dap/connection.h"

namespace borescope::dap {

// A pipe for one of a program's output streams, which leads to the debug console.
class Relay {
 public:
  Relay(Connection& connection, const char* category);
  Relay(const Relay&) = delete;
  ~Relay();

  int reading_end() const { return ends_[0]; }
  int writing_end() const { return ends_[1]; }
  // Sends on what the pipe holds, without waiting. Any thread may call it.
  void flush();

 private:
  Connection& connection_;
  const char* category_;
  std::array<int, 2> ends_{};
  std::mutex mutex_;
  std::string unsent_;  // The first bytes of a character.
};

}  // namespace borescope::dap
