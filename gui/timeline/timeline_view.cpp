#include "gui/timeline/timeline_view.h"

#include <QApplication>
#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

bool is_movement(const QKeyEvent& event) {
  const int key = event.key();
  return event.modifiers() == Qt::NoModifier &&
         (key == Qt::Key_W || key == Qt::Key_A || key == Qt::Key_S || key == Qt::Key_D);
}

}  // namespace

TimelineView::TimelineView(Session& session) : session_(session) {
  setObjectName("timeline");
  setAccessibleName("Timeline");
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::StrongFocus);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  viewport()->setMouseTracking(true);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
  for (const auto signal : {&Session::view_changed, &Session::range_changed,
                            &Session::markers_changed, &Session::matches_changed}) {
    connect(&session, signal, viewport(), qOverload<>(&QWidget::update));
  }
  connect(&session, &Session::selection_changed, this, [this] {
    kept_in_view_ = kNone;
    if (session_.selection() != kNone) current_track_ = tracks_.track_of(session_.selection());
    viewport()->update();
  });
  connect(&session, &Session::document_changed, this, &TimelineView::adopt_document);
  connect(&session, &Session::filter_changed, this, &TimelineView::lay_out);
  connect(&session, &Session::reveal_requested, this, &TimelineView::reveal);
  connect(verticalScrollBar(), &QScrollBar::actionTriggered, this,
          [this] { kept_in_view_ = kNone; });
}

Frame TimelineView::frame() const {
  Frame frame = {.session = session_,
                 .tracks = tracks_,
                 .size = viewport()->size(),
                 .header_width = header_width_,
                 .scroll = verticalScrollBar()->value(),
                 .current_track = current_track_};
  if (!pointer_ || !session_.document()) return frame;
  if (pointer_->x() < header_width_) {
    frame.hovered_track = frame.track_at(pointer_->y());
  } else if (drag_ == Drag::kNothing) {
    frame.cursor_x = pointer_->x();
    frame.hovered_event = frame.event_at(*pointer_);
  }
  return frame;
}

void TimelineView::set_header_width(int width) {
  header_width_ = std::clamp(width, 90, 600);
  viewport()->update();
  emit header_width_changed();
}

void TimelineView::adopt_document() {
  const auto& document = session_.document();
  TrackList tracks = document ? TrackList(document->trace) : TrackList();
  const bool is_reload = document && document->path == path_;
  if (is_reload) tracks.copy_state(tracks_);
  tracks_ = std::move(tracks);
  path_ = document ? document->path : QString();
  current_track_ = kept_in_view_ = kNone;
  drag_ = Drag::kNothing;
  canvas_.forget_labels();
  lay_out();
  if (!is_reload) verticalScrollBar()->setValue(0);
}

void TimelineView::change_tracks(const std::function<void(TrackList&)>& change) {
  kept_in_view_ = kNone;
  change(tracks_);
  lay_out();
}

void TimelineView::lay_out() {
  if (!session_.document()) return;
  const int row_height = fontMetrics().height() + 3;
  tracks_.lay_out(*session_.index(), session_.hidden_categories(), row_height);
  if (current_track_ != kNone && !tracks_[current_track_].shown) current_track_ = kNone;
  const int room = viewport()->height() - Frame::kRulerHeight;
  verticalScrollBar()->setRange(0, std::max(0, tracks_.height() - room));
  verticalScrollBar()->setPageStep(room - frame().fixed_height());
  verticalScrollBar()->setSingleStep(row_height);
  viewport()->update();
}

void TimelineView::scroll_to(int top, int bottom) {
  const Frame now = frame();
  if (top < now.fixed_height()) return;
  const int least = bottom - (now.size.height() - Frame::kRulerHeight);
  verticalScrollBar()->setValue(std::min(std::max(now.scroll, least), top - now.fixed_height()));
}

