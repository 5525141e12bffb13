#include <fmt/format.h>

#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QTextDocument>

#include "tests/gui/window_fixture.h"

namespace borescope::gui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Panels : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    open(testing::source_path("tests/gui/small_trace.json"));
  }

  QTableView& table(const char* name) { return widget<QTableView>(name); }

  std::vector<std::string> cells(const char* name, std::initializer_list<int> columns) {
    const QAbstractItemModel& model = *table(name).model();
    std::vector<std::string> rows;
    for (int row = 0; row < model.rowCount(); ++row) {
      QStringList texts;
      for (const int column : columns) texts.append(model.index(row, column).data().toString());
      rows.push_back(texts.join('|').toStdString());
    }
    return rows;
  }

  void click_row(const char* name, int row) {
    click(table(name).viewport(),
          table(name).visualRect(table(name).model()->index(row, 0)).center());
  }

  QString match_count() { return widget<QLabel>("match-count").text(); }
};

TEST_F(Panels, SearchStepsThroughNamesAndArguments) {
  press("/");
  type("compile");
  press("Return");
  EXPECT_EQ(selected_title(), "task.post");
  EXPECT_EQ(match_count(), "1 of 3");
  press("Return");
  EXPECT_EQ(selected_title(), "Compile");
  press("F3");
  EXPECT_EQ(selected_title(), "console.message");
  press("Return");
  press("Shift+Return");
  EXPECT_EQ(match_count(), "3 of 3");
  press("Esc");
  EXPECT_EQ(match_count(), "");
  EXPECT_TRUE(timeline().hasFocus());
}

TEST_F(Panels, SearchDimsTheRestAndNarrowsTheEventTable) {
  const auto colour_of = [&](const char* title) {
    return timeline().viewport()->grab().toImage().pixelColor(point_of(event(title)) +
                                                              QPoint(20, -6));
  };
  const QColor found = colour_of("Sweep");
  const QColor other = colour_of("Compile");
  press("Ctrl+F");
  type("sweep");
  ASSERT_TRUE(QTest::qWaitFor([&] { return match_count() == "1 match"; }));
  EXPECT_EQ(colour_of("Sweep"), found);
  EXPECT_NE(colour_of("Compile"), other);
  press("Alt+4");
  EXPECT_THAT(cells("events", {0}), ElementsAre("task.run · Sweep"));
}

TEST_F(Panels, TheEventTableSortsAndFollowsTheSelectionBothWays) {
  press("Alt+4");
  ASSERT_EQ(cells("events", {0}).size(), 10U);
  EXPECT_EQ(cells("events", {0, 1, 2, 3, 4})[0],
            "script.run · app.js|script|main|0.000 ms|2.00 ms");
  QHeaderView* header = table("events").horizontalHeader();
  for (int clicks = 0; clicks < 2; ++clicks) {
    click(header->viewport(), {header->sectionViewportPosition(4) + 30, 8});
  }
  EXPECT_EQ(cells("events", {0, 4})[2], "loop.wait|3.00 ms");
  click_row("events", 2);
  EXPECT_EQ(selected_title(), "loop.wait");
  press("Ctrl+C");
  EXPECT_EQ(QApplication::clipboard()->text(), "loop.wait\tloop\tmain\t4.000 ms\t3.00 ms");
  press("1");
  EXPECT_EQ(cells("events", {0})[0], "console.message");
  click_event("Sweep");
  EXPECT_EQ(table("events").currentIndex().row(), 9);
}

TEST_F(Panels, TotalsCountTheDraggedRange) {
  EXPECT_TRUE(is_in_front("totals"));
  EXPECT_THAT(cells("totals", {0, 1, 2, 3, 5}), Contains("loop.turn|1|5.50 ms|2.00 ms|5.50 ms"));
  drag(timeline().viewport(), point_of(event("Compile")), point_of(event("Sweep")));
  ASSERT_TRUE(session().range());
  EXPECT_NEAR(session().range()->length(), 2.5e6, 3e4);
  EXPECT_THAT(cells("totals", {0}), Not(Contains("script.run · app.js")));
  press("Esc");
  click_event("app.js");
  press("R");
  EXPECT_THAT(cells("totals", {0, 2, 3}),
              ElementsAre("script.run · app.js|2.00 ms|1.60 ms", "task.post|400 µs|400 µs",
                          "console.message||"));
}

TEST_F(Panels, TheConsoleKeepsStepWithTheTimeline) {
  press("Alt+5");
  EXPECT_THAT(cells("console", {2, 3}), ElementsAre("log|starting", "error|compile is slow"));
  click_event("Compile");
  EXPECT_EQ(table("console").currentIndex().row(), 0);
  click_event("Sweep");
  EXPECT_EQ(table("console").currentIndex().row(), 1);
  click_row("console", 0);
  EXPECT_EQ(session().extent_of(session().selection()).from, 500'000);
}

TEST_F(Panels, RepairsAreCountedAndShown) {
  open_text(R"([{"name":"a","ph":"B","ts":1},{"ph":"?","ts":2},{"ph":"?","ts":3},{"name":"cu)");
  EXPECT_THAT(window_->notice().toStdString(), HasSubstr("truncated"));
  EXPECT_EQ(widget<QDockWidget>("trace-dock").windowTitle(), "Trace: 4 problems");
  EXPECT_THAT(text_of("about-trace"), HasSubstr("2\nevents whose phase is missing"));
}

TEST_F(Panels, WhatTheRecordingLacksIsSaidAtOnce) {
  open_text(
      R"({"traceEvents":[],"metadata":{"borescope":{"format_version":1,"limits":["No tasks.","No GC."]}}})");
  EXPECT_EQ(window_->notice(), "No tasks.");
  QWidget& button = widget<QWidget>("banner-button");
  EXPECT_LT(widget<QWidget>("banner").height(), 2 * button.height());
  click(&button, button.rect().center());
  EXPECT_TRUE(is_in_front("trace"));
  EXPECT_THAT(text_of("about-trace"), HasSubstr("No GC."));
}

TEST_F(Panels, TextFromATraceStaysText) {
  const std::string markup = "<b>x</b><img src=a.png><a href='#0'>&amp;</a>";
  open(scratch_.write("<i>[*].json", fmt::format(R"([
    {{"name":"thread_name","ph":"M","args":{{"name":"{0}"}}}},
    {{"name":"{0}","cat":"{0}","ph":"X","ts":0,"dur":9,"args":{{"{0}":"{0}\u001b\u202e"}}}}])",
                                                 markup)));
  click_event(markup);
  const QString details = QString::fromStdString(text_of("selection"));
  EXPECT_EQ(details.count(QString::fromStdString(markup)), 5);
  EXPECT_FALSE(details.contains(QChar(0x1b)) || details.contains(QChar(0x202e)));
  for (const QPoint point : {point_of(0), QPoint(60, point_of(0).y())}) {
    QTextDocument tooltip;
    tooltip.setHtml(tooltip_at(timeline().frame(), point));
    EXPECT_THAT(tooltip.toPlainText().toStdString(), HasSubstr(markup));
  }
  EXPECT_THAT(cells("totals", {0}), ElementsAre(markup));
  EXPECT_EQ(window_->windowHandle()->title(), "<i>[*].json — Borescope");
}

}  // namespace
}  // namespace borescope::gui
