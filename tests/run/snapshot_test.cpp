// A heap snapshot neither kills a program, nor keeps its memory, nor holds back its signals.

#include <gmock/gmock.h>

#include "core/heap/memory_room.h"
#include "tests/run/project.h"

namespace borescope::testing {
namespace {

using ::testing::HasSubstr;

const std::string kManyObjects = "Array.from({length: 1.2e6}, (_, id) => ({id, tags: [id]}))";

std::string with_heap(const std::string& value) {
  return "echo 'globalThis.kept = " + value + "' >heap.cjs; export NODE_OPTIONS='-r ./heap.cjs'\n";
}

void expect_hang_without_snapshot(const std::string& trace, const std::string& outcome) {
  EXPECT_EQ(why(trace, {"--older-than", "0"})["findings"].size(), 1);
  const Json tables = Json::parse(contents(trace))["metadata"]["borescope"]["tables"];
  EXPECT_THAT(tables["captures"].dump(), HasSubstr(outcome));
}

TEST(Snapshot, IsNotTakenIfItMayNotFit) {
  // The second heap has only 16 MB, and the third no large object.
  for (const std::string& heap :
       {kManyObjects, std::string("new Array(2e6).fill({})"),
        std::string("Array.from({length: 1000}, () => Array.from({length: 2000}, () => ({})))")}) {
    for (const std::string& node : newest_and_oldest_node()) {
      SCOPED_TRACE(node + " " + heap);
      const Project project(node);
      const Outcome outcome =
          project.run_script(with_heap(heap) +
                             "ulimit -d 1000000; borescope run -o now.json --snapshot-limit 999 -- "
                             "node hung.cjs");
      EXPECT_EQ(outcome.status, 0) << outcome.err;
      expect_hang_without_snapshot(project.scratch.path("now.json"), "no-memory");
    }
  }
}

TEST(Snapshot, NorForADump) {
  const Project project;
  const Outcome outcome = project.run_script(with_heap(kManyObjects) + R"(
    ulimit -d 1000000; $RUN node -r ./waits.cjs hung.cjs SIGTERM & ready
    borescope dump $! --snapshot-limit 999 -o now.json; kill $!; wait $!)");
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  expect_hang_without_snapshot(project.scratch.path("now.json"), "no-memory");
}

TEST(Snapshot, NorIfASignalWouldWaitForIt) {
  const Project project;
  const Outcome outcome = project.run_script(with_heap("new Array(1e6).fill({})") + R"(
    $RUN node -r ./waits.cjs hung.cjs SIGTERM & ready; kill $!; wait $!)");
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  expect_hang_without_snapshot(project.trace, "no-time");
}

TEST(Snapshot, GivesItsMemoryBack) {
  for (const std::string& node : newest_and_oldest_node()) {
    const Project project(node);
    const Outcome outcome = project.run_script(with_heap("new Array(2e5).fill({})") + R"sh(
      $RUN sh -c 'echo $$ >pid; exec node -r ./waits.cjs hung.cjs >/dev/null' & ready
      borescope dump $! -o now.json
      awk '/VmHWM/ { peak = $2 } /VmRSS/ { print $2 / peak }' /proc/$(cat pid)/status; kill $!)sh");
    EXPECT_LT(std::stod(outcome.out), 0.5) << node;
    EXPECT_EQ(
        why(project.scratch.path("now.json"), {"--older-than", "0"})["findings"][0]["held_by"],
        Json({"gate", "resolve"}));
  }
}

TEST(MemoryRoom, IsTheLeastThatTheMachineItsLimitsAndEachCgroupLeave) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable:     100 kB\n");
  EXPECT_EQ(heap::memory_room("7", root.folder()), 102'400);

  root.write("proc/7/limits", "Max data size  20480  unlimited\nMax address space  unlimited  9\n");
  root.write("proc/7/status", "VmSize:\t 50 kB\nVmData:\t 8 kB\n");
  EXPECT_EQ(heap::memory_room("7", root.folder()), 12'288);

  root.write("proc/7/cgroup", "4:memory:/docker/absent\n0::/pod/app\n");
  root.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/memory.max", "9000\n");
  root.write("sys/fs/cgroup/pod/memory.current", "5000\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "active_file 7\ninactive_file 1000\n");
  EXPECT_EQ(heap::memory_room("7", root.folder()), 5000);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(heap::memory_room("7", root.folder()), 2000);

  root.write("sys/fs/cgroup/pod/memory.high", "10\n");
  EXPECT_EQ(heap::memory_room("7", root.folder()), 0);
}

}  // namespace
}  // namespace borescope::testing