void TimelineView::reveal(EventId event) {
  change_tracks([&](TrackList& tracks) { tracks.unfold_to(event); });
  current_track_ = tracks_.track_of(event);
  kept_in_view_ = event;
  const int middle = tracks_.middle_of(event);
  const int margin = tracks_.row_height() * 3 / 2;
  const int fixed = frame().fixed_height();
  if (middle >= fixed) scroll_to(std::max(middle - margin, fixed), middle + margin);
}

void TimelineView::set_current_track(TrackId id) {
  current_track_ = id;
  kept_in_view_ = kNone;
  scroll_to(tracks_[id].top,
            tracks_[id].top + std::min(tracks_[id].height, viewport()->height() / 2));
  viewport()->update();
}

void TimelineView::move_by_key(int key, double seconds) {
  const TimeScale scale = frame().scale();
  const EventId selection = session_.selection();
  Time anchor = scale.range.middle();
  if (pointer_) {
    anchor = scale.time_at(pointer_->x());
  } else if (selection != kNone && scale.range.contains(session_.trace().starts[selection])) {
    anchor = session_.trace().starts[selection];
  }
  constexpr double kDoublingsPerSecond = 5;
  constexpr double kViewsPerSecond = 1.2;
  const double step = key == Qt::Key_W || key == Qt::Key_A ? -seconds : seconds;
  if (key == Qt::Key_W || key == Qt::Key_S) {
    session_.zoom(std::exp2(step * kDoublingsPerSecond), anchor);
  } else {
    session_.pan(step * kViewsPerSecond);
  }
}

bool TimelineView::event(QEvent* event) {
  // Held keys move smoothly here, instead of repeating their menu entries.
  if (event->type() == QEvent::ShortcutOverride && is_movement(*static_cast<QKeyEvent*>(event))) {
    event->accept();
    return true;
  }
  if (event->type() == QEvent::FontChange) lay_out();
  return QAbstractScrollArea::event(event);
}

bool TimelineView::viewportEvent(QEvent* event) {
  if (!session_.document()) return QAbstractScrollArea::viewportEvent(event);
  if (event->type() == QEvent::Leave) {
    hover(std::nullopt);
  } else if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), tooltip_at(frame(), help->pos()), viewport(),
                       QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
    return true;
  } else if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() != Qt::ZoomNativeGesture) return false;
    session_.zoom(std::exp(-gesture->value()), frame().scale().time_at(gesture->position().x()));
    return true;
  }
  return QAbstractScrollArea::viewportEvent(event);
}

void TimelineView::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  if (!session_.document()) return painter.fillRect(viewport()->rect(), theme().base);
  QFont small = font();
  small.setPixelSize(fontInfo().pixelSize() - 1);
  canvas_.prepare(viewport()->size(), devicePixelRatioF(), small);
  paint_frame(frame(), canvas_);
  painter.drawImage(0, 0, canvas_.image());
  if (tracks_.shown().empty()) {
    painter.setPen(theme().faint_text);
    painter.drawText(viewport()->rect().adjusted(header_width_, 0, 0, 0), Qt::AlignCenter,
                     session_.document()->legend.empty()
                         ? "This trace has no events to put on a timeline."
                         : "Every category is hidden. Click one in the legend below.");
  }
}

void TimelineView::resizeEvent(QResizeEvent*) {
  lay_out();
  if (kept_in_view_ == kNone) return;
  verticalScrollBar()->setValue(0);
  reveal(kept_in_view_);
}

void TimelineView::scrollContentsBy(int, int) {
  viewport()->update();
}

bool TimelineView::is_on_header_edge(QPoint point) const {
  return point.x() >= header_width_ - 3 && point.x() <= header_width_;
}

void TimelineView::hover(std::optional<QPoint> point) {
  pointer_ = point;
  viewport()->setCursor(drag_ == Drag::kPan                  ? Qt::ClosedHandCursor
                        : point && is_on_header_edge(*point) ? Qt::SplitHCursor
                                                             : Qt::ArrowCursor);
  viewport()->update();
}

