#include "core/browser/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <ranges>
#include <thread>

#include "core/inspector/failure.h"

namespace borescope::browser {

using namespace std::chrono_literals;

std::optional<std::string> find_program(const std::string& name) {
  const auto runs = [](const std::string& path) {
    std::error_code ignored;
    return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path, ignored);
  };
  if (name.contains('/')) return runs(name) ? std::optional(name) : std::nullopt;
  const char* folders = std::getenv("PATH");
  for (const auto folder : std::string_view(folders ? folders : "") | std::views::split(':')) {
    const std::string path = std::filesystem::path(std::string_view(folder)) / name;
    if (runs(path)) return path;
  }
  return std::nullopt;
}

Process::Process(const std::vector<std::string>& command, const std::string& log) {
  const std::optional<std::string> program = find_program(command[0]);
  if (!program) throw inspector::Failure("cannot run " + command[0] + ": there is no such program");
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  pid_ = fork();
  if (pid_ < 0) throw inspector::Failure("cannot run " + command[0] + ": " + std::strerror(errno));
  setpgid(pid_, pid_);
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Outside the terminal's group, a read of it would stop the child.
  if (!log.empty() || isatty(STDIN_FILENO) != 0)
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (!log.empty()) {
    dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  execv(program->c_str(), words.data());
  _exit(126);
}

Process::~Process() {
  if (!status()) kill(-pid_, SIGTERM);
  const bool has_ended = status(2s).has_value();
  kill(-pid_, SIGKILL);
  if (!has_ended) waitpid(pid_, nullptr, 0);
}

std::optional<int> Process::status(std::chrono::milliseconds patience) {
  for (const auto deadline = std::chrono::steady_clock::now() + patience; !status_;) {
    if (int raw = 0; waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(5ms);
    }
  }
  return status_;
}

}  // namespace borescope::browser
