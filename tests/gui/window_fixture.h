#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <QTest>

#include "gui/timeline/timeline_view.h"
#include "gui/window/main_window.h"
#include "tests/support/support.h"

inline void PrintTo(const QString& text, std::ostream* stream) {
  *stream << '"' << text.toStdString() << '"';
}

namespace borescope::gui {

// A real main window of 1280x720 with blank settings, driven through Qt Test. Every model in it is
// watched by a QAbstractItemModelTester. Each step returns once background work has finished.
class WindowTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
  // Runs before the layout is restored: the place to add a feature to the window.
  virtual void extend(MainWindow& /*window*/) {}

  // Closes the window, which saves its settings, and opens another.
  void restart();
  void open(const std::string& path);
  void open_text(std::string_view json) { open(scratch_.write("trace.json", json)); }
  static void settle();

  // Keys go to whatever has the focus, as they would from a keyboard.
  void press(const char* keys);
  void type(const QString& text);
  static void click(QWidget* widget, QPoint point, Qt::KeyboardModifiers modifiers = {});
  static void drag(QWidget* widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});

  // The widget with this object name. Throws if there is none.
  template <typename Widget>
  Widget& widget(const char* name = nullptr) {
    Widget* found = window_->findChild<Widget*>(name);
    if (!found)
      throw std::runtime_error(std::string("no widget ") + (name ? name : "of that type"));
    return *found;
  }
  std::string text_of(const char* rich_text_view);
  // Whether the dock called `name` is open, and in front if it is a tab.
  bool is_in_front(const std::string& name);

  Session& session() { return window_->session(); }
  TimelineView& timeline() { return widget<TimelineView>("timeline"); }
  // The first event whose label, or else name, is `title`.
  EventId event(std::string_view title);
  QPoint point_of(EventId event);
  void click_event(std::string_view title);
  std::string selected_title();

  testing::Scratch scratch_;
  std::unique_ptr<MainWindow> window_;
};

}  // namespace borescope::gui
