// What the entries of a trace become.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/trace/loading.h"

namespace borescope::trace {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

std::vector<std::string> flows_of(const Trace& trace) {
  std::vector<std::string> flows;
  for (const Flow& flow : trace.flows) {
    flows.push_back(fmt::format("{}>{}", trace.name_of(flow.from), trace.name_of(flow.to)));
  }
  return flows;
}

TEST(Events, BeginsAndEndsPairInAnyOrderAndShareTheirArguments) {
  const Trace trace = load_text(R"([
    {"ph":"E","ts":9}, {"ph":"E","ts":4,"args":{"result":2}},
    {"name":"inner","ph":"B","ts":2,"args":{"input":1}}, {"name":"outer","ph":"B","ts":1}])");
  EXPECT_THAT(listing(trace), ElementsAre("outer 1000+8000 @0", "inner 2000+2000 @1"));
  EXPECT_EQ(trace.argument(1, "input"), "1");
  EXPECT_EQ(trace.argument(1, "result"), "2");
  EXPECT_THAT(problems_of(trace), IsEmpty());
}

TEST(Events, TimesAreExactAtAnySize) {
  const Trace trace = load_text(R"([
    {"name":"epoch","ph":"X","ts":1695835535123456.789,"dur":0.001,"pid":"GPU","tid":-7},
    {"name":"text","ph":"X","ts":"12.5","dur":"1e3","pid":"GPU","tid":"-7"},
    {"name":"negative","ph":"X","ts":-2.0004,"dur":1,"pid":"GPU","tid":-7}])");
  EXPECT_THAT(listing(trace), ElementsAre("negative -2000+1000 @0", "text 12500+1000000 @0",
                                          "epoch 1695835535123456789+1 @0"));
  ASSERT_EQ(trace.threads.size(), 1U);
  EXPECT_EQ(trace.processes[0].pid, "GPU");
}

TEST(Events, EveryRepairIsCounted) {
  const Trace trace = load_text(R"([
    {"name":"a","ph":"X","ts":0,"dur":5}, {"name":"crosses","ph":"X","ts":3,"dur":7},
    {"name":"no dur","ph":"X","ts":6,"tid":2}, {"name":"no end","ph":"B","ts":7,"tid":3},
    {"ph":"E","ts":1,"tid":4}, {"ph":"Z","ts":1}, {"ph":"i","ts":"soon"}, 42,
    {"ph":"s","ts":1,"id":1}, {"ph":"s","ts":1,"id":2,"tid":9}, {"ph":"f","ts":2,"id":2,"tid":9},
    {"name":"c","ph":"C","ts":1,"args":{"v":"many"}}])");
  EXPECT_THAT(listing(trace), ElementsAre("a 0+5000 @0", "crosses 3000+7000 @1",
                                          "no dur 6000+4000… @0", "no end 7000+3000… @0"));
  EXPECT_EQ(trace.entry_count, 12U);
  EXPECT_EQ(problems_of(trace), (ProblemCounts{{"overlapping_slice", 1},
                                               {"bad_duration", 1},
                                               {"unmatched_begin", 1},
                                               {"unmatched_end", 1},
                                               {"unknown_phase", 1},
                                               {"bad_timestamp", 1},
                                               {"malformed_event", 1},
                                               {"unmatched_flow", 1},
                                               {"unbound_flow", 1},
                                               {"bad_counter_value", 1}}));
}

TEST(Events, SpansPairByCategoryAndId) {
  const Trace trace = load_text(R"([
    {"name":"a","cat":"x","ph":"b","ts":0,"id":"0x1","pid":1},
    {"name":"b","cat":"y","ph":"S","ts":1,"id":1,"pid":1},
    {"name":"local","cat":"x","ph":"b","ts":2,"id2":{"local":"7"},"pid":1},
    {"name":"local","cat":"x","ph":"b","ts":3,"id2":{"local":"7"},"pid":2},
    {"name":"global","cat":"z","ph":"b","ts":4,"id2":{"global":"7"},"pid":1},
    {"name":"a","cat":"x","ph":"e","ts":5,"id":1,"pid":1},
    {"name":"b","cat":"y","ph":"F","ts":7,"id":1,"pid":1},
    {"name":"local","cat":"x","ph":"e","ts":9,"id2":{"local":"7"},"pid":1},
    {"name":"local","cat":"x","ph":"e","ts":11,"id2":{"local":"7"},"pid":2},
    {"name":"global","cat":"z","ph":"e","ts":13,"id2":{"global":"7"},"pid":2}])");
  EXPECT_THAT(listing(trace),
              UnorderedElementsAre("a 0+5000 @0", "b 1000+6000 @0", "local 2000+7000 @1",
                                   "local 3000+8000 @0", "global 4000+9000 @0"));
  EXPECT_THAT(problems_of(trace), IsEmpty());
}

