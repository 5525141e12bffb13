#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/record/recorder.h"
#include "core/trace/export/spool.h"
#include "tests/support/support.h"

namespace borescope::record {
namespace {

using trace::Spool;

constexpr std::size_t kRacingEventsPerRound = 3 * 4 * 2;

class Recorder : public ::testing::Test {
 protected:
  // A process records only once, so each test does it in a child.
  int record_in_a_child(const std::function<void()>& write, const SpoolSettings& settings = {}) {
    const pid_t child = fork();
    if (child == 0) {
      if (!start({.own_spool = path_.c_str(), .settings = settings})) _exit(100);
      write();
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

  Spool race(const char* megabytes, int rounds) {
    const testing::Outcome outcome = testing::run({testing::build_path("tests/bin/racing_writers"),
                                                   path_, megabytes, std::to_string(rounds)});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    return Spool::read(path_).value();
  }

  static std::size_t events_in(const Spool& spool) {
    return spool.set("heap").records.size() + spool.set("host.span").records.size();
  }

  testing::Scratch scratch_;
  std::string path_ = scratch_.path("spool");
};

TEST_F(Recorder, KeepsEveryEventAndWhatWasOpenThroughSigkill) {
  const int status = record_in_a_child([] {
    const Span span(Event::kHostSpan, {intern(std::string(10'000, 'n'))});
    for (std::uint64_t count = 0; count < 50'000; ++count) emit_now(Event::kHeap, {count});
    raise(SIGKILL);
  });
  ASSERT_EQ(status, 128 + SIGKILL);
  const Spool spool = Spool::read(path_).value();
  ASSERT_EQ(spool.set("heap").records.size(), 50'000);
  EXPECT_EQ(spool.set("heap").records.back()[0], 49'999);
  const trace::SpoolRecord& span = spool.set("host.span").records.at(0);
  EXPECT_TRUE(span.open);
  EXPECT_EQ(spool.string(span[0]), std::string(10'000, 'n'));
  EXPECT_EQ(std::filesystem::status(path_).permissions(), std::filesystem::perms{0600});
}

TEST_F(Recorder, TheCapDropsOnlyTheOldestTimelineEventsAndCountsThem) {
  constexpr std::uint64_t kEvents = 500'000;
  record_in_a_child(
      [] {
        open(Event::kHostSpan, now(), {intern("early")});
        for (std::uint64_t count = 0; count < kEvents; ++count) emit_now(Event::kHeap, {count});
      },
      {.cap_bytes = 2 << 20});
  const Spool spool = Spool::read(path_).value();
  EXPECT_LE(std::filesystem::file_size(path_), 2 << 20);
  const auto& kept = spool.set("heap").records;
  EXPECT_EQ(kept.size() + spool.dropped_events, kEvents);
  EXPECT_EQ(std::ranges::min(kept, {}, [](const auto& record) { return record[0]; })[0],
            spool.dropped_events);
  EXPECT_EQ(spool.string(spool.set("host.span").records.at(0)[0]), "early");
}

TEST_F(Recorder, StopsWhenTheFileCannotGrowAndLeavesErrnoAlone) {
  const int status = record_in_a_child([] {
    const rlimit limit = {2 << 20, 2 << 20};
    setrlimit(RLIMIT_FSIZE, &limit);
    errno = EDOM;
    for (int count = 0; count < 500'000; ++count) Span(Event::kHostSpan, {intern("x")})[0] = 0;
    _exit(!active() && errno == EDOM ? 7 : 8);
  });
  EXPECT_EQ(status, 7);
  EXPECT_EQ(Spool::read(path_).value().stop_errno, EFBIG);
}

TEST_F(Recorder, AForkedChildLeavesItsParentsRecordsAlone) {
  record_in_a_child([] {
    Slot* slot = open(Event::kHostSpan, now(), {1});
    if (fork() == 0) {
      (*slot)[0] = 2;
      emit_now(Event::kHeap, {2});
      _exit(0);
    }
    wait(nullptr);
  });
  const Spool spool = Spool::read(path_).value();
  EXPECT_EQ(spool.set("host.span").records.at(0)[0], 1);
  EXPECT_THAT(spool.set("heap").records, ::testing::IsEmpty());
}

TEST_F(Recorder, ThreadsLoseNothingAndDoNotRace) {
  EXPECT_EQ(events_in(race("64", 5000)), 5000 * kRacingEventsPerRound);
}

TEST_F(Recorder, ThreadsEvictOneAnothersBlocksWithoutARace) {
  const Spool spool = race("1", 20'000);
  EXPECT_GT(spool.dropped_events, 0);
  EXPECT_EQ(events_in(spool) + spool.dropped_events, 20'000 * kRacingEventsPerRound);
}

}  // namespace
}  // namespace borescope::record
