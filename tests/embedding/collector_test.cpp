#include "tests/embedding/projects.h"

namespace borescope::testing {
namespace {

const std::string kCollectedHost = build_path("tests/bin/collected_host");

std::ptrdiff_t pauses_labelled(const std::vector<Json>& pauses, const char* label) {
  return std::ranges::count(pauses, Json(label),
                            [](const Json& pause) { return pause["args"]["label"]; });
}

TEST(Boehm, CountsWhatIsFreedFromBlocksThatStayInUse) {
  const Traced run({"--", kCollectedHost, "halves"});
  const Json printed = Json::parse(run.outcome.out);
  const std::vector<Json> pauses = run.events("gc.pause");
  ASSERT_EQ(pauses.size(), printed["collections"]);
  EXPECT_EQ(printed["callback_is_ours"], true);
  // 50,000 objects of 64 bytes go, and as many stay, with the array of 100,000 pointers. A stale
  // pointer on the stack may keep a few.
  const Json& last = pauses.back()["args"];
  EXPECT_NEAR(last["freed_bytes"].get<double>(), 3'200'000, 5000);
  EXPECT_NEAR(last["heap_bytes"].get<double>(), 4'000'000, 10'000);
  EXPECT_EQ(run.events("heap size, bytes").back()["args"]["value"], printed["heap"]);
  EXPECT_EQ(run.events("heap in use, bytes").back()["args"]["value"], last["heap_bytes"]);
}

TEST(Boehm, ShowsEachCollectionOfAThreadedProgramAndInfoTotalsThem) {
  const Traced run({"--", kCollectedHost, "threads"});
  const std::vector<Json> pauses = run.events("gc.pause");
  ASSERT_EQ(pauses.size(), Json::parse(run.outcome.out)["collections"]);
  double total = 0;
  double worst = 0;
  double freed = 0;
  for (const Json& pause : pauses) {
    EXPECT_GT(pause["args"]["marking_us"], 0);
    EXPECT_LE(pause["args"]["marking_us"], pause["dur"]);
    total += pause["dur"].get<double>();
    worst = std::max(worst, pause["dur"].get<double>());
    freed += pause["args"]["freed_bytes"].get<double>();
  }
  // Of the 96 MB that it allocates, only the last heapful is never collected.
  EXPECT_LE(freed, 97e6);
  EXPECT_GE(freed, 95e6 - Json::parse(run.outcome.out)["heap"].get<double>());
  const Json summary = info(run.path)["gc"];
  EXPECT_EQ(summary["count"], pauses.size());
  EXPECT_NEAR(summary["total_ms"].get<double>(), total / 1000, 0.001);
  EXPECT_NEAR(summary["worst_ms"].get<double>(), worst / 1000, 0.001);
  EXPECT_GT(summary["share"], 0);
  EXPECT_LT(summary["share"], 1);
}

TEST(Boehm, ShowsIncrementalCollections) {
  const Traced run({"--", kCollectedHost, "incremental"});
  const Json printed = Json::parse(run.outcome.out);
  const std::vector<Json> pauses = run.events("gc.pause");
  EXPECT_GT(pauses_labelled(pauses, "incremental"), 0);
  EXPECT_EQ(pauses_labelled(pauses, "full"), printed["collections"]);
  EXPECT_EQ(pauses_labelled(pauses, "full") + pauses_labelled(pauses, "incremental"),
            printed["markings"]);
}

TEST(Boehm, SaysThatAnOldCollectorRunsUntraced) {
  const Scratch scratch;
  const std::string library = scratch.path("libgc.so");
  must_run(
      {COMPILER, "-shared", "-nostdlib", "-o", library,
       scratch.write("gc.cpp", R"(extern "C" unsigned GC_get_version() { return 0x70400; })")});
  const Traced run({"--", "sh", "-c", "LD_PRELOAD=$LD_PRELOAD:$0 exec echo ran", library});
  EXPECT_EQ(run.outcome.out, "ran\n");
  EXPECT_THAT(run.outcome.err, HasSubstr("collector of echo runs untraced: it is older than 7.6"));
}

TEST(Boehm, AgreesWithGuilesOwnCount) {
  if (!is_installed("guile")) GTEST_SKIP() << "install Debian's guile-3.0";
  const Traced run({"--", "guile", "--no-auto-compile", "-c", R"(
    (do ((i 0 (+ i 1))) ((= i 300)) (iota 10000))
    (gc-disable)
    (display (assq-ref (gc-stats) 'gc-times)) )"});
  ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
  EXPECT_GT(std::stoi(run.outcome.out), 3);
  EXPECT_EQ(run.events("gc.pause").size(), std::stoi(run.outcome.out));
}

}  // namespace
}  // namespace borescope::testing
