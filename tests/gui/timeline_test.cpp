#include <fmt/format.h>

#include <QScrollBar>
#include <QTextDocument>
#include <QWheelEvent>

#include "gui/timeline/legend.h"
#include "tests/gui/window_fixture.h"

namespace borescope::gui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Timeline : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    open(testing::source_path("tests/gui/small_trace.json"));
  }

  QWidget* tracks() { return timeline().viewport(); }

  std::vector<std::string> track_names() {
    std::vector<std::string> names;
    for (const TrackId id : timeline().tracks().shown()) {
      names.push_back(timeline().tracks()[id].name.toStdString());
    }
    return names;
  }

  QPoint point_in(const QString& track_name, int x) {
    for (const TrackId id : timeline().tracks().shown()) {
      const Track& track = timeline().tracks()[id];
      if (track.name == track_name) return {x, timeline().frame().y_of(track.top) + 10};
    }
    throw std::runtime_error("no such track");
  }

  int x_of(double milliseconds) {
    return qRound(timeline().frame().scale().x_of(static_cast<Time>(milliseconds * 1e6)));
  }

  QColor colour_at(QPoint point) { return tracks()->grab().toImage().pixelColor(point); }

  std::string tooltip(QPoint point) {
    QTextDocument text;
    text.setHtml(tooltip_at(timeline().frame(), point));
    return text.toPlainText().toStdString();
  }

  void wheel(QPoint point, QPoint pixels, QPoint angle, Qt::KeyboardModifiers modifiers) {
    QWheelEvent event(point, tracks()->mapToGlobal(point), pixels, angle, {}, modifiers,
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(tracks(), &event);
  }
};

TEST_F(Timeline, GroupsLanesUnderTheirThreadAndProcess) {
  EXPECT_THAT(track_names(), ElementsAre("node", "main", "Loop", "Tasks and scripts", "GC",
                                         "Console", "Never ran", "Heap size", "worker"));
}

TEST_F(Timeline, AClickSelectsAndExplains) {
  click_event("Compile");
  EXPECT_EQ(selected_title(), "Compile");
  EXPECT_THAT(text_of("selection"), HasSubstr("Duration\n2.00 ms"));
  EXPECT_THAT(text_of("selection"), HasSubstr("Thread\nworker"));
  EXPECT_THAT(text_of("selection"), HasSubstr("posted at task.post"));
  click(tracks(), point_in("worker", x_of(9)));
  EXPECT_EQ(selected_title(), "nothing");
}

TEST_F(Timeline, TheLoopIsWorkingWaitingOrNotPumping) {
  const auto colour = [&](double time) {
    return colour_at(point_in("Loop", x_of(time)) - QPoint(0, 7));
  };
  const trace::CategoryId loop = session().trace().kind_of(event("loop.turn")).category;
  const QColor hue = theme().hues[session().document()->hues[loop]];
  EXPECT_EQ(colour(3.8), hue);
  EXPECT_EQ(colour(6.5), theme().tint(hue, 0.3));
  EXPECT_EQ(colour(9.1), theme().base);
  click(tracks(), point_in("Loop", x_of(6.5)));
  EXPECT_EQ(selected_title(), "loop.wait");
}

TEST_F(Timeline, ALoopThatIsTooDenseToSeeShowsItsShareOfWork) {
  std::string text = "[";
  for (int turn = 0; turn < 20'000; ++turn) {
    text += fmt::format(R"({{"name":"loop.turn","cat":"loop","ph":"X","ts":{0},"dur":100}},
                           {{"name":"loop.wait","cat":"loop","ph":"X","ts":{0},"dur":{1}}},)",
                        turn * 100, turn < 10'000 ? 5 : 95);
  }
  open_text(text);
  EXPECT_LT(colour_at(point_in("Loop", x_of(500))).lightness() + 30,
            colour_at(point_in("Loop", x_of(1500))).lightness());
}

