// The trace's folder is emptied, full or closed to us, and the run is not lost.

#include <gmock/gmock.h>
#include <unistd.h>

#include <regex>

#include "tests/run/project.h"

namespace borescope::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

const Json kHolder = {"gate", "resolve"};
// JSON takes six bytes for each character of this output, and a spool one.
const std::string kOverLimit = R"(
  echo 'for (let line = 0; line < 200; line++) console.log("\x01".repeat(3000));
        process.exitCode = 5;' >noise.cjs
  ulimit -f 3072; $RUN node -r ./noise.cjs hung.cjs >/dev/null)";

std::string path_after(const std::string& words, const Outcome& outcome) {
  std::smatch found;
  std::regex_search(outcome.err, found, std::regex(words + " (/[^ ,\n]+)"));
  return found[1];
}

Words files_in(const std::string& folder) {
  Words names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

TEST(LostRun, ACommandMayEmptyTheFolderOrMakeItAnew) {
  for (const std::string clean : {"rm out/*", "rm -r out", "rm -r out; mkdir out", "mv out old"}) {
    const Project project;
    // Enough events for the spool to grow after it was deleted.
    project.scratch.write(
        "noise.cjs", R"(for (let line = 0; line < 999; line++) console.log('.'.repeat(3000));)");
    const Outcome outcome =
        project.run_script("mkdir out; borescope run -o out/trace.json -- sh -c '" + clean +
                           "; node -r ./noise.cjs hung.cjs; exit 5'");
    EXPECT_EQ(outcome.status, 5) << outcome.err;
    EXPECT_THAT(files_in(project.scratch.path("out")), ElementsAre("trace.json")) << clean;
    EXPECT_EQ(why(project.scratch.path("out/trace.json"))["findings"][0]["held_by"], kHolder);
    EXPECT_EQ(project.run_script("find . -name '*.spool'").out, "");
  }
}

TEST(LostRun, DumpFindsASpoolThatWasDeleted) {
  const Project project;
  const Outcome outcome = project.run_script(R"(
    borescope run -- sh -c 'rm *.spool; node waits.cjs' & ready
    borescope dump $! -o now.json)");
  EXPECT_THAT(outcome.err, HasSubstr("wrote now.json"));
}

TEST(LostRun, ATraceOverTheLimitOnFileSizeLeavesTheReportAndTheSpool) {
  const Project project;
  const Outcome outcome = project.run_script(kOverLimit);
  EXPECT_EQ(outcome.status, 5);
  EXPECT_THAT(outcome.err, HasSubstr("stuck here"));
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
  EXPECT_EQ(why(path_after("the recording is in", outcome))["findings"][0]["held_by"], kHolder);
}

TEST(LostRun, NothingIsPrintedIntoASpoolThatIsKept) {
  const Project project;
  project.run_script(kOverLimit + " 2>&-");
  EXPECT_EQ(why(project.outside.path(files_in(project.outside.folder()).at(0)))["verdict"], "hung");
}

TEST(LostRun, AFullDiskSendsTheTraceToTheTemporaryFolder) {
  const Project project;
  const Outcome outcome = project.run_script("borescope run -o /dev/full --fail-on-hang hung.cjs");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("stuck here"));
  EXPECT_THAT(outcome.err, HasSubstr("No space left on device"));
  EXPECT_EQ(why(path_after("wrote", outcome))["findings"][0]["held_by"], kHolder);
}

TEST(LostRun, SoDoesAReadOnlyFolder) {
  const Project project;
  // Root is held to a folder's mode only once it has given up the right to ignore it.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
  const Outcome outcome = project.run_script("mkdir -m 555 out; " + as_user +
                                             "borescope run -o out/trace.json hung.cjs");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("stuck here"));
  EXPECT_THAT(outcome.err, HasSubstr("Permission denied"));
  EXPECT_EQ(why(path_after("wrote", outcome))["findings"][0]["held_by"], kHolder);
}

TEST(LostRun, ARunThatIsKilledLeavesOnlyItsSpool) {
  const Project project;
  project.run_script("$RUN node waits.cjs & ready; kill -KILL $!; wait");
  EXPECT_THAT(project.left_running(), ElementsAre());
  EXPECT_THAT(files_in(project.outside.folder()),
              ElementsAre(MatchesRegex("trace.json.[0-9]+.spool")));
}

TEST(LostRun, SixDumpsAtOnceEachNameTheHolder) {
  for (const std::string& node : newest_and_oldest_node()) {
    const Project project(node);
    project.run_script(R"(
      $RUN node -r ./waits.cjs hung.cjs & ready; run=$!
      (for n in 1 2 3 4 5 6; do borescope dump $run -o $n.json & done; wait)
      kill $run; wait)");
    for (int dump = 1; dump <= 6; ++dump) {
      Json report =
          why(project.scratch.path(std::to_string(dump) + ".json"), {"--older-than", "0"});
      EXPECT_EQ(report["findings"][0]["held_by"], kHolder) << node;
    }
  }
}

}  // namespace
}  // namespace borescope::testing
