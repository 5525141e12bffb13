#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace borescope::cli {

using Clock = std::chrono::steady_clock;

struct Signal {
  int number = 0;
  bool from_terminal = false;
};

// For as long as it lives, no signal that can be caught acts on this process: each waits to be
// taken. Those that were ignored stay so, for the program too.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  ~HeldSignals();

  // The next signal that was sent to us, or SIGCHLD. Nothing if none comes by `deadline`.
  std::optional<Signal> take(Clock::time_point deadline) const;
  // Takes `number`, if it is waiting.
  bool take_waiting(int number) const;
  const sigset_t& mask_before() const { return mask_before_; }

 private:
  sigset_t held_ = {};
  sigset_t mask_before_ = {};
};

}  // namespace borescope::cli
