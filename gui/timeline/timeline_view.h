#pragma once

#include <QAbstractScrollArea>
#include <QBasicTimer>
#include <QElapsedTimer>
#include <set>

#include "gui/timeline/frame.h"

namespace borescope::gui {

// The tracks under their ruler, and what the pointer does to them.
class TimelineView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  explicit TimelineView(Session& session);

  Session& session() const { return session_; }
  const TrackList& tracks() const { return tracks_; }
  // Positions are those of viewport().
  Frame frame() const;
  int header_width() const { return header_width_; }
  void set_header_width(int width);

  // The track that keys act on, or kNone.
  TrackId current_track() const { return current_track_; }
  void set_current_track(TrackId track);
  // Lets `change` fold and pin tracks, and lays them out again.
  void change_tracks(const std::function<void(TrackList&)>& change);

  // Zooms in (W), out (S) or pans (A, D), as far as holding the key for `seconds` does.
  void move_by_key(int key, double seconds);

 signals:
  void header_width_changed();

 protected:
  bool event(QEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyReleaseEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;
  void timerEvent(QTimerEvent* event) override;

 private:
  enum class Drag : std::uint8_t { kNothing, kClick, kRange, kPan, kHeaderEdge };

  void adopt_document();
  void lay_out();
  void scroll_to(int top, int bottom);
  void reveal(EventId event);
  void hover(std::optional<QPoint> point);
  void click_header(QPoint point);
  bool is_on_header_edge(QPoint point) const;

  Session& session_;
  TrackList tracks_;
  QString path_;
  Canvas canvas_;
  int header_width_ = 190;
  TrackId current_track_ = kNone;
  std::optional<QPoint> pointer_;
  // A revealed event stays in view while the window settles, until the user scrolls.
  EventId kept_in_view_ = kNone;

  Drag drag_ = Drag::kNothing;
  QPoint drag_point_;
  Time drag_time_ = 0;
  std::set<int> held_keys_;
  QBasicTimer key_timer_;
  QElapsedTimer key_clock_;
};

// The tooltip for a point of the frame, as markup, or nothing.
QString tooltip_at(const Frame& frame, QPoint point);

}  // namespace borescope::gui
