#include "gui/timeline/overview.h"

#include <QMouseEvent>

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {

Overview::Overview(TimelineView& view) : view_(view), session_(view.session()) {
  setObjectName("overview");
  setAccessibleName("Overview of the whole trace");
  setFixedHeight(fontMetrics().height() * 2 + 4);
  const auto start_over = [this] {
    activity_ = {};
    update();
  };
  connect(&session_, &Session::document_changed, this, start_over);
  connect(&view, &TimelineView::header_width_changed, this, start_over);
  for (const auto signal : {&Session::view_changed, &Session::selection_changed}) {
    connect(&session_, signal, this, qOverload<>(&QWidget::update));
  }
}

TimeScale Overview::scale() const {
  TimeScale scale = view_.frame().scale();
  scale.range = session_.document()->bounds();
  return scale;
}

void Overview::draw_activity() {
  const Document& document = *session_.document();
  is_dark_ = theme().is_dark;
  activity_ = QPixmap(size() * devicePixelRatioF());
  activity_.setDevicePixelRatio(devicePixelRatioF());
  activity_.fill(theme().base);
  QPainter painter(&activity_);
  painter.fillRect(0, 0, view_.header_width(), height(), theme().chrome);
  painter.setPen(theme().faint_text);
  painter.setFont(font());
  painter.drawText(QRect(9, 0, view_.header_width() - 12, height() - 1), Qt::AlignVCenter,
                   counted_text(document.trace.entry_count, "event") + "\nover " +
                       duration_text(document.trace.end - document.trace.start));
  if (document.activity.empty()) return;

  std::vector<float> totals(document.activity.front().size());
  for (const std::vector<float>& profile : document.activity) {
    for (std::size_t at = 0; at < totals.size(); ++at) totals[at] += std::max(profile[at], 0.0F);
  }
  const float peak = std::max(std::ranges::max(totals), 1.0F);
  const double left = scale().x_of(document.trace.start);
  const double step =
      (scale().x_of(document.trace.end) - left) / static_cast<double>(totals.size());
  for (std::size_t at = 0; at < totals.size(); ++at) {
    if (totals[at] < 0.001) continue;
    // The square root keeps light activity visible beside a peak.
    const double column = std::max(1.0, std::sqrt(totals[at] / peak) * (height() - 5.0));
    double bottom = height() - 1;
    for (std::size_t hue = 0; hue < document.activity.size(); ++hue) {
      const double part = column * std::max(document.activity[hue][at], 0.0F) / totals[at];
      bottom -= part;
      painter.fillRect(
          QRectF(left + step * static_cast<double>(at), bottom, std::max(step, 1.0), part),
          theme().hues[hue]);
    }
  }
}

void Overview::paintEvent(QPaintEvent*) {
  if (!session_.document()) return;
  if (activity_.size() != size() * devicePixelRatioF() || is_dark_ != theme().is_dark) {
    draw_activity();
  }
  QPainter painter(this);
  painter.drawPixmap(0, 0, activity_);
  const int edge = view_.header_width();
  if (session_.view() != session_.document()->bounds()) {
    const int left = qFloor(scale().x_of(session_.view().from));
    const int right = std::max(qCeil(scale().x_of(session_.view().to)), left + 3);
    QColor veil = theme().band;
    veil.setAlpha(150);
    painter.fillRect(edge, 0, left - edge, height(), veil);
    painter.fillRect(right, 0, width() - right, height(), veil);
    painter.setPen(theme().accent);
    painter.drawRect(left, 0, right - left - 1, height() - 2);
  }
  if (session_.selection() != kNone) {
    const TimeRange extent = session_.extent_of(session_.selection());
    const int left = qFloor(scale().x_of(extent.from));
    painter.fillRect(left, 1, std::max(qCeil(scale().x_of(extent.to)) - left, 3), 2, theme().text);
  }
  painter.fillRect(edge - 1, 0, 1, height(), theme().line);
  painter.fillRect(0, height() - 1, width(), 1, theme().line);
}

void Overview::mousePressEvent(QMouseEvent* event) {
  press_x_ = event->pos().x();
  has_moved_ = false;
  view_at_press_ = session_.view();
}

void Overview::mouseMoveEvent(QMouseEvent* event) {
  has_moved_ = has_moved_ || std::abs(event->pos().x() - press_x_) > 2;
  if (!has_moved_ || !session_.document()) return;
  const Time pressed = scale().time_at(press_x_);
  const Time now = scale().time_at(event->pos().x());
  if (view_at_press_.contains(pressed) && view_at_press_ != session_.document()->bounds()) {
    session_.set_view({now - (pressed - view_at_press_.from), now + (view_at_press_.to - pressed)});
  } else {
    session_.set_view({std::min(pressed, now), std::max(pressed, now)});
  }
}

void Overview::mouseReleaseEvent(QMouseEvent*) {
  if (has_moved_ || !session_.document() || press_x_ < view_.header_width()) return;
  session_.centre_on(scale().time_at(press_x_));
}

void Overview::mouseDoubleClickEvent(QMouseEvent*) {
  if (session_.document()) session_.set_view(session_.document()->bounds());
}

}  // namespace borescope::gui
