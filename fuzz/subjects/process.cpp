#include "fuzz/subjects/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <iomanip>
#include <sstream>

namespace borescope::fuzz {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

}  // namespace

Result<Process> Process::start(const Launch& launch) {
  static const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  std::vector<char*> words = pointers_to(launch.words);
  words.push_back(nullptr);
  std::vector<char*> environment = pointers_to(launch.environment);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& own) { return own.starts_with(name); };
    if (std::ranges::none_of(launch.environment, replaces)) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  sigset_t no_signals;
  sigemptyset(&no_signals);

  // As fast as posix_spawn, which cannot tie a child's life to ours.
  volatile int error = 0;
  const pid_t pid = vfork();
  if (pid == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int stream = 0;
    for (const int source : {launch.input, launch.output, launch.errors}) {
      dup2(source < 0 ? nothing.number() : source, stream++);
    }
    for (const int descriptor : launch.inherited) fcntl(descriptor, F_SETFD, 0);
    sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    execvpe(words[0], words.data(), environment.data());
    error = errno;
    _exit(127);
  }
  if (pid < 0) return system_failure("cannot start " + launch.words[0]);
  Process process(pid);
  if (error == 0) return process;
  errno = error;
  return system_failure("cannot start " + launch.words[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<int> Process::wait(Clock::time_point deadline) {
  sigset_t children;
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    const std::int64_t left = std::chrono::nanoseconds(deadline - Clock::now()).count();
    if (left <= 0) return std::nullopt;
    const timespec pause{left / std::nano::den, left % std::nano::den};
    sigtimedwait(&children, nullptr, &pause);
  }
  pid_ = 0;
  return status;
}

std::string describe_status(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

std::vector<std::string> split_command(const std::string& command) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(command, ignored)) return {command};
  std::istringstream stream(command);
  std::vector<std::string> words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

std::string join_command(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || std::string_view("+,-./:=@_").contains(letter);
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += '\'';
  }
  return line;
}

}  // namespace borescope::fuzz
