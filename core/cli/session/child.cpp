#include "core/cli/session/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace borescope::cli {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Child::~Child() {
  give_terminal_to(getpgrp());
  if (terminal_ >= 0) close(terminal_);
}

Result<> Child::start(const std::vector<std::string>& command,
                      const std::map<std::string, std::string>& environment, const sigset_t& mask) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    const std::string variable = *entry;
    if (!environment.contains(variable.substr(0, variable.find('='))))
      variables.push_back(variable);
  }
  for (const auto& [name, value] : environment) variables.push_back(name + "=" + value);

  in_our_group_.emplace(getpgrp(), Sentinel::IfWeDie::kLeave);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  const auto spawn = [&](const std::vector<std::string>& words) {
    return posix_spawnp(&pid_, words[0].c_str(), nullptr, &attributes, pointers_to(words).data(),
                        pointers_to(variables).data());
  };
  errno = spawn(command);
  if (errno == ENOEXEC) {
    // A script with no `#!` line is the shell's to run.
    std::vector<std::string> through_shell = {"/bin/sh", "-c", R"(exec "$@")", "sh"};
    through_shell.append_range(command);
    errno = spawn(through_shell);
  }
  posix_spawnattr_destroy(&attributes);
  if (errno != 0) return system_failure("cannot run " + command[0]);
  in_its_group_.emplace(pid_, Sentinel::IfWeDie::kKillGroup);
  return {};
}

bool Child::has_ended() {
  for (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG | WUNTRACED) == pid_;) {
    if (WIFSTOPPED(status)) {
      on_stopped(WSTOPSIG(status));
      continue;
    }
    killed_by_ = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    status_ = killed_by_ != 0 ? 128 + killed_by_ : WEXITSTATUS(status);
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

void Child::pass_on(int signal) const {
  const bool went_to_group = in_our_group_->sender_of(signal) != Sentinel::Sender::kNobody;
  kill(went_to_group ? -pid_ : pid_, signal);
}

void Child::signal_group(int signal) const {
  kill(-pid_, signal);
}

bool Child::was_interrupted_at_terminal() const {
  return terminal_ >= 0 && in_its_group_->sender_of(SIGINT) == Sentinel::Sender::kTerminal;
}

}  // namespace borescope::cli
