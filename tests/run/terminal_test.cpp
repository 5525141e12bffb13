// Ctrl-C, typed at a real terminal.

#include <gmock/gmock.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/run/project.h"

namespace borescope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Terminal {
 public:
  Terminal(const Project& project, const std::string& script) {
    const Launch launch = project.launch();
    shell_ = forkpty(&keyboard_, nullptr, nullptr, nullptr);
    if (shell_ != 0) return;
    std::signal(SIGINT, SIG_DFL);
    for (const std::string& entry : launch.environment) putenv(const_cast<char*>(entry.c_str()));
    if (chdir(launch.folder.c_str()) == 0) execlp("bash", "bash", "-c", script.c_str(), nullptr);
    _exit(127);
  }
  Terminal(const Terminal&) = delete;
  ~Terminal() { close(keyboard_); }

  // Reads until `text` is on the screen, or nothing more can come.
  const std::string& await(const std::string& text) {
    for (char buffer[4096]; !screen_.contains(text);) {
      const ssize_t size = read(keyboard_, buffer, sizeof buffer);
      if (size <= 0) break;
      screen_.append(buffer, size);
    }
    return screen_;
  }

  void type(std::string_view keys) const {
    ASSERT_GT(write(keyboard_, keys.data(), keys.size()), 0);
  }

  int wait_status() const {
    int status = 0;
    waitpid(shell_, &status, 0);
    return status;
  }

 private:
  int keyboard_ = -1;
  pid_t shell_ = 0;
  std::string screen_;
};

TEST(CtrlC, StopsAShellLoopAfterTheStateIsCaptured) {
  const Project project;
  project.scratch.write("main.cjs", "setTimeout(() => {}, 60_000);");
  Terminal terminal(project,
                    "for i in 1 2; do echo round $i; $RUN node -r ./main.cjs hung.cjs; done");
  terminal.await("preloaded");
  terminal.type("\3");
  EXPECT_THAT(terminal.await("round 2"), Not(HasSubstr("round 2")));
  EXPECT_EQ(WTERMSIG(terminal.wait_status()), SIGINT);
  EXPECT_EQ(why(project.trace)["findings"][0]["held_by"], Json({"gate", "resolve"}));
}

TEST(CtrlC, StopsAShellLoopWhenTheProgramHasTheTerminal) {
  const Project project;
  Terminal terminal(project,
                    "for i in 1 2; do echo round $i; $RUN sed 's/typed/read/;/stop/q'; done");
  terminal.type("typed\n");
  terminal.await("read");
  terminal.type("\3");
  terminal.await("wrote");
  terminal.type("stop\n");
  EXPECT_THAT(terminal.await("round 2"), Not(HasSubstr("round 2")));
  EXPECT_EQ(WTERMSIG(terminal.wait_status()), SIGINT);
}

TEST(CtrlC, ASecondOneReachesTheProgramAndThenKillsIt) {
  const Project project;
  project.scratch.write("main.cjs", R"(
    let count = 0;
    process.on('SIGINT', () => setTimeout(() => console.log('interrupt', ++count), 200));
    setTimeout(() => {}, 60_000);
    console.log('ready');)");
  Terminal terminal(project, "$RUN node main.cjs; echo status $?");
  for (const char* cue : {"ready", "interrupt"}) {
    terminal.await(cue);
    terminal.type("\3");
  }
  EXPECT_THAT(terminal.await("status 137"), HasSubstr("status 137"));
  terminal.wait_status();
}

}  // namespace
}  // namespace borescope::testing
