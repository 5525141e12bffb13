// The forms in which a trace arrives, and what is refused.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/record/recorder.h"
#include "core/trace/json_cursor.h"
#include "core/trace/metadata.h"
#include "tests/trace/loading.h"

namespace borescope::trace {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kEvents = R"({"name":"outer","ph":"X","ts":1,"dur":9,"pid":1,"tid":1},
{"name":"inner","ph":"X","ts":2,"dur":1.5,"pid":1,"tid":1,"args":{"note":"a \"b\" ]}"}})";
const std::string kObject = R"({"other":[{"traceEvents":1}],"traceEvents":[)" + kEvents + "]}";

std::string with_crlf(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '\n' ? "\r\n" : std::string(1, c);
  return result;
}

std::string gzipped(const std::string& text) {
  return testing::run({"gzip"}, {.input = text}).out;
}

std::string refusal_of(std::string_view text) {
  const Result<Trace> trace = try_load(text);
  return trace ? "accepted" : trace.error().message;
}

TEST(FileForms, AllGiveTheSameEvents) {
  const std::string pretty = nlohmann::json::parse(kObject).dump(2);
  for (const std::string& text :
       {kObject, "[" + kEvents + "]", "[" + kEvents, "[" + kEvents + ",\n", "[" + kEvents + ",]",
        "\xef\xbb\xbf" + kObject, pretty, with_crlf(pretty), "\n \t" + kObject + "\n\n",
        gzipped(kObject), gzipped("[" + kEvents)}) {
    SCOPED_TRACE(text);
    const Trace trace = load_text(text);
    EXPECT_THAT(listing(trace), ElementsAre("outer 1000+9000 @0", "inner 2000+1500 @1"));
    EXPECT_EQ(trace.argument(1, "note"), "a \"b\" ]}");
    EXPECT_THAT(problems_of(trace), IsEmpty());
  }
}

TEST(FileForms, ATruncatedFileOpensAsFarAsItGoes) {
  const std::size_t first_end = kObject.find("},\n") + 1;
  const std::size_t second_end = kObject.size() - 2;
  for (std::size_t size = first_end; size < kObject.size(); ++size) {
    const Trace trace = load_text(kObject.substr(0, size));
    EXPECT_EQ(trace.entry_count, size < second_end ? 1U : 2U) << size;
    EXPECT_EQ(problems_of(trace), (ProblemCounts{{"truncated", 1}})) << size;
    EXPECT_THAT(trace.damage, HasSubstr("truncated"));
  }
}

TEST(FileForms, AGzipStreamWithoutItsEndIsTruncated) {
  const std::string whole = gzipped(kObject);
  const Trace trace = load_text(whole.substr(0, whole.size() - 6));
  EXPECT_EQ(trace.entry_count, 2U);
  EXPECT_EQ(problems_of(trace), (ProblemCounts{{"truncated", 1}}));
}

TEST(FileForms, InvalidJsonKeepsWhatCameBefore) {
  const Trace trace = load_text("[" + kEvents + ", <html>]");
  EXPECT_EQ(trace.size(), 2U);
  EXPECT_EQ(problems_of(trace), (ProblemCounts{{"invalid_json", 1}}));
}

