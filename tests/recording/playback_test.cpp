// Replays of a saved recording, whole, cut short, damaged, and against changed modules.

#include "core/replay/playback/playback.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "core/recording/call_slices.h"
#include "core/recording/host_log.h"
#include "core/recording/rewriter.h"
#include "core/wasm/decoder.h"
#include "core/wasm/instruction.h"
#include "tests/support/support.h"

namespace borescope::replay {
namespace {

using ::testing::HasSubstr;
using wasm::Opcode;

// A recording of programs/saved.mjs, in version 1 of the format.
RecordedTrace saved() {
  return RecordedTrace::load(testing::source_path("tests/recording/version-1.json")).value();
}

Result<ReplayReport> verify_log(RecordedTrace trace, std::string log) {
  return Recording::scan("host-log-1", std::move(log)).and_then([&](Recording recording) {
    trace.recordings = {std::move(recording)};
    return verify(trace, 100'000);
  });
}

std::string used_part(const Recording& recording) {
  return recording.log->substr(0, recording.log->find_last_not_of('\0') + 2);
}

// Replays with the only instruction of one kind turned into another of the same size and type.
Divergence divergence_after(Opcode from, Opcode to) {
  RecordedTrace trace = saved();
  std::string& bytes = trace.modules.begin()->second;
  const auto module = wasm::decode_module(bytes).value();
  for (const wasm::Function& function : module->functions) {
    if (function.is_imported) continue;
    wasm::InstructionReader reader(*module, function);
    while (const wasm::Instruction* next = reader.next()) {
      if (next->opcode == from) bytes[next->offset] = static_cast<char>(info(to).code);
    }
  }
  return verify(trace).value().divergences.at(0);
}

TEST(Playback, ReadsVersion1) {
  const ReplayReport report = verify(saved()).value();
  EXPECT_EQ(report.calls, 5);
  EXPECT_EQ(report.import_calls, 1);
  EXPECT_EQ(report.checked_memories, 1);
  EXPECT_TRUE(report.divergences.empty());
}

RecordedTrace saved_in_version_2() {
  return RecordedTrace::load(testing::source_path("tests/recording/version-2.json")).value();
}

TEST(Playback, ReadsVersion2) {
  const RecordedTrace trace = saved_in_version_2();
  const ReplayReport report = verify(trace).value();
  EXPECT_EQ(report.calls, 15);
  EXPECT_EQ(report.checked_memories, 2);
  EXPECT_TRUE(report.divergences.empty());

  std::set<recording::Tag> added;
  recording::LogReader reader(*trace.recordings[0].log);
  while (const recording::Record* record = reader.next()) {
    if (record->tag > recording::Tag::kExit) added.insert(record->tag);
  }
  EXPECT_EQ(added.size(), 7);
  // Two of the calls are suspended once.
  const auto slices = recording::slice_calls(*trace.recordings[0].log);
  ASSERT_EQ(slices.size(), 17);
  EXPECT_EQ(slices[2].call, 0);
  EXPECT_EQ(slices[2].label, "work");
}

TEST(Playback, SurvivesAnyChangeToTheRecordsOfVersion2) {
  const RecordedTrace trace = saved_in_version_2();
  const std::string log = used_part(trace.recordings[0]);
  int noticed = 0;
  for (std::size_t at = 1; at < log.size(); ++at) {
    if (log[at] == log[at - 1]) continue;  // Most of it is runs of the host's bytes.
    for (const int mask : {1, 2, 4, 16}) {
      std::string changed = log;
      changed[at] = static_cast<char>(changed[at] ^ mask);
      const auto is_backwards = [](const auto& slice) { return slice.end < slice.start; };
      EXPECT_FALSE(std::ranges::any_of(recording::slice_calls(changed), is_backwards));
      const Result<ReplayReport> report = verify_log(trace, changed);
      noticed += !report || !report->divergences.empty();
    }
  }
  EXPECT_GT(noticed, 400);
}

TEST(Playback, RefusesAnAttachmentThatDoesNotUnpack) {
  std::string text = testing::contents(testing::source_path("tests/recording/version-2.json"));
  char& digit = text[text.find("base64", text.find("zstd")) + 60];
  digit = digit == 'A' ? 'B' : 'A';
  const testing::Scratch scratch;
  EXPECT_THAT(RecordedTrace::load(scratch.write("trace.json", text)).error().message,
              HasSubstr("is damaged"));
}

TEST(Playback, NamesTheCallAndStepOfAWrongResult) {
  const Divergence found = divergence_after(Opcode::kI32Add, Opcode::kI32Sub);
  EXPECT_EQ(found.call, 0);
  EXPECT_EQ(found.step, 4);
  EXPECT_EQ(found.message, "result 0 is 297, and the recording has 303");
}

TEST(Playback, ChecksTheArgumentsOfImports) {
  const Divergence found = divergence_after(Opcode::kI32Mul, Opcode::kI32Sub);
  EXPECT_EQ(found.call, 1);
  EXPECT_EQ(found.message, "host.tell's argument 0 is 3, and the recording has 10");
}

TEST(Playback, ChecksThatATrapHappensAndWhichItIs) {
  EXPECT_THAT(divergence_after(Opcode::kI32DivS, Opcode::kI32Sub).message,
              HasSubstr("it returns, and the recording traps (divide by zero)"));
  EXPECT_THAT(divergence_after(Opcode::kNop, Opcode::kUnreachable).message,
              HasSubstr("it traps (unreachable), and the recording traps (divide by zero)"));
}

TEST(Playback, FindsAStoreThatNobodyReadAndSuspectsTheNaN) {
  EXPECT_THAT(
      divergence_after(Opcode::kF32Neg, Opcode::kF32Abs).message,
      ::testing::AllOf(HasSubstr("memory 0 has another hash"), HasSubstr("step 15 made a NaN")));
}

TEST(Playback, ReplaysEveryPrefixOfALog) {
  const RecordedTrace trace = saved();
  const std::string log = used_part(trace.recordings[0]);
  std::uint64_t calls = 0;
  for (std::size_t size = recording::LogReader::kFirstRecord; size <= log.size(); ++size) {
    const Result<ReplayReport> report = verify_log(trace, log.substr(0, size));
    ASSERT_TRUE(report && report->divergences.empty()) << size;
    EXPECT_GE(report->calls, std::exchange(calls, report->calls));
  }
  EXPECT_EQ(calls, 5);
}

TEST(Playback, SurvivesAnyChangedByteAndNoticesMost) {
  const RecordedTrace trace = saved();
  const std::string log = used_part(trace.recordings[0]);
  int tried = 0;
  int noticed = 0;
  for (std::size_t at = 0; at < log.size(); ++at) {
    for (const int mask : {1, 2, 4, 16, 128}) {
      std::string changed = log;
      changed[at] = static_cast<char>(changed[at] ^ mask);
      const Result<ReplayReport> report = verify_log(trace, changed);
      ++tried;
      noticed += !report || !report->divergences.empty() || report->checked_memories == 0;
    }
  }
  EXPECT_GT(noticed, tried * 3 / 4);
}

TEST(Playback, SaysWhatIsMissingOrTooNew) {
  RecordedTrace trace = saved();
  std::string log = *trace.recordings[0].log;
  log[recording::kLogMagic.size()] = 3;
  EXPECT_THAT(verify_log(trace, log).error().message, HasSubstr("format version 3"));
  trace.modules.clear();
  EXPECT_THAT(verify(trace).error().message, HasSubstr("lacks the attachment module-"));
}

TEST(Rewriter, KeepsEverySpecModuleValid) {
  const std::optional<std::string> suite = testing::corpus_path("wasm-spec");
  if (!suite) GTEST_SKIP() << testing::kNoCorpora;
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*suite)) {
    if (entry.path().extension() != ".wasm") continue;
    const auto module = wasm::decode_module(testing::contents(entry.path()));
    if (!module) continue;
    const recording::Layout layout(**module);
    for (const std::string& bytes : {rewrite(**module, layout), make_bridge(**module, layout)}) {
      const auto rewritten = wasm::decode_module(bytes);
      EXPECT_TRUE(rewritten) << entry.path() << rewritten.error().describe();
    }
    ++count;
  }
  EXPECT_GT(count, 2000);
}

}  // namespace
}  // namespace borescope::replay
