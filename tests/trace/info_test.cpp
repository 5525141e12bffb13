#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace borescope::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kTrace = R"({"traceEvents":[
  {"name":"loop.turn","cat":"loop","ph":"X","ts":0,"dur":4000,"pid":1,"tid":1},
  {"name":"task.run","cat":"task","ph":"X","ts":100,"dur":1000,"pid":1,"tid":2},
  {"name":"task.queued","cat":"task","ph":"b","ts":9,"id":1,"pid":1,"tid":1,"args":{"never_ran":true}},
  {"name":"task.queued","cat":"task","ph":"e","ts":4000,"id":1,"pid":1,"tid":1},
  {"name":"odd","cat":"\u001b[2J","ph":"?","ts":1,"pid":1,"tid":1}],
  "metadata":{"borescope":{"format_version":1,"limits":["No GC."],"dropped_events":1200}}})";

TEST(Info, SummarisesATrace) {
  const Scratch scratch;
  const Outcome outcome = run_borescope({"info", scratch.write("trace.json", kTrace)});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, golden("trace/info.txt", outcome.out));
}

TEST(Info, PrintsJson) {
  const Scratch scratch;
  const auto summary =
      nlohmann::json::parse(run_borescope({"info", "--json", scratch.write("t.json", kTrace)}).out);
  EXPECT_EQ(summary["events"], 5);
  EXPECT_EQ(summary["categories"].dump(), R"({"\u001b[2J":1,"loop":1,"task":3})");
  EXPECT_EQ(summary["problems"].dump(), R"({"unknown_phase":1})");
  EXPECT_EQ(summary["tasks"]["share"], 0.25);
  EXPECT_EQ(summary["tasks_never_ran"], 1);
}

TEST(Info, CountsPausesByKindAndNestedCallsOnce) {
  const Scratch scratch;
  const std::string path = scratch.write("t.json", R"([
{"name":"wasm.call","cat":"wasm.call","ph":"X","ts":0,"dur":10000,"pid":1,"tid":1},
{"name":"wasm.call","cat":"wasm.call","ph":"X","ts":10,"dur":9000,"pid":1,"tid":1},
{"name":"gc.pause","cat":"gc","ph":"X","ts":100,"dur":500,"pid":1,"tid":1,"args":{"label":"minor"}},
{"name":"gc.pause","cat":"gc","ph":"X","ts":1000,"dur":500,"pid":1,"tid":1,"args":{"label":"minor"}},
{"name":"gc.pause","cat":"gc","ph":"X","ts":2000,"dur":1500,"pid":1,"tid":1,"args":{"label":"full"}}])");
  const auto summary = nlohmann::json::parse(run_borescope({"info", "--json", path}).out);
  EXPECT_EQ(summary["gc"].dump(),
            R"({"count":3,"share":0.25,"total_ms":2.5,"unfinished":0,"worst_ms":1.5})");
  EXPECT_EQ(summary["gc_by_kind"]["minor"]["total_ms"], 1.0);
  EXPECT_EQ(summary["wasm_calls"]["count"], 2);
  EXPECT_EQ(summary["wasm_calls"]["share"], 1.0);
}

TEST(Info, ReadsAPipe) {
  const Outcome outcome =
      run({"sh", "-c", "gzip | \"$0\" info /dev/stdin", build_path("bin/borescope")},
          {.input = kTrace});
  EXPECT_THAT(outcome.out, HasSubstr("5 events"));
}

TEST(Info, WhatIsNoTraceGetsOneLine) {
  const Scratch scratch;
  for (const std::string& path :
       {scratch.path("missing.json"), scratch.folder(), scratch.write("app.js", "let x;\n")}) {
    const Outcome outcome = run_borescope({"info", path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(path));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
  }
}

}  // namespace
}  // namespace borescope::testing