TEST(FileForms, EventsMayStraddleTheReadersWindow) {
  const std::string long_text(700'000, 'x');
  std::string text = "[";
  for (int event = 0; event < 20'000; ++event) {
    text += fmt::format(R"({{"name":"e","ph":"i","ts":{0},"args":{{"n":{0},"t":"{1}"}}}},)", event,
                        event == 9000 ? long_text : "");
  }
  const Trace trace = load_text(text);
  ASSERT_EQ(trace.size(), 20'000U);
  EXPECT_TRUE(trace.argument(9000, "t") == long_text);
  EXPECT_EQ(trace.argument(19'999, "n"), "19999");
}

TEST(FileForms, WhatIsNoTraceIsRefusedWithItsReason) {
  EXPECT_THAT(refusal_of(""), HasSubstr("it is empty"));
  EXPECT_THAT(refusal_of("name,ts\n"), HasSubstr("does not start as Trace Event JSON"));
  EXPECT_THAT(refusal_of(R"({"name":"package"})"), HasSubstr("no \"traceEvents\""));
  EXPECT_THAT(refusal_of("[1, 2]"), HasSubstr("holds no events"));
  EXPECT_THAT(refusal_of(std::string("\xff\xfe[\0]\0", 6)), HasSubstr("UTF-16"));
  EXPECT_EQ(refusal_of("[]"), "accepted");
}

TEST(FileForms, InputPastALimitIsRefused) {
  const auto nested = [](int depth) {
    return R"([{"ph":"i","ts":1,"args":{"a":)" + std::string(depth, '[') + std::string(depth, ']') +
           "}}]";
  };
  EXPECT_EQ(refusal_of(nested(kMaxNesting)), "accepted");
  EXPECT_THAT(refusal_of(nested(kMaxNesting + 1)), HasSubstr("limit of 256 levels"));
  EXPECT_THAT(refusal_of(R"({"traceEvents":[],"metadata":{"borescope":{"format_version":4}}})"),
              HasSubstr("has format version 4"));

  const testing::Scratch scratch;
  const std::string sparse = scratch.write("huge.json", "[");
  std::filesystem::resize_file(sparse, kMaxTraceBytes + 1);
  EXPECT_THAT(load(sparse).error().message, HasSubstr("larger than 16 GiB"));
}

TEST(FileForms, LoadingReportsProgressAndCanBeCancelled) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("trace.json", kObject);
  Progress progress;
  ASSERT_TRUE(load(path, &progress));
  EXPECT_GT(progress.fraction, 0.9F);
  progress.cancelled = true;
  EXPECT_THAT(load(path, &progress).error().message, HasSubstr("cancelled"));
}

TEST(FileForms, ArgumentsOfARewrittenFileAreNotMisread) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("trace.json", kObject);
  const Result<Trace> trace = load(path);
  std::filesystem::last_write_time(
      path, std::filesystem::last_write_time(path) + std::chrono::seconds(1));
  EXPECT_THAT(trace->arguments(1), IsEmpty());
}

TEST(FileForms, MetadataIsReadWithoutTheEvents) {
  const testing::Scratch scratch;
  const std::string own = R"({"format_version":1,"limits":["No GC."],"dropped_events":7})";
  const std::string text =
      R"({"traceEvents":[)" + kEvents + R"(],"metadata":{"borescope":)" + own + "}}";
  EXPECT_EQ(read_metadata(scratch.write("own.json", text)), own);
  EXPECT_EQ(read_metadata(scratch.write("foreign.json", kObject)), "");
  EXPECT_THAT(read_metadata(scratch.write("cut.json", text.substr(0, 99))).error().message,
              HasSubstr("breaks off"));
  const Trace trace = load_text(text);
  EXPECT_THAT(trace.limits, ElementsAre("No GC."));
  EXPECT_EQ(trace.dropped_events, 7U);
}

TEST(FileForms, TheSpoolOfAKilledProcessOpens) {
  const testing::Scratch scratch;
  const std::string spool = scratch.path("left.spool");
  const auto record_and_die = [&] {
    record::start({.own_spool = spool.c_str()});
    record::emit_now(record::Event::kConsoleMessage, {0}, "last words");
    raise(SIGKILL);
  };
  EXPECT_EXIT(record_and_die(), ::testing::KilledBySignal(SIGKILL), "");
  const Result<Trace> trace = load(spool);
  ASSERT_TRUE(trace) << trace.error().message;
  EXPECT_EQ(trace->argument(event_titled(*trace, "console.message"), "text"), "last words");
}

TEST(FileForms, EveryForeignTraceOpensWithAllItsEvents) {
  const auto folder = testing::corpus_path("foreign-traces");
  if (!folder) GTEST_SKIP() << testing::kNoCorpora;
  std::istringstream index(testing::contents(*folder + "/index.tsv"));
  std::string line;
  std::getline(index, line);
  int files = 0;
  for (; std::getline(index, line); ++files) {
    std::istringstream cells(line);
    std::array<std::string, 5> cell;
    for (std::string& text : cell) std::getline(cells, text, '\t');
    const Result<Trace> trace = load(*folder + "/" + cell[0]);
    ASSERT_TRUE(trace) << trace.error().message;
    EXPECT_EQ(trace->entry_count, std::stoull(cell[4])) << cell[0];
    for (const Problem lost :
         {Problem::kTruncated, Problem::kInvalidJson, Problem::kMalformedEvent,
          Problem::kUnknownPhase, Problem::kBadTimestamp, Problem::kBadCounterValue}) {
      EXPECT_EQ(trace->problems[lost], 0U) << cell[0];
    }
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace borescope::trace