TEST(Events, FlowsBindToTheEnclosingOrTheNextSlice) {
  const Trace trace = load_text(R"([
    {"name":"outer","ph":"X","ts":0,"dur":10,"tid":1}, {"name":"post","ph":"X","ts":1,"dur":2,"tid":1},
    {"name":"around","ph":"X","ts":20,"dur":5,"tid":2}, {"name":"next","ph":"X","ts":30,"dur":5,"tid":2},
    {"ph":"s","ts":2,"id":1,"tid":1}, {"ph":"f","ts":22,"id":1,"tid":2,"bp":"e"},
    {"ph":"s","ts":5,"id":2,"tid":1}, {"ph":"t","ts":21,"id":2,"tid":2}, {"ph":"f","ts":22,"id":2,"tid":2},
    {"ph":"s","ts":31,"id":3,"tid":2}, {"ph":"f","ts":9,"id":3,"tid":1,"bp":"e"},
    {"name":"out","ph":"X","ts":40,"dur":1,"tid":1,"bind_id":"0xa","flow_out":true},
    {"name":"in","ph":"X","ts":50,"dur":1,"tid":2,"bind_id":"0xa","flow_in":true}])");
  EXPECT_THAT(flows_of(trace), UnorderedElementsAre("outer>around", "post>around", "around>next",
                                                    "next>outer", "out>in"));
}

TEST(Events, FlowsFindTheirSliceAtAnyDepth) {
  constexpr int kDepth = 20'000;
  std::string text = "[";
  for (int depth = 0; depth < kDepth; ++depth) {
    text += fmt::format(R"({{"ph":"X","ts":{0},"dur":{1}}},{{"ph":"s","ts":{0}.5,"id":{0}}},
                           {{"ph":"f","ts":{0}.7,"id":{0}}},)",
                        depth, 2 * (kDepth - depth));
  }
  const Trace trace = load_text(text);
  EXPECT_EQ(trace.flows.size(), kDepth - 1U);
  EXPECT_TRUE(std::ranges::all_of(trace.flows, [](Flow flow) { return flow.to == flow.from + 1; }));
}

TEST(Events, CountersHaveSeriesAndTakeNumbersAsStrings) {
  const Trace trace = load_text(R"([
    {"name":"cpu","ph":"C","ts":2,"args":{"user":"0.5","system":3}},
    {"name":"cpu","ph":"C","ts":1,"args":{"user":-1}}])");
  ASSERT_EQ(trace.counters.size(), 2U);
  EXPECT_THAT(trace.counters[0].times, ElementsAre(1000, 2000));
  EXPECT_THAT(trace.counters[0].values, ElementsAre(-1, 0.5));
  EXPECT_EQ(trace.counters[1].series, "system");
}

TEST(Events, NamesAreUnescaped) {
  const Trace trace = load_text(R"([
    {"name":"thread_name","ph":"M","tid":1,"args":{"name":"caf\u00e9 \ud83d\ude00 \ud83d"}},
    {"cat":null,"name":"C:\work\"x\"","ph":"i","ts":0,"tid":1}])");
  EXPECT_EQ(trace.threads[0].name, "café 😀 \xef\xbf\xbd");
  ASSERT_EQ(trace.categories.size(), 1U);
  EXPECT_EQ(trace.name_of(0), "C:\\work\"x\"");
}

TEST(Events, BorescopesOwnGetLanesOfTheirOwn) {
  const Trace trace = load_text(R"([
    {"name":"loop.pump","cat":"loop","ph":"X","ts":0,"dur":10,"args":{"label":"idle","blocked_us":9}},
    {"name":"loop.pump","cat":"loop","ph":"X","ts":10,"dur":10,"args":{"label":"busy","blocked_us":1}},
    {"name":"task.queued","cat":"task","ph":"b","ts":1,"id":1,"args":{"label":"lost","never_ran":true}},
    {"name":"task.queued","cat":"task","ph":"e","ts":20,"id":1},
    {"name":"Scavenge","cat":"gc","ph":"X","ts":1,"dur":1}])");
  const auto kind = [&](const char* title) { return trace.kind_of(event_titled(trace, title)); };
  EXPECT_TRUE(kind("idle").waiting);
  EXPECT_FALSE(kind("busy").waiting);
  EXPECT_EQ(kind("lost").role, LaneRole::kNeverRan);
  EXPECT_EQ(kind("Scavenge").role, LaneRole::kStack);
}

TEST(Events, APumpThatNeverReturnsWaitsUnlessItRunsATask) {
  const Trace trace = load_text(R"([
    {"name":"loop.pump","cat":"loop","ph":"X","ts":0,"dur":10,"tid":1,
     "args":{"label":"parked","wait":"kWaitForWork","blocked_us":0,"unfinished":true}},
    {"name":"loop.pump","cat":"loop","ph":"X","ts":0,"dur":10,"tid":2,
     "args":{"label":"stuck","wait":"kWaitForWork","blocked_us":0,"unfinished":true}},
    {"name":"task.run","cat":"task","ph":"X","ts":1,"dur":9,"tid":2,"args":{"unfinished":true}}])");
  EXPECT_TRUE(trace.kind_of(event_titled(trace, "parked")).waiting);
  EXPECT_FALSE(trace.kind_of(event_titled(trace, "stuck")).waiting);
}

}  // namespace
}  // namespace borescope::trace
