#pragma once

// A copy of programs/project, in which shell scripts are run as a user would type them.

#include <csignal>
#include <fstream>

#include "tests/support/traced.h"

namespace borescope::testing {

// Borescope's own Node, and the last of the others: the system's, or else Node 20.
inline Words newest_and_oldest_node() {
  return {std::filesystem::canonical(all_nodes().front()), all_nodes().back()};
}

class Project {
 public:
  explicit Project(const std::string& node = newest_and_oldest_node().front())
      : node_folder_(std::filesystem::path(node).parent_path()) {
    std::filesystem::copy(source_path("tests/run/programs/project"), scratch.folder());
  }
  ~Project() {
    for (const auto& [pid, _] : processes()) kill(pid, SIGKILL);
  }

  // In `script`, $RUN is `borescope run --` or nothing, and `ready` waits for waits.cjs.
  Outcome run_script(const std::string& script, bool traced = true) const {
    // Tests may have been started in the background, with these ignored.
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGQUIT, SIG_DFL);
    return run({"bash", "-c", kReady + script}, launch(traced));
  }

  Launch launch(bool traced = true) const {
    return {.folder = scratch.folder(),
            .environment = {traced ? "RUN=borescope run -o " + trace + " --" : "RUN=",
                            "PATH=" + node_folder_ + ":" + build_path("bin") + ":" +
                                source_path("tests/node_modules/.bin") + ":" + std::getenv("PATH"),
                            "HOME=" + outside.folder(), "TMPDIR=" + outside.folder(),
                            "npm_config_update_notifier=false"}};
  }

  // The commands of what is left running in the folder, once at most `expected` are.
  Words left_running(std::size_t expected = 0) const {
    for (int tries = 0; tries < 1000 && processes().size() > expected; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    Words commands = processes() | std::views::values | std::ranges::to<Words>();
    std::ranges::sort(commands);
    return commands;
  }

  Scratch scratch;
  Scratch outside;
  std::string trace = outside.path("trace.json");

 private:
  static constexpr const char* kReady =
      "ready() { for _ in {1..6000}; do [ -e ready ] && break; sleep 0.01; done; rm ready; }\n";

  std::map<pid_t, std::string> processes() const {
    std::map<pid_t, std::string> found;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      std::error_code gone;
      if (process.is_symlink(gone) ||
          read_symlink(process.path() / "cwd", gone) != scratch.folder()) {
        continue;
      }
      std::getline(std::ifstream(process.path() / "cmdline"),
                   found[std::stoi(process.path().filename())]);
    }
    return found;
  }

  std::string node_folder_;
};

}  // namespace borescope::testing
