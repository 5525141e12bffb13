#include "core/cli/session/supervisor.h"

#include <algorithm>

#include "core/cli/command.h"
#include "core/cli/session/capture_request.h"

namespace borescope::cli {
namespace {

using namespace std::chrono_literals;

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};
// Whoever sends a signal expects it to arrive within a second, and the spool has yet to be read.
constexpr auto kTimeToCapture = 800ms;
constexpr auto kTimeToStop = 2s;
// A program that lives this long after SIGHUP took it as a request to reload.
constexpr auto kTimeToHangUp = 10s;
// `timeout` signals its child and then its group, and the two are one request.
constexpr auto kEcho = 100ms;
constexpr auto kBetweenLooks = 200ms;
constexpr double kLongestTimeoutSeconds = 1e9;

}  // namespace

Ending Supervisor::wait_for_end(std::optional<double> timeout_seconds) {
  const std::chrono::duration<double> allowed(
      std::min(timeout_seconds.value_or(kLongestTimeoutSeconds), kLongestTimeoutSeconds));
  Clock::time_point timeout = Clock::now() + std::chrono::duration_cast<Clock::duration>(allowed);
  for (Clock::time_point look_at; !child_.has_ended();) {
    if (spool_ && Clock::now() >= look_at) {
      ending_.strays.look(child_.pid());
      look_at = Clock::now() + kBetweenLooks;
    }
    if (Clock::now() >= timeout) {
      timeout = Clock::time_point::max();
      on_timeout();
    }
    if (Clock::now() >= kill_at_) child_.signal_group(SIGKILL);
    if (const std::optional<Signal> signal =
            signals_.take(std::min(timeout, Clock::now() + 50ms))) {
      on_signal(*signal);
    }
  }
  if (ending_.cause == Ending::Cause::kTimeout) child_.signal_group(SIGKILL);
  if (Clock::now() > state_expires_) ending_ = {.strays = ending_.strays};
  return std::move(ending_);
}

void Supervisor::on_signal(Signal signal) {
  if (std::ranges::contains(kStopSignals, signal.number)) {
    on_stop_signal(signal);
  } else if (signal.number != SIGCHLD) {
    child_.pass_on(signal.number);
  }
}

void Supervisor::on_stop_signal(Signal signal) {
  const bool is_stopping =
      ending_.cause != Ending::Cause::kItself && state_expires_ == Clock::time_point::max();
  if (!is_stopping) {
    ending_.cause = Ending::Cause::kSignal;
    capture(signal);
    signals_.take_waiting(signal.number);
    state_expires_ =
        signal.number == SIGHUP ? Clock::now() + kTimeToHangUp : Clock::time_point::max();
    // The state is taken, so no snapshot need delay the program's exit.
    if (spool_ && signal.number != SIGHUP) spool_->header().settings.snapshot_limit_bytes = 0;
  }
  if (signal.number == SIGINT) {
    // After Ctrl-C a program may take its time, as it would untraced, but not after a second one.
    if (last_interrupt_ && Clock::now() > *last_interrupt_ + kEcho) {
      kill_at_ = std::min(kill_at_, Clock::now() + kTimeToStop);
    }
    last_interrupt_ = Clock::now();
    ending_.got_sigint = true;
  }
  child_.pass_on(signal.number);
}

void Supervisor::on_timeout() {
  if (ending_.cause == Ending::Cause::kItself || state_expires_ != Clock::time_point::max()) {
    capture(std::nullopt);
  }
  ending_.cause = Ending::Cause::kTimeout;
  state_expires_ = Clock::time_point::max();
  if (spool_) spool_->header().settings.snapshot_limit_bytes = 0;
  child_.signal_group(SIGTERM);
  child_.signal_group(SIGCONT);
  kill_at_ = Clock::now() + kTimeToStop;
}

void Supervisor::capture(std::optional<Signal> cause) {
  if (!spool_) return;
  // Only a person, or --timeout, would rather wait for a whole answer.
  const bool is_ctrl_c = cause && cause->from_terminal && cause->number == SIGINT;
  const bool is_hurried = cause && !is_ctrl_c;
  const Clock::time_point deadline = Clock::now() + kTimeToCapture;
  const Clock::time_point echo_ends = Clock::now() + kEcho;
  bool has_told = false;
  const auto keep_waiting = [&] {
    // npm and our launcher pass on a Ctrl-C that has reached us too, and that is no second one.
    if (is_ctrl_c && Clock::now() < echo_ends) signals_.take_waiting(SIGINT);
    if (Clock::now() < deadline) return true;
    if (is_ctrl_c && !std::exchange(has_told, true)) {
      tell("taking the program's state; press Ctrl-C again to skip that");
    }
    sigset_t waiting;
    sigpending(&waiting);
    return !is_hurried && std::ranges::none_of(kStopSignals, [&](int signal) {
      return sigismember(&waiting, signal) != 0;
    });
  };
  const CaptureTurn turn(*spool_, keep_waiting);
  turn.capture(spool_->header().settings.snapshot_limit_bytes,
               is_hurried ? record::Stopping::kAtOnce : record::Stopping::kAfterwards);
  if (Result<trace::Spool> read = trace::Spool::read(spool_->path())) {
    ending_.state = std::move(*read);
  }
}

}  // namespace borescope::cli
