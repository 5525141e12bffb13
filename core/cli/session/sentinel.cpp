#include "core/cli/session/sentinel.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace borescope::cli {
namespace {

using Sender = Sentinel::Sender;

void answer_until_closed(int socket) {
  for (int signal = 0; read(socket, &signal, sizeof signal) == sizeof signal;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    siginfo_t sent = {};
    const timespec no_time = {};
    Sender sender = Sender::kNobody;
    if (sigtimedwait(&asked, &sent, &no_time) == signal) {
      sender = sent.si_code == SI_KERNEL ? Sender::kTerminal : Sender::kProcess;
    }
    send(socket, &sender, sizeof sender, MSG_NOSIGNAL);
  }
}

bool is_stopped(pid_t child) {
  siginfo_t change = {};
  return waitid(P_PID, child, &change, WSTOPPED | WNOHANG | WNOWAIT) != 0 || change.si_pid != 0;
}

}  // namespace

Sentinel::Sentinel(pid_t group, IfWeDie duty) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
  pid_ = fork();
  if (pid_ == 0) {
    close(ends[0]);
    // Whoever kills every `borescope` by name still needs this one to stop the program.
    prctl(PR_SET_NAME, "run-sentinel");
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    const bool has_joined = setpgid(0, group) == 0;
    answer_until_closed(ends[1]);
    if (has_joined && duty == IfWeDie::kKillGroup) kill(0, SIGKILL);
    _exit(0);
  }
  close(ends[1]);
  socket_ = ends[0];
  // It may not be scheduled for a while, and must miss no signal meanwhile.
  if (pid_ > 0) setpgid(pid_, group);
  const timeval patience = {.tv_usec = 200'000};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

Sentinel::~Sentinel() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  if (socket_ >= 0) close(socket_);
}

Sender Sentinel::sender_of(int signal) const {
  Sender sender = Sender::kNobody;
  for (Sender late = {}; recv(socket_, &late, sizeof late, MSG_DONTWAIT) > 0;) continue;
  if (send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) <= 0) return sender;
  // On a busy machine it is only late. Stopped with its group, it will never answer.
  while (recv(socket_, &sender, sizeof sender, 0) < 0 && errno == EAGAIN && !is_stopped(pid_))
    continue;
  return sender;
}

}  // namespace borescope::cli
