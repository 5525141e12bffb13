#pragma once

#include <QPixmap>
#include <QWidget>

#include "gui/timeline/timeline_view.h"

namespace borescope::gui {

// The whole trace in one strip, with the part in view marked. Dragging outside that part chooses a
// new one; dragging inside moves it.
class Overview : public QWidget {
 public:
  explicit Overview(TimelineView& view);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  TimeScale scale() const;
  void draw_activity();

  TimelineView& view_;
  Session& session_;
  QPixmap activity_;
  bool is_dark_ = false;
  int press_x_ = 0;
  bool has_moved_ = false;
  TimeRange view_at_press_;
};

}  // namespace borescope::gui
