#include "core/cli/session/sentinel.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace borescope::cli {
namespace {

class SentinelOfAGroup : public ::testing::Test {
 protected:
  void SetUp() override {
    sigset_t asked_about;
    sigemptyset(&asked_about);
    sigaddset(&asked_about, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &asked_about, &mask_before_);
    group_ = fork();
    while (group_ == 0) pause();
    ASSERT_GT(group_, 0);
    ASSERT_EQ(setpgid(group_, group_), 0);
  }

  void TearDown() override {
    pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
    if (group_ <= 0) return;
    kill(group_, SIGKILL);
    waitpid(group_, nullptr, 0);
  }

  pid_t group_ = -1;
  sigset_t mask_before_ = {};
};

TEST_F(SentinelOfAGroup, SeesASignalThatComesBeforeItHasRun) {
  for (int round = 0; round < 50; ++round) {
    const Sentinel sentinel(group_, Sentinel::IfWeDie::kLeave);
    kill(-group_, SIGUSR1);
    ASSERT_EQ(sentinel.sender_of(SIGUSR1), Sentinel::Sender::kProcess) << round;
    ASSERT_EQ(sentinel.sender_of(SIGUSR1), Sentinel::Sender::kNobody) << round;
  }
}

TEST_F(SentinelOfAGroup, IsNotWaitedForOnceTheGroupIsStopped) {
  const Sentinel sentinel(group_, Sentinel::IfWeDie::kLeave);
  kill(-group_, SIGSTOP);
  EXPECT_EQ(sentinel.sender_of(SIGUSR1), Sentinel::Sender::kNobody);
}

}  // namespace
}  // namespace borescope::cli
