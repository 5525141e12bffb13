#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <filesystem>

#include "tests/gui/window_fixture.h"

namespace borescope::gui {
namespace {

using ::testing::HasSubstr;

const std::string kSmallTrace = testing::source_path("tests/gui/small_trace.json");

class Window : public WindowTest {
 protected:
  void answer_file_dialog(const std::string& path) {
    ASSERT_TRUE(QTest::qWaitForWindowActive(&widget<QFileDialog>()));
    press("Ctrl+A");
    type(QString::fromStdString(path));
    // The list of completions would take the first Return.
    if (QWidget* completions = QApplication::activePopupWidget()) completions->hide();
    press("Return");
  }

  std::uint64_t events() { return session().document() ? session().trace().entry_count : 0; }
};

TEST_F(Window, WhenEmptySaysHowToStartAndListsRecentFiles) {
  EXPECT_THAT(text_of("start"), HasSubstr("borescope run"));
  EXPECT_FALSE(is_in_front("selection"));
  for (const char* key : {"W", "F", "]", "/", "F3", "Ctrl+R", "Esc"}) press(key);
  open(kSmallTrace);
  press("Ctrl+W");
  EXPECT_EQ(events(), 0U);
  EXPECT_THAT(text_of("start"), HasSubstr("small_trace.json"));
  for (const char* key : {"Tab", "Tab", "Tab", "Return"}) press(key);
  EXPECT_EQ(events(), 18U);
}

TEST_F(Window, OpensByDialog) {
  press("Ctrl+O");
  answer_file_dialog(kSmallTrace);
  EXPECT_EQ(events(), 18U);
}

TEST_F(Window, OpensWhatIsDropped) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(QString::fromStdString(kSmallTrace))});
  QDragEnterEvent enter(QPointF(99, 99), Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({99, 99}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(window_->windowHandle(), &enter);
  QApplication::sendEvent(window_->windowHandle(), &drop);
  settle();
  EXPECT_EQ(events(), 18U);
}

TEST_F(Window, ReloadsAndKeepsTheView) {
  open_text(R"([{"ph":"X","ts":0,"dur":900}])");
  session().set_view({1000, 5000});
  scratch_.write("trace.json", R"([{"ph":"X","ts":0,"dur":900},{"ph":"i","ts":5}])");
  press("Ctrl+R");
  EXPECT_EQ(events(), 2U);
  EXPECT_EQ(session().view(), (TimeRange{1000, 5000}));
}

TEST_F(Window, AFailedOrCancelledOpeningKeepsTheTrace) {
  open(kSmallTrace);
  open_text("no trace");
  EXPECT_THAT(window_->notice().toStdString(), HasSubstr("is not a trace"));
  EXPECT_EQ(events(), 18U);

  // The result reaches the window through its event loop, so this click is always in time.
  window_->open(QString::fromStdString(scratch_.write("other.json", R"([{"ph":"i","ts":1}])")));
  EXPECT_EQ(window_->notice(), "Opening other.json…");
  widget<QPushButton>("banner-button").click();
  QTest::qWait(50);
  EXPECT_EQ(window_->notice(), "");
  EXPECT_EQ(events(), 18U);
}

TEST_F(Window, HandsModulesToTheirOpener) {
  open(kSmallTrace);
  auto* page = new QLabel;
  window_->set_module_opener([&](const QString&) { return page; });
  open(scratch_.write("no suffix", std::string("\0asm\1\0\0\0", 8)));
  EXPECT_TRUE(page->isVisible());
  EXPECT_EQ(events(), 0U);
  open(kSmallTrace);
  EXPECT_FALSE(page->isVisible());
  EXPECT_TRUE(is_in_front("totals"));
}

TEST_F(Window, ExportsAPng) {
  open(kSmallTrace);
  press("Ctrl+E");
  answer_file_dialog(scratch_.path("picture"));
  EXPECT_EQ(QImage(QString::fromStdString(scratch_.path("picture.png"))).size(), QSize(1280, 720));
}

TEST_F(Window, RemembersItsLayout) {
  const auto selection_area = [&] {
    return window_->dockWidgetArea(&widget<QDockWidget>("selection-dock"));
  };
  open(kSmallTrace);
  widget<QDockWidget>("console-dock").close();
  window_->addDockWidget(Qt::LeftDockWidgetArea, &widget<QDockWidget>("selection-dock"));
  drag(timeline().viewport(), {timeline().header_width() - 1, 60}, {250, 60});
  window_->resizeDocks({&widget<QDockWidget>("totals-dock")}, {150}, Qt::Vertical);
  settle();
  const QSize timeline_size = timeline().size();
  // A window that never opens a trace must not lose the layout either.
  restart();
  restart();
  open(kSmallTrace);
  EXPECT_EQ(selection_area(), Qt::LeftDockWidgetArea);
  EXPECT_TRUE(is_in_front("selection"));
  EXPECT_TRUE(widget<QDockWidget>("console-dock").isHidden());
  EXPECT_EQ(timeline().header_width(), 250);
  EXPECT_EQ(timeline().height(), timeline_size.height());
  EXPECT_EQ(timeline().width(), timeline_size.width());

  for (QAction* action : window_->findChildren<QAction*>()) {
    if (action->iconText() == "Reset Layout") action->trigger();
  }
  settle();
  EXPECT_EQ(selection_area(), Qt::RightDockWidgetArea);
  EXPECT_FALSE(widget<QDockWidget>("console-dock").isHidden());
}

TEST_F(Window, EveryPanelFollowsTheTheme) {
  open(kSmallTrace);
  apply_theme(ThemeChoice::kDark);
  settle();
  const QImage picture = window_->grab().toImage();
  for (const char* name : {"timeline", "selection", "totals", "legend", "overview"}) {
    const QWidget& part = widget<QWidget>(name);
    const QPoint corner = part.mapTo(window_.get(), QPoint(part.width() - 15, part.height() - 4));
    EXPECT_LT(picture.pixelColor(corner).lightness(), 60) << name;
  }
}

TEST_F(Window, EveryShortcutIsUniqueAndInTheListOfKeys) {
  press("?");
  std::set<QString> seen;
  for (const QAction* title : window_->menuBar()->actions()) {
    for (const QAction* action : title->menu()->actions()) {
      for (const QKeySequence& keys : action->shortcuts()) {
        EXPECT_TRUE(seen.insert(keys.toString()).second) << keys.toString().toStdString();
        EXPECT_THAT(text_of("keys"), HasSubstr(action->iconText().toStdString()));
      }
    }
  }
  EXPECT_GT(seen.size(), 30U);
}

TEST(ViewCommand, SavesAScreenshotWithoutADisplay) {
  const testing::Scratch scratch;
  const std::string png = scratch.path("shot.png");
  const testing::Outcome outcome = testing::run_borescope(
      {"view", kSmallTrace, "--screenshot", png, "--size", "900x600", "--theme", "dark"},
      {.environment = {"DISPLAY=", "QT_SCALE_FACTOR=2",
                       "XDG_CONFIG_HOME=" + scratch.path("config")}});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  const QImage picture(QString::fromStdString(png));
  ASSERT_EQ(picture.size(), QSize(1800, 1200));
  EXPECT_LT(picture.pixelColor(900, 10).lightness(), 60);
  EXPECT_FALSE(std::filesystem::exists(scratch.path("config/borescope")));
}

TEST(ViewCommand, SaysInOneLineWhatItCannotDo) {
  const testing::Scratch scratch;
  const std::string png = scratch.path("shot.png");
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"view", scratch.write("app.js", "let x;"), "--screenshot", png}, "is not a trace"},
      {{"view", kSmallTrace, "--screenshot", scratch.path("no/shot.png")}, "no/shot.png"},
      {{"view", kSmallTrace, "--screenshot", png, "--size", "big"}, "--size big"},
      {{"view", kSmallTrace, "--screenshot", png, "--find", "absent"}, "no event matches"},
      {{"view", kSmallTrace}, "there is no display"}};
  for (const auto& [arguments, reason] : cases) {
    const testing::Outcome outcome = testing::run_borescope(
        arguments, {.environment = {"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="}});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
  EXPECT_FALSE(std::filesystem::exists(png));
}

}  // namespace
}  // namespace borescope::gui