TEST_F(Timeline, WhatNeverRanIsStripedAndOpenToTheRightEdge) {
  const QPoint edge(tracks()->width() - 7, point_of(event("Finish")).y());
  EXPECT_EQ(colour_at(edge), theme().danger);
  std::set<int> lightnesses;
  for (int x = 30; x < 38; ++x) lightnesses.insert(colour_at(edge - QPoint(x, 0)).lightness());
  EXPECT_EQ(lightnesses.size(), 2U);
  click(tracks(), edge);
  EXPECT_THAT(text_of("selection"), HasSubstr("never ran"));
}

TEST_F(Timeline, FollowsAFlowByKeysAndByLinks) {
  click_event("app.js");
  press("]");
  EXPECT_EQ(selected_title(), "task.post");
  press("]");
  EXPECT_EQ(selected_title(), "Compile");
  press("Alt+1");
  press("Tab");
  press("Return");
  EXPECT_EQ(selected_title(), "task.post");
  press("[");
  EXPECT_EQ(selected_title(), "app.js");
}

TEST_F(Timeline, AnArrowLeadsFromTheCause) {
  click_event("Compile");
  const QRectF bar = timeline().frame().bar_of(event("Compile"));
  EXPECT_EQ(colour_at(QPoint(int(bar.left()) - 5, int(bar.center().y()))), theme().cause);
}

TEST_F(Timeline, PerfettosKeysZoomPanAndFit) {
  const TimeRange whole = session().view();
  for (int tap = 0; tap < 4; ++tap) press("W");
  const TimeRange zoomed = session().view();
  EXPECT_LT(zoomed.length(), whole.length());
  press("D");
  EXPECT_GT(session().view().from, zoomed.from);
  press("A");
  press("A");
  EXPECT_LT(session().view().from, zoomed.from);
  press("S");
  EXPECT_GT(session().view().length(), zoomed.length());
  press("0");
  EXPECT_EQ(session().view(), whole);

  click_event("Compile");
  press("F");
  EXPECT_EQ(session().view(), (TimeRange{2'750'000, 5'250'000}));
  press(".");
  EXPECT_EQ(selected_title(), "Sweep");
  press("F");
  EXPECT_EQ(session().view(), (TimeRange{5'250'000, 7'750'000}));
  press("M");
  EXPECT_THAT(session().marks(), ElementsAre(TimeRange{6'000'000, 7'000'000}));
  press(",");
  EXPECT_EQ(selected_title(), "Compile");
  press("Esc");
  EXPECT_EQ(selected_title(), "nothing");
}

TEST_F(Timeline, TheWheelZoomsAboutThePointerAndATouchpadPans) {
  const QPoint point = point_of(event("Sweep"));
  const Time length = session().view().length();
  wheel(point, {}, {0, 240}, Qt::ControlModifier);
  EXPECT_NEAR(session().view().length(), length / 2.0, 2);
  EXPECT_NEAR(point_of(event("Sweep")).x(), point.x(), 2);
  wheel(point, {-30, 0}, {-60, 0}, {});
  EXPECT_NEAR(point_of(event("Sweep")).x(), point.x() - 30, 2);
  drag(tracks(), point, point + QPoint(50, 0), Qt::ShiftModifier);
  EXPECT_NEAR(point_of(event("Sweep")).x(), point.x() + 20, 2);
}

TEST_F(Timeline, TheOverviewChoosesWhatIsInView) {
  const QPoint from(x_of(2), 9);
  const QPoint to(x_of(4), 9);
  drag(&widget<QWidget>("overview"), from, to);
  EXPECT_NEAR(session().view().from, 2e6, 2e4);
  EXPECT_NEAR(session().view().to, 4e6, 2e4);
  drag(&widget<QWidget>("overview"), (from + to) / 2, to);
  EXPECT_NEAR(session().view().from, 3e6, 4e4);
}

