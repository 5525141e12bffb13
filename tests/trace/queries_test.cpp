#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "core/trace/activity.h"
#include "core/trace/relations.h"
#include "core/trace/search.h"
#include "core/trace/statistics.h"
#include "tests/trace/loading.h"

namespace borescope::trace {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

Trace random_row(int count) {
  std::mt19937 random(1);
  std::string text = "[";
  for (int event = 0, time = 0; event < count; ++event) {
    const auto duration = static_cast<int>(random() % 50 == 0 ? random() % 900 : random() % 4);
    text += fmt::format(R"({{"name":"e","ph":"X","ts":{},"dur":{}}},)", time, duration);
    time += duration + 1 + static_cast<int>(random() % 3);
  }
  return load_text(text);
}

TEST(TimeIndex, ClustersCoverExactlyWhatAScanFinds) {
  const Trace trace = random_row(5000);
  std::vector<bool> included(trace.size());
  for (EventId event = 0; event < trace.size(); ++event) included[event] = event % 100 > 30;
  const TimeIndex index(trace, included);
  std::mt19937 random(2);
  std::vector<Cluster> clusters;
  for (int round = 0; round < 60; ++round) {
    const auto from = static_cast<Time>(random() % trace.end);
    const auto to = static_cast<Time>(from + random() % trace.end);
    const Time resolution = Time{1} << random() % 24;
    index.query(0, from, to, resolution, clusters);
    auto cluster = clusters.begin();
    std::size_t used = 0;
    for (EventId event = 0; event < trace.size(); ++event) {
      if (!included[event] || trace.end_of(event) < from || trace.starts[event] > to) continue;
      while (cluster != clusters.end() && cluster->end < trace.end_of(event)) ++cluster;
      ASSERT_TRUE(cluster != clusters.end() && cluster->start <= trace.starts[event]);
      ASSERT_LE(trace.durations[event], trace.durations[cluster->longest]);
      ASSERT_LE(cluster->end - cluster->start, std::max(resolution, trace.durations[event]));
      used += cluster->longest == event ? 1 : 0;
    }
    EXPECT_EQ(used, clusters.size());
  }
}

TEST(TimeIndex, ACoarseQueryReturnsFewClusters) {
  const Trace trace = random_row(20'000);
  std::vector<Cluster> clusters;
  TimeIndex(trace).query(0, 0, trace.end, trace.end / 20, clusters);
  EXPECT_LT(clusters.size(), 200U);
}

TEST(Counter, FindsThePeakOfAnyRange) {
  Counter counter;
  std::mt19937 random(3);
  for (int sample = 0; sample < 700; ++sample) {
    counter.times.push_back(sample);
    counter.values.push_back(static_cast<double>(random() % 100'000));
  }
  counter.finish();
  for (std::size_t first = 0; first < 700; first += 13) {
    for (std::size_t last = first + 1; last <= 700; last += 29) {
      ASSERT_EQ(counter.highest(first, last),
                std::ranges::max(std::span(counter.values).subspan(first, last - first)));
    }
    ASSERT_EQ(counter.count_until(static_cast<Time>(first), 350), first + 1);
  }
}

TEST(Totals, SelfTimeCrossesLanesAndIsClippedToTheRange) {
  const Trace trace = load_text(R"([
    {"name":"loop.turn","cat":"loop","ph":"X","ts":0,"dur":100},
    {"name":"work","ph":"X","ts":10,"dur":30}, {"name":"work","ph":"X","ts":50,"dur":40},
    {"name":"gc.pause","cat":"gc","ph":"X","ts":20,"dur":5},
    {"name":"span","ph":"b","ts":0,"id":1}, {"name":"span","ph":"e","ts":100,"id":1}])");
  std::vector<std::string> lines;
  for (const auto& [kind, totals] : totals_by_name(trace, TimeIndex(trace), 0, 60'000)) {
    lines.push_back(fmt::format("{} ×{} total {} self {} worst {}",
                                trace.title_of(trace.kinds[kind]), totals.count,
                                totals.total / 1000, totals.self / 1000, totals.worst / 1000));
  }
  EXPECT_THAT(lines, UnorderedElementsAre("loop.turn ×1 total 60 self 20 worst 60",
                                          "work ×2 total 40 self 35 worst 30",
                                          "gc.pause ×1 total 5 self 5 worst 5",
                                          "span ×1 total 60 self 0 worst 60"));
}

TEST(Activity, WaitingDoesNotCount) {
  const Trace trace = load_text(R"([
    {"name":"loop.turn","cat":"loop","ph":"X","ts":0,"dur":40},
    {"name":"loop.wait","cat":"loop","ph":"X","ts":10,"dur":15}])");
  EXPECT_THAT(activity_profiles(trace, TimeIndex(trace), std::vector<std::uint8_t>{0}, 4),
              ElementsAre(ElementsAre(1, 0, 0.5, 1)));
}

TEST(Search, LooksAtNamesCategoriesAndValuesButNotKeys) {
  const Trace trace = load_text(R"([
    {"name":"Parse","cat":"v8","ph":"i","ts":1,"args":{"url":"App.js"}},
    {"name":"thread_name","ph":"M","args":{"name":"between"}},
    {"name":"run","cat":"blink","ph":"B","ts":2,"args":{"data":{"who":"caf\u00e9"}}},
    {"ph":"E","ts":3,"args":{"result":"parsed"}}])");
  const TimeIndex index(trace);
  const auto found = [&](std::string_view text) { return search(trace, index, text, Progress()); };
  EXPECT_THAT(found("PARSE"), ElementsAre(true, true));
  EXPECT_THAT(found("app.JS"), ElementsAre(true, false));
  EXPECT_THAT(found("blink"), ElementsAre(false, true));
  EXPECT_THAT(found("café"), ElementsAre(false, true));
  EXPECT_THAT(found("url"), ElementsAre(false, false));
  EXPECT_THAT(found("between"), ElementsAre(false, false));
  EXPECT_THAT(search(trace, TimeIndex(trace, {true, false}), "parse", Progress()),
              ElementsAre(true, false));
}

TEST(Search, SortingByKeyIsStable) {
  std::mt19937 random(4);
  std::vector<KeyedEvent> events(3000);
  for (EventId event = 0; event < events.size(); ++event)
    events[event] = {int(random() % 50), event};
  sort_by_key(events, Progress());
  EXPECT_TRUE(std::ranges::is_sorted(
      events, {}, [](const KeyedEvent& keyed) { return std::pair(keyed.key, keyed.event); }));
}

TEST(Relations, FollowTasksJobsAndPromises) {
  const Trace trace = load_text(R"([
    {"name":"script.run","cat":"script","ph":"X","ts":0,"dur":10,"pid":1,"args":{"label":"script"}},
    {"name":"task.post","cat":"task","ph":"X","ts":2,"dur":1,"pid":1,"args":{"label":"post","task":5}},
    {"name":"task.queued","cat":"task","ph":"b","ts":2,"id":1,"pid":1,
     "args":{"label":"queued","task":5,"job":6,"never_ran":true}},
    {"name":"wasm.job","cat":"wasm.compile","ph":"b","ts":1,"id":2,"pid":1,
     "args":{"label":"job","job":6,"promise":7}},
    {"name":"promise","cat":"promise","ph":"b","ts":1,"id":3,"pid":1,"args":{"label":"made","promise":7}},
    {"name":"promise","cat":"promise","ph":"b","ts":4,"id":4,"pid":1,
     "args":{"label":"then","promise":8,"parent":7}},
    {"name":"promise","cat":"promise","ph":"b","ts":4,"id":5,"pid":2,
     "args":{"label":"elsewhere","promise":9,"parent":7}}])");
  const auto describe = [&](const char* title, std::vector<Relation> Relations::* side) {
    std::vector<std::string> lines;
    const Relations relations = relations_of(trace, event_titled(trace, title));
    for (const Relation& other : relations.*side) {
      lines.push_back(fmt::format("{} {}", other.how, trace.title_of(trace.kind_of(other.event))));
    }
    return lines;
  };
  EXPECT_THAT(describe("script", &Relations::effects), ElementsAre("posts post"));
  EXPECT_THAT(describe("post", &Relations::causes), ElementsAre("posted by script"));
  EXPECT_THAT(describe("queued", &Relations::causes),
              ElementsAre("posted at post", "works for job"));
  EXPECT_THAT(describe("job", &Relations::effects),
              ElementsAre("waits for queued", "settles made"));
  EXPECT_THAT(describe("made", &Relations::causes), ElementsAre("settled by job"));
  EXPECT_THAT(describe("made", &Relations::effects), ElementsAre("awaited by then"));
  EXPECT_THAT(describe("then", &Relations::causes), ElementsAre("waits for made"));
  EXPECT_THAT(describe("elsewhere", &Relations::causes), IsEmpty());
  EXPECT_EQ(find_span(trace, "1", Mention::Subject::kPromise, 7), event_titled(trace, "made"));
  EXPECT_EQ(find_span(trace, "2", Mention::Subject::kPromise, 7), kNone);
}

}  // namespace
}  // namespace borescope::trace
