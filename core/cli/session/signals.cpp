#include "core/cli/session/signals.h"

#include <unistd.h>

#include <algorithm>

namespace borescope::cli {

HeldSignals::HeldSignals() {
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&held_);
  for (int number = 1; number <= SIGRTMAX; ++number) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      sigaddset(&held_, number);
    }
  }
  sigprocmask(SIG_BLOCK, &held_, &mask_before_);
}

HeldSignals::~HeldSignals() {
  // What came once the program was gone has nobody to go to. But Ctrl-C must still stop a script.
  for (int number = 1; number <= SIGRTMAX; ++number) {
    if (number != SIGINT) take_waiting(number);
  }
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

std::optional<Signal> HeldSignals::take(Clock::time_point deadline) const {
  for (;;) {
    const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration());
    const timespec patience = {left.count() / 1'000'000'000, left.count() % 1'000'000'000};
    siginfo_t sent = {};
    if (sigtimedwait(&held_, &sent, &patience) < 0) return std::nullopt;
    // A write of ours to a closed pipe, or past the limit on file size, is not the program's
    // affair.
    if (sent.si_pid != getpid()) return Signal{sent.si_signo, sent.si_code == SI_KERNEL};
  }
}

bool HeldSignals::take_waiting(int number) const {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  const timespec no_time = {};
  return sigtimedwait(&one, nullptr, &no_time) == number;
}

}  // namespace borescope::cli
