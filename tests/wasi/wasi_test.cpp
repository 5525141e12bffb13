#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class Wasi : public ::testing::Test {
 protected:
  void SetUp() override {
    const Outcome built =
        run({"clang", "--target=wasm32", "-nostdlib", "-Wl,--no-entry",
             source_path("tests/wasi/programs/calls.c"), "-o", scratch_.path("calls.wasm")});
    ASSERT_EQ(built.status, 0) << built.err;
    scratch_.write("given/from", "text");
    scratch_.write("outside", "private");
  }

  // $WASM runs the module, and descriptor 3 is a pipe that stays open and empty.
  std::string shell(const std::string& script) const {
    const std::string borescope = build_path("bin/borescope");
    const Outcome outcome = run(
        {"sh", "-c", "[ -p idle ] || mkfifo idle; exec 3<>idle; " + script},
        {.folder = scratch_.folder(),
         .environment = {"BORESCOPE=" + borescope, "WASM=" + borescope + " wasm run calls.wasm"}});
    return outcome.out + outcome.err;
  }

  Scratch scratch_;
};

TEST_F(Wasi, AFolderIsGivenUnderItsOwnNameOrAnother) {
  EXPECT_EQ(shell("$WASM --dir given --dir .::/data --invoke name_folder 3"), "given0\n");
  EXPECT_EQ(shell("$WASM --dir given --dir .::/data --invoke name_folder 4"), "/data0\n");
  EXPECT_THAT(shell("$WASM --dir lost --invoke append"), HasSubstr("cannot open the folder lost"));
  EXPECT_EQ(shell("$WASM from to --invoke append"), "-8\n");
}

TEST_F(Wasi, NoPathLeadsOutOfTheFolder) {
  fs::create_symlink("../outside", scratch_.path("given/link"));
  fs::create_directory_symlink(scratch_.folder(), scratch_.path("given/up"));
  for (const std::string path : {"../outside", "link", "up/outside", "$PWD/outside"}) {
    EXPECT_EQ(shell("$WASM --dir given " + path + " to --invoke append"), "-63\n") << path;
    EXPECT_EQ(shell("$WASM --dir given from " + path + " --invoke append"), "-63\n") << path;
    EXPECT_EQ(shell("$WASM --dir given " + path + " --invoke unlink"),
              path == "link" ? "0\n" : "-63\n");
  }
  EXPECT_EQ(contents(scratch_.path("outside")), "private");
}

TEST_F(Wasi, GoingBackOrOpeningATraceTouchesNoFileAgain) {
  shell("$BORESCOPE step calls.wasm --dir given from to --invoke append -e c -e rc -e c");
  EXPECT_EQ(contents(scratch_.path("given/to")), "text");
  EXPECT_EQ(shell("$WASM --dir given from to -o trace.json --invoke append"), "4\n");
  EXPECT_EQ(contents(scratch_.path("given/to")), "texttext");
  EXPECT_THAT(shell("rm -r given; $BORESCOPE step trace.json -e c"), HasSubstr("steps: i32 4"));
}

TEST_F(Wasi, PollGivesEveryEventThatIsDueAndNoOther) {
  EXPECT_EQ(shell("$WASM --invoke poll 1000000 <&3"), "110\n");
  EXPECT_EQ(shell("echo >&3; $WASM --invoke poll 0 <&3"), "111\n");
  EXPECT_EQ(shell("(sleep 0.2; echo) | $WASM --invoke poll 100000000000"), "1\n");
}

TEST_F(Wasi, AClosedStreamIsClosed) {
  EXPECT_EQ(shell("echo a | $WASM --invoke copy_after_closing 0"), "-8\n");
  EXPECT_EQ(shell("echo a | $WASM --invoke copy_after_closing 1"), "-8\n");
  EXPECT_EQ(shell("echo a | $WASM --invoke copy_after_closing 2"), "a\n2\n");
}

TEST_F(Wasi, ANonBlockingReadDoesNotWait) {
  EXPECT_EQ(shell("$WASM --invoke copy_without_waiting <&3"), "-6\n");
  EXPECT_EQ(shell("echo a >&3; $WASM --invoke copy_without_waiting <&3"), "a\n2\n");
}

TEST(WasiLog, OfEachVersionGivesItsAnswersAgain) {
  for (const auto& [file, result] : {std::pair("log-version-1.json", "4636481957778686437"),
                                     std::pair("log-version-2.json", "-6114680209563205356")}) {
    EXPECT_THAT(run_borescope({"step", source_path("tests/wasi/") + file, "-e", "c"}).out,
                HasSubstr(result));
  }
}

void expect_to_pass(const fs::path& module) {
  const fs::path settings = fs::path(module).replace_extension(".json");
  const auto wanted = nlohmann::json::parse(fs::exists(settings) ? contents(settings) : "{}");
  const Scratch root;
  Words arguments = {"wasm", "run", module, "--json"};
  if (wanted.contains("root")) {
    fs::copy(module.parent_path() / wanted["root"], root.folder(), fs::copy_options::recursive);
    arguments.append_range(Words{"--dir", root.folder() + "::/"});
  }
  const auto variables = wanted.value("env", std::map<std::string, std::string>());
  for (const auto& [name, value] : variables)
    arguments.append_range(Words{"--env", name + "=" + value});
  if (wanted.contains("args") && !wanted["args"].empty()) {
    arguments.emplace_back("--");
    arguments.append_range(wanted["args"].get<Words>());
  }
  const Outcome outcome = run_borescope(arguments);
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_TRUE(report["trap"].is_null()) << module << outcome.err;
  EXPECT_EQ(report["exit_code"].is_null() ? 0 : report["exit_code"].get<int>(),
            wanted.value("exit_code", 0))
      << module;
  if (wanted.contains("stdout")) EXPECT_EQ(outcome.err, wanted.value("stdout", "")) << module;
}

TEST(WasiTestsuite, EveryProgramOfPreview1Passes) {
  const std::optional<std::string> suite = corpus_path("wasi-testsuite");
  if (!suite || !fs::exists(*suite)) GTEST_SKIP() << kNoCorpora;
  int count = 0;
  for (const char* language : {"assemblyscript", "c", "rust"}) {
    for (const auto& file :
         fs::directory_iterator(*suite + "/tests/" + language + "/testsuite/wasm32-wasip1")) {
      if (file.path().extension() != ".wasm") continue;
      expect_to_pass(file.path());
      ++count;
    }
  }
  EXPECT_GE(count, 72);
}

}  // namespace
}  // namespace borescope::testing
