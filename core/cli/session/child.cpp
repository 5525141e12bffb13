#include "core/cli/session/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace borescope::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};
constexpr int kPassedSignals[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH, SIGTSTP};

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Child::Child() {
  sigemptyset(&watched_);
  const auto watch_unless_ignored = [&](int signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&watched_, signal);
  };
  std::ranges::for_each(kStopSignals, watch_unless_ignored);
  std::ranges::for_each(kPassedSignals, watch_unless_ignored);
  std::signal(SIGCHLD, SIG_DFL);
  sigaddset(&watched_, SIGCHLD);
  sigset_t blocked = watched_;
  sigaddset(&blocked, SIGTTOU);  // Or taking the terminal back would stop us.
  sigprocmask(SIG_BLOCK, &blocked, &mask_before_);
}

Child::~Child() {
  give_terminal_to(getpgrp());
  if (terminal_ >= 0) close(terminal_);
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

Result<> Child::start(const std::vector<std::string>& command,
                      const std::map<std::string, std::string>& environment) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string variable = *entry;
    if (!environment.contains(variable.substr(0, variable.find('='))))
      variables.push_back(variable);
  }
  for (const auto& [name, value] : environment) variables.push_back(name + "=" + value);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask_before_);
  errno = posix_spawnp(&pid_, command[0].c_str(), nullptr, &attributes, pointers_to(command).data(),
                       pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  if (errno != 0) return system_failure("cannot run " + command[0]);
  return {};
}

Child::Event Child::wait(std::optional<double> seconds) {
  const Clock::time_point start = Clock::now();
  while (!reap()) {
    const double left =
        seconds ? *seconds - std::chrono::duration<double>(Clock::now() - start).count() : 3600;
    if (left <= 0) return {Event::Kind::kTimedOut};
    const auto nanoseconds = static_cast<long long>(std::min(left, 3600.0) * 1e9);
    const timespec patience = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    const int signal = sigtimedwait(&watched_, nullptr, &patience);
    if (std::ranges::contains(kStopSignals, signal)) return {Event::Kind::kInterrupted, signal};
    if (std::ranges::contains(kPassedSignals, signal)) kill(-pid_, signal);
  }
  return {Event::Kind::kExited};
}

bool Child::reap() {
  for (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG | WUNTRACED) == pid_;) {
    if (WIFSTOPPED(status)) {
      on_stopped(WSTOPSIG(status));
      continue;
    }
    was_killed_ = WIFSIGNALED(status);
    status_ = was_killed_ ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_.has_value();
}

void Child::on_stopped(int signal) {
  if (signal == SIGSTOP) return;
  if (terminal_ < 0 && signal != SIGTSTP) terminal_ = open("/dev/tty", O_RDWR | O_CLOEXEC);
  // After Ctrl-Z, or in the background, the shell must see the whole job stop.
  if (signal == SIGTSTP || tcgetpgrp(terminal_) != getpgrp()) {
    give_terminal_to(getpgrp());
    raise(SIGSTOP);
  }
  if (terminal_ >= 0 && tcgetpgrp(terminal_) == getpgrp()) tcsetpgrp(terminal_, pid_);
  kill(-pid_, SIGCONT);
}

void Child::give_terminal_to(pid_t group) const {
  if (terminal_ >= 0 && tcgetpgrp(terminal_) == pid_) tcsetpgrp(terminal_, group);
}

void Child::stop(int signal, std::optional<double> patience) {
  kill(-pid_, signal);
  kill(-pid_, SIGCONT);
  const bool exited = wait(patience).kind == Event::Kind::kExited;
  if (patience || !exited) kill(-pid_, SIGKILL);
  while (wait({}).kind != Event::Kind::kExited) continue;
}

}  // namespace borescope::cli
