// Programs with a bug, recorded under Node: the manual's commands lead to the line that is marked.

#include "tests/debugger/toolchains.h"
#include "tests/debugger/transcript.h"

namespace borescope::replay {
namespace {

struct Bug {
  std::string folder;
  std::string source;
  std::string failure;
  std::string commands;
  std::string answer = "// CULPRIT";
};

void PrintTo(const Bug& bug, std::ostream* stream) {
  *stream << bug.folder;
}

class Recorded : public ::testing::TestWithParam<Bug> {
 protected:
  // Returns the arguments that run it.
  std::vector<std::string> build(const std::string& source) {
    if (source.ends_with(".rs")) {
      testing::build(scratch_, {"rustc", "-g", "--target=wasm32-unknown-unknown",
                                "--crate-type=cdylib", source});
      return {"grid.mjs", "grid.wasm"};
    }
    if (source == "packet.c") {
      testing::build_with_emscripten(
          scratch_, source, {},
          {"-sMODULARIZE", "-sALLOW_MEMORY_GROWTH", "-sEXPORTED_FUNCTIONS=_malloc,_mean",
           "-sEXPORTED_RUNTIME_METHODS=HEAPU8", "-o", "packet-O0.cjs"});
      return {"packet.mjs", "O0"};
    }
    testing::build_with_emscripten(scratch_, source, {}, {"-o", "program.js"});
    return {"program.js"};
  }

  testing::Scratch scratch_;
};

TEST_P(Recorded, OpensAtItsFailureAndLeadsToItsCause) {
  const Bug& bug = GetParam();
  const std::optional<std::string> folder = testing::corpus_path("wasm-bugs/" + bug.folder);
  if (!folder) GTEST_SKIP() << testing::kNoCorpora;
  if (!testing::has_toolchains()) GTEST_SKIP() << testing::kNoToolchains;
  if (!BORESCOPE_HAS_PROBES) GTEST_SKIP() << "the probes are not built";
  std::filesystem::copy(*folder, scratch_.folder());
  std::vector<std::string> arguments = build(bug.source);
  arguments.insert(arguments.begin(), {"run", "--wasm", "-o", "trace.json"});
  testing::run_borescope(arguments, {.folder = scratch_.folder()});

  Transcript say(
      open_program(scratch_.path("trace.json"), {}, {.source_folder = scratch_.folder()}).value());
  say.session.go_to_opening();
  ASSERT_NE(say.session.failure(), nullptr);
  EXPECT_EQ(say.session.failure()->kind + ": " + say.session.failure()->message, bug.failure);
  EXPECT_THAT(say.line(), ::testing::StartsWith(bug.source));
  EXPECT_THAT(say(bug.commands), ::testing::HasSubstr(bug.answer));
}

INSTANTIATE_TEST_SUITE_P(
    Bugs, Recorded,
    ::testing::Values(Bug{"assert-abort", "pool.c",
                          "Assertion failed: buffer->references > 0, at pool.c:11", "origin"},
                      Bug{"heap-overrun", "tags.c", "Trap: out of bounds memory access", "origin"},
                      Bug{"runaway-recursion", "tree.c", "Trap: out of bounds memory access",
                          "up; origin nodes[2].parent"},
                      Bug{"rust-panic", "grid.rs",
                          "Panic: index out of bounds: the len is 380 but the index is 380",
                          "origin self.width"},
                      Bug{"stale-vtable", "scene.cpp", "Trap: uninitialized element",
                          "watch *node; rc; rc; bt", "scene.cpp:27"},
                      // The marked line is JavaScript's, whose write never arrived.
                      Bug{"stale-view", "packet.c", "Trap: integer divide by zero", "origin",
                          "no step has written"}));

}  // namespace
}  // namespace borescope::replay