TEST_F(Timeline, TracksFoldAndPinByMouseAndKeys) {
  click(tracks(), point_in("main", 60));
  EXPECT_THAT(track_names(), ElementsAre("node", "main", "worker"));
  click(tracks(), point_in("worker", timeline().header_width() - 10));
  EXPECT_THAT(track_names(), ElementsAre("worker", "node", "main"));
  press("Ctrl+R");
  EXPECT_THAT(track_names(), ElementsAre("worker", "node", "main"));
  for (const char* key : {"Down", "P", "Up", "Right"}) press(key);
  EXPECT_EQ(track_names().size(), 9U);
  EXPECT_EQ(track_names().back(), "worker");
  press(".");
  EXPECT_EQ(selected_title(), "loop.turn");
}

TEST_F(Timeline, APinnedTrackStaysWhileOthersScroll) {
  std::string text = "[";
  for (int tid = 1; tid <= 90; ++tid) {
    text += fmt::format(R"({{"name":"e{0}","ph":"X","ts":0,"dur":9,"tid":{0}}},)", tid);
  }
  open_text(text);
  click(tracks(), point_in("Thread 3", timeline().header_width() - 10));
  const QPoint pinned = point_of(event("e3"));
  session().go_to(event("e90"));
  EXPECT_GT(timeline().verticalScrollBar()->value(), 1000);
  click(tracks(), pinned);
  EXPECT_EQ(selected_title(), "e3");
  click_event("e89");
  EXPECT_EQ(selected_title(), "e89");
}

TEST_F(Timeline, TheLegendFiltersCategories) {
  auto* legend = static_cast<Legend*>(&widget<QWidget>("legend"));
  const QPoint gc = legend->area_of(session().trace().kind_of(event("scavenge")).category).center();
  click_event("scavenge");
  click(legend, gc);
  EXPECT_THAT(track_names(), Not(Contains("GC")));
  EXPECT_THAT(track_names(), Not(Contains("Heap size")));
  EXPECT_EQ(selected_title(), "nothing");
  click(legend, gc, Qt::ControlModifier);
  EXPECT_THAT(track_names(), ElementsAre("node", "main", "GC", "Heap size"));
}

TEST_F(Timeline, TooltipsDescribeEventsAndCounters) {
  EXPECT_THAT(tooltip(point_of(event("scavenge"))), HasSubstr("gc.pause · scavenge"));
  EXPECT_THAT(tooltip(point_in("Heap size", x_of(9))), HasSubstr("1.50 MB"));
  EXPECT_EQ(tooltip(point_in("worker", x_of(9))), "");
}

TEST_F(Timeline, ADoubleClickActivatesAndThePlayheadStaysInView) {
  EventId activated = kNone;
  QObject::connect(&session(), &Session::event_activated,
                   [&](EventId event) { activated = event; });
  QTest::mouseDClick(tracks(), Qt::LeftButton, {}, point_of(event("Sweep")));
  EXPECT_EQ(activated, event("Sweep"));
  session().set_view({0, 1'000'000});
  session().set_playhead(9'000'000, "step 7");
  const int x = qFloor(timeline().frame().scale().x_of(9'000'000));
  EXPECT_EQ(colour_at({x, tracks()->height() - 2}), theme().good);
}

TEST_F(Timeline, SurvivesTheWidestAndTheNarrowestTraces) {
  for (const char* text : {R"([{"name":"a","ph":"X","ts":-3.9e15,"dur":1},{"ph":"i","ts":3.9e15},
                               {"ph":"C","ts":0,"args":{"v":1e308}},{"ph":"C","ts":9,"args":{"v":-1e308}}])",
                           R"([{"name":"a","ph":"B","ts":5}])"}) {
    open_text(text);
    const TimeRange whole = session().view();
    for (const char* key : {".", "F", "F", "W", "A", "D", "S", "R", "M", "0", "S", "D"}) {
      press(key);
      ASSERT_TRUE(whole.contains(session().view().from) && whole.contains(session().view().to))
          << key;
    }
    EXPECT_EQ(selected_title(), "a");
    EXPECT_EQ(session().view(), whole);
  }
}

}  // namespace
}  // namespace borescope::gui
