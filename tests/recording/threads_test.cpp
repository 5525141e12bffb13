// Programs built with pthreads, and the way from one thread to another in the debugger.

#include <filesystem>

#include "tests/debugger/toolchains.h"
#include "tests/recording/recorded_run.h"

namespace borescope::testing {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Without the C++ libraries, which Emscripten would first have to build for threads.
void build_threaded(const Scratch& scratch, const std::string& source,
                    std::vector<std::string> linking) {
  linking.insert(linking.end(),
                 {"-pthread", "-sEXIT_RUNTIME", "-sDEFAULT_TO_CXX=0", "-sAUTO_NATIVE_LIBRARIES=0",
                  "-sENVIRONMENT=node,worker", "-o", "program.js"});
  build_with_emscripten(scratch, source, {"-pthread"}, linking);
}

TEST(Pthreads, ADataRaceReplaysOnEveryThread) {
  if (!has_toolchains()) GTEST_SKIP() << kNoToolchains;
  const Scratch scratch;
  build_threaded(scratch, program_path("race.c"),
                 {"-sPTHREAD_POOL_SIZE=4", "-sALLOW_MEMORY_GROWTH", "-sINITIAL_MEMORY=2MB"});
  for (int round = 0; round < 3; ++round) {
    const RecordedRun run({node_path(), scratch.path("program.js")});
    EXPECT_EQ(run.outcome.out, "8000 under the lock\n") << run.outcome.err;
    const json report = run.replay();
    EXPECT_EQ(report["instances"], 5);
    EXPECT_THAT(report["skipped"], IsEmpty());
    EXPECT_GT(report["steps"], 4 * 20'000 * 20);
  }
}

TEST(Pthreads, OriginAndLastWriteCrossToTheThreadThatWrote) {
  const std::optional<std::string> folder = corpus_path("wasm-bugs/pthread-free");
  if (!folder) GTEST_SKIP() << kNoCorpora;
  if (!has_toolchains()) GTEST_SKIP() << kNoToolchains;
  const Scratch scratch;
  std::filesystem::copy(*folder, scratch.folder());
  build_threaded(scratch, "jobs.c", {"-sPTHREAD_POOL_SIZE=1"});
  const RecordedRun run({node_path(), scratch.path("program.js")});
  EXPECT_EQ(run.replay()["divergences"], 0);
  for (const char* command : {"origin", "last-write job->input"}) {
    const std::string said = run.step({"--sources", scratch.folder(), "-e", command}).out;
    EXPECT_THAT(said, ContainsRegex("Trap: out of bounds.*work.*in thread [0-9]+.*// CULPRIT"))
        << command;
  }
}

// The worker follows a pointer that the main thread has set three times, twice to the same value.
constexpr std::string_view kHandOver = R"js(
import { Worker, workerData } from 'node:worker_threads';
import { once } from 'node:events';
import { exportsOf, wat } from 'SUPPORT';
const { bytes, memory } = workerData ?? { memory: new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }),
  bytes: wat`(import "" "memory" (memory 1 1 shared))
    (func $early (export "early") (i32.store (i32.const 16) (i32.const 7)))
    (func $spoil (export "spoil") (i32.store (i32.const 16) (i32.const 70000))
      (i32.atomic.store (i32.const 0) (i32.const 1)))
    (func $late (export "late") (i32.store (i32.const 16) (i32.const 70000)))
    (func $follow (export "follow") (param i32) (result i32)
      (drop (i32.atomic.load (i32.const 0))) (i32.load (i32.load (local.get 0))))` };
const wasm = exportsOf(bytes, { '': { memory } });
if (workerData) {
  wasm.follow(Number(process.argv[2]));
} else {
  wasm.early();
  wasm.spoil();
  new Int32Array(memory.buffer)[8] = 80000;
  const argv = process.argv.slice(2);
  await once(new Worker(new URL(import.meta.url), { workerData: { bytes, memory }, argv }), 'error');
  await new Promise((resolve) => setTimeout(resolve, 5));
  wasm.late();
})js";

RecordedRun hand_over(const Scratch& scratch, const char* address) {
  const std::string script = std::regex_replace(std::string(kHandOver), std::regex("SUPPORT"),
                                                program_path("support.mjs"));
  return RecordedRun({node_path(), scratch.write("hand-over.mjs", script), address});
}

TEST(OtherWriter, IsTheLastBeforeTheReadAndNotALaterOneOfTheSameValue) {
  const Scratch scratch;
  const RecordedRun run = hand_over(scratch, "16");
  EXPECT_THAT(
      run.step({"-e", "origin", "-e", "thread"}).out,
      ContainsRegex(
          "follow.*has written to 0x10.*spoil in thread.*the constant 0x11170.*Now in thread"));
  EXPECT_EQ(run.state({"-e", "last-write 16"})["name"], "spoil");
}

TEST(OtherWriter, IsNotMadeUpWhenJavaScriptWrote) {
  const Scratch scratch;
  const RecordedRun run = hand_over(scratch, "32");
  EXPECT_THAT(run.step({"-e", "origin"}).out, HasSubstr("no recorded step wrote that"));
  EXPECT_THAT(run.step({"-e", "last-write 32"}).out,
              HasSubstr("No recorded step made the last write"));
}

TEST(Jspi, StepsOverASuspensionThatOthersOvertake) {
  const RecordedRun run({node_path(), program_path("jspi.mjs"), "overtaken"});
  // Call 1 is work(20), which is suspended twice, and each time resumed from beneath work(25).
  std::vector<std::string> commands = {"--call", "1"};
  for (int count = 0; count < 13; ++count) commands.insert(commands.end(), {"-e", "ni"});
  EXPECT_EQ(run.state(commands)["locals"][0]["value"], "22");
  commands.insert(commands.end(), {"-e", "origin $n"});
  EXPECT_THAT(run.step(commands).out, HasSubstr("the host's host.wait gives 22"));
}

}  // namespace
}  // namespace borescope::testing
