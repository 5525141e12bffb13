// A verdict follows from what a program does, and not from how it is spelled.

#include <gmock/gmock.h>

#include "tests/hangs/programs.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;

fs::path path_of(const Program& program) {
  return source_path("tests/hangs/programs/" + program.name);
}

// One that loads a file beside it, or asks for its own module, cannot be moved.
std::vector<Program> movable_programs() {
  std::vector<Program> programs = listed_programs();
  std::erase_if(programs, [](const Program& program) {
    const std::string text = contents(path_of(program));
    return program.is_stopped() || text.contains("./lib/") || text.contains("Worker(") ||
           text.contains("require.main");
  });
  return programs;
}

class Rewritten : public ::testing::TestWithParam<Program> {
 protected:
  static const Scratch& folder() {
    static const Scratch scratch;
    static const Outcome outcome = [] {
      fs::create_directory_symlink(source_path("tests/node_modules"), scratch.path("node_modules"));
      Words command = {"node", source_path("tests/hangs/rewrite.mjs"), scratch.folder()};
      for (const Program& program : movable_programs()) command.push_back(path_of(program));
      return run(command);
    }();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return scratch;
  }
};

TEST_P(Rewritten, KeepsItsVerdict) {
  const Program& program = GetParam();
  int ways = 0;
  for (const fs::path& file : fs::directory_iterator(folder().path(program.name))) {
    const Traced run({"--timeout", "100", file});
    EXPECT_EQ(run.why()["verdict"], program.is_healthy() ? "ok" : "hung")
        << file.filename() << "\n"
        << contents(file).substr(0, 1500) << run.outcome.err;
    if (program.is_healthy()) EXPECT_EQ(run.outcome.out, "done\n") << file << run.outcome.err;
    ++ways;
  }
  EXPECT_GE(ways, 2);
}

INSTANTIATE_TEST_SUITE_P(, Rewritten, ::testing::ValuesIn(movable_programs()), name_of_program);

}  // namespace
}  // namespace borescope::testing