void TimelineView::click_header(QPoint point) {
  const TrackId id = frame().track_at(point.y());
  if (id == kNone) return;
  current_track_ = id;
  change_tracks([&](TrackList& tracks) {
    if (point.x() >= header_width_ - Frame::kPinWidth) {
      tracks[id].pinned = !tracks[id].pinned;
    } else if (tracks[id].can_fold) {
      tracks[id].folded = !tracks[id].folded;
    }
  });
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  if (!session_.document()) return;
  drag_point_ = event->pos();
  drag_time_ = frame().scale().time_at(drag_point_.x());
  if (event->button() == Qt::RightButton) {
    const Frame before = frame();
    if (const EventId found = before.event_at(drag_point_); found != kNone) session_.select(found);
    current_track_ = before.track_at(drag_point_.y());
  } else if (event->button() == Qt::MiddleButton || event->modifiers() & Qt::ShiftModifier) {
    drag_ = Drag::kPan;
  } else if (is_on_header_edge(drag_point_)) {
    drag_ = Drag::kHeaderEdge;
  } else if (drag_point_.x() < header_width_) {
    click_header(drag_point_);
  } else {
    drag_ = Drag::kClick;
  }
  hover(drag_point_);
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  if (!session_.document()) return;
  const QPoint moved = event->pos() - drag_point_;
  if (drag_ == Drag::kClick && std::abs(moved.x()) > 4) drag_ = Drag::kRange;
  if (drag_ == Drag::kRange) {
    const Time time = frame().scale().time_at(event->pos().x());
    session_.set_range(TimeRange{std::min(time, drag_time_), std::max(time, drag_time_)});
  } else if (drag_ == Drag::kPan) {
    kept_in_view_ = kNone;
    session_.pan(-moved.x() / frame().scale().width);
    verticalScrollBar()->setValue(verticalScrollBar()->value() - moved.y());
    drag_point_ = event->pos();
  } else if (drag_ == Drag::kHeaderEdge) {
    set_header_width(event->pos().x());
  }
  hover(event->pos());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  if (std::exchange(drag_, Drag::kNothing) == Drag::kClick) {
    session_.set_range(std::nullopt);
    session_.select(frame().event_at(drag_point_));
  }
  hover(event->pos());
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!session_.document() || event->button() != Qt::LeftButton) return;
  if (event->pos().x() < header_width_) return mousePressEvent(event);
  session_.select(frame().event_at(event->pos()));
  session_.activate_selection();
}

void TimelineView::wheelEvent(QWheelEvent* event) {
  if (!session_.document()) return;
  // A touchpad reports pixels, and a wheel 120 for each notch.
  QPointF pixels = event->pixelDelta().isNull() ? QPointF(event->angleDelta()) / 2
                                                : QPointF(event->pixelDelta());
  const TimeScale scale = frame().scale();
  if (event->modifiers() & Qt::ControlModifier) {
    return session_.zoom(std::exp2(-pixels.y() / 120), scale.time_at(event->position().x()));
  }
  if (event->modifiers() & Qt::ShiftModifier && pixels.x() == 0) pixels = pixels.transposed();
  kept_in_view_ = kNone;
  session_.pan(-pixels.x() / scale.width);
  verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(pixels.y()));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  if (!is_movement(*event) || !session_.document())
    return QAbstractScrollArea::keyPressEvent(event);
  if (!held_keys_.insert(event->key()).second) return;
  constexpr double kTapSeconds = 0.04;
  move_by_key(event->key(), kTapSeconds);
  key_clock_.start();
  key_timer_.start(16, Qt::PreciseTimer, this);
}

void TimelineView::keyReleaseEvent(QKeyEvent* event) {
  if (!event->isAutoRepeat()) held_keys_.erase(event->key());
}

void TimelineView::focusOutEvent(QFocusEvent*) {
  held_keys_.clear();
}

void TimelineView::timerEvent(QTimerEvent*) {
  if (held_keys_.empty() || !session_.document()) return key_timer_.stop();
  const double seconds = std::min(static_cast<double>(key_clock_.restart()) / 1000, 0.1);
  for (const int key : held_keys_) move_by_key(key, seconds);
}

}  // namespace borescope::gui
