#include "tests/gui/window_fixture.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QSettings>
#include <QTextBrowser>

#include "gui/window/headless.h"

namespace borescope::gui {

void WindowTest::SetUp() {
  QSettings().clear();
  apply_theme(ThemeChoice::kLight);
  restart();
}

void WindowTest::TearDown() {
  window_.reset();
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void WindowTest::restart() {
  if (window_) window_->close();
  window_ = std::make_unique<MainWindow>();
  extend(*window_);
  for (QAbstractItemModel* model : window_->findChildren<QAbstractItemModel*>()) {
    new QAbstractItemModelTester(model, QAbstractItemModelTester::FailureReportingMode::Fatal,
                                 model);
  }
  window_->restore_layout();
  window_->resize(1280, 720);
  window_->show();
  window_->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window_.get()));
}

void WindowTest::settle() {
  BackgroundJob::wait_for_all();
}

void WindowTest::open(const std::string& path) {
  window_->open(QString::fromStdString(path));
  settle();
}

void WindowTest::press(const char* keys) {
  QWidget* focus = QApplication::focusWidget();
  QTest::keySequence(focus ? focus : window_.get(), QKeySequence(keys));
  settle();
}

void WindowTest::type(const QString& text) {
  QWidget* focus = QApplication::focusWidget();
  QTest::keyClicks(focus ? focus : window_.get(), text);
  settle();
}

void WindowTest::click(QWidget* widget, QPoint point, Qt::KeyboardModifiers modifiers) {
  QTest::mouseClick(widget, Qt::LeftButton, modifiers, point);
  settle();
}

void WindowTest::drag(QWidget* widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
  QTest::mousePress(widget, Qt::LeftButton, modifiers, from);
  QTest::mouseMove(widget, (from + to) / 2);
  QTest::mouseMove(widget, to);
  QTest::mouseRelease(widget, Qt::LeftButton, modifiers, to);
  settle();
}

std::string WindowTest::text_of(const char* rich_text_view) {
  return widget<QTextBrowser>(rich_text_view).toPlainText().toStdString();
}

bool WindowTest::is_in_front(const std::string& name) {
  // A tab that is not in front is moved out of the window.
  const auto& dock = widget<QDockWidget>((name + "-dock").c_str());
  return dock.isVisible() && window_->rect().intersects(dock.geometry());
}

EventId WindowTest::event(std::string_view title) {
  if (!session().document()) throw std::runtime_error(window_->notice().toStdString());
  const trace::Trace& trace = session().trace();
  for (EventId event = 0; event < trace.size(); ++event) {
    if (trace.title_of(trace.kind_of(event)) == title) return event;
  }
  throw std::runtime_error("no event is called " + std::string(title));
}

QPoint WindowTest::point_of(EventId event) {
  const Frame frame = timeline().frame();
  const QRectF plot(frame.header_width, 0, frame.scale().width, frame.size.height());
  return (frame.bar_of(event) & plot).center().toPoint();
}

void WindowTest::click_event(std::string_view title) {
  click(timeline().viewport(), point_of(event(title)));
}

std::string WindowTest::selected_title() {
  if (session().selection() == kNone) return "nothing";
  return std::string(session().trace().title_of(session().trace().kind_of(session().selection())));
}

}  // namespace borescope::gui

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  const borescope::gui::Headless headless;
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("borescope");
  return RUN_ALL_TESTS();
}
