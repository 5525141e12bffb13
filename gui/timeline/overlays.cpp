// The ruler, and what is drawn over the tracks: selections, arrows and markers.

#include <QPainterPath>

#include "gui/model/names.h"
#include "gui/style/theme.h"
#include "gui/timeline/frame.h"

namespace borescope::gui {
namespace {

// The first of 1, 2, 5, 10, 20… nanoseconds that leaves room for a label.
Time tick_step(const Frame& frame) {
  constexpr double kLeastPixels = 105;
  const double least = std::min(kLeastPixels * frame.scale().time_per_pixel(), 1e18);
  for (Time power = 1;; power *= 10) {
    for (const Time step : {power, 2 * power, 5 * power}) {
      if (static_cast<double>(step) >= least) return step;
    }
  }
}

QColor translucent(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

// A moment or a range across all tracks, with a label on the ruler.
struct Marker {
  int left = 0;
  int right = 0;
  QString text;
  QColor colour;
  int edge_alpha = 255;
  int fill_alpha = 0;

  QRect tag(const Frame& frame, const QFontMetrics& metrics) const {
    const int width = metrics.horizontalAdvance(text) + 12;
    const int middle =
        (std::max(left, frame.header_width) + std::min(right, frame.size.width())) / 2;
    const int x = std::min(middle - width / 2, frame.size.width() - width);
    return {std::max(frame.header_width, x), 2, width, Frame::kRulerHeight - 5};
  }
};

std::vector<Marker> markers_in(const Frame& frame) {
  const Session& session = frame.session;
  std::vector<Marker> markers;
  const auto add = [&](TimeRange range, QString text, const QColor& colour, int fill_alpha) {
    if (range.to < session.view().from || range.from > session.view().to) return;
    if (text.isEmpty()) {
      text = range.length() > 0 ? duration_text(range.length())
                                : time_text(session.trace(), range.from);
    }
    markers.push_back({qFloor(frame.scale().x_of(range.from)), qFloor(frame.scale().x_of(range.to)),
                       text, colour, 255, fill_alpha});
  };
  for (const TimeRange& mark : session.marks()) add(mark, {}, theme().warning, 0);
  if (const auto range = session.range()) add(*range, {}, theme().accent, 30);
  if (const auto time = session.playhead())
    add({*time, *time}, session.playhead_label(), theme().good, 0);
  if (const auto x = frame.cursor_x) {
    Time precision = 1;
    while (precision <= tick_step(frame) / 500) precision *= 10;
    markers.push_back({*x, *x, time_text(session.trace(), frame.scale().time_at(*x), precision),
                       theme().faint_text, 90});
  }
  return markers;
}

void paint_marker(const Frame& frame, QPainter& painter, const Marker& marker) {
  const int height = frame.size.height();
  const QColor edge = translucent(marker.colour, marker.edge_alpha);
  if (marker.fill_alpha > 0) {
    painter.fillRect(marker.left, 0, marker.right - marker.left, height,
                     translucent(marker.colour, marker.fill_alpha));
  }
  painter.fillRect(marker.left, 0, 1, height, edge);
  if (marker.right != marker.left) painter.fillRect(marker.right, 0, 1, height, edge);
  const QRect tag = marker.tag(frame, painter.fontMetrics());
  painter.setPen(Qt::NoPen);
  painter.setBrush(marker.colour);
  painter.drawRoundedRect(tag, 3, 3);
  painter.setPen(theme().base);
  painter.drawText(tag, Qt::AlignCenter, marker.text);
}

void paint_outline(const Frame& frame, QPainter& painter, EventId event, const QPen& pen) {
  const Track& track = frame.tracks[frame.tracks.track_of(event)];
  const QRectF bar = frame.bar_of(event);
  const bool is_covered =
      track.top >= frame.fixed_height() && bar.center().y() < frame.scrolled_top();
  if (!track.shown || is_covered) return;
  painter.setPen(pen);
  painter.setBrush(Qt::NoBrush);
  const QRectF nearby(0, bar.top(), frame.size.width() + 4, bar.height());
  if (bar.intersects(nearby)) painter.drawRoundedRect(bar & nearby, 1.5, 1.5);
}

void paint_arrow(const Frame& frame, QPainter& painter, EventId from, EventId to,
                 const QColor& colour) {
  const QRectF source = frame.bar_of(from);
  const QRectF target = frame.bar_of(to);
  // Far ends are brought close, which keeps the curve cheap and its direction clear.
  const auto nearby = [&](double x, double y) {
    return QPointF(std::clamp<double>(x, frame.header_width - 60, frame.size.width() + 60),
                   std::clamp<double>(y, -60, frame.size.height() + 60));
  };
  // From the end of the cause, or from where the effect begins if the two overlap. A span is left
  // at its start then, which keeps the arrow off its label and those of its neighbours.
  const bool leaves_backwards =
      source.left() >= target.left() - 14 ||
      (frame.session.trace().kind_of(from).shape == trace::Shape::kSpan &&
       source.right() > target.left() && source.left() > frame.header_width);
  const double leaves_at =
      leaves_backwards ? source.left() : std::min(target.left() - 14, source.right());
  const QPointF start = nearby(leaves_at, source.center().y());
  const QPointF end = nearby(target.left(), target.center().y());
  const QPointF pull(std::clamp(std::abs(end.x() - start.x()) / 2, 22.0, 90.0), 0);
  QPainterPath curve(start);
  if (leaves_backwards) {
    const double side = std::min(start.x(), end.x()) - 24;
    curve.cubicTo({side, start.y()}, {side, end.y()}, end - QPointF(5, 0));
  } else {
    curve.cubicTo(start + pull, end - pull, end - QPointF(5, 0));
  }
  painter.strokePath(curve, QPen(colour, 1.5));
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawEllipse(start, 2.5, 2.5);
  const QPointF head[] = {end, end + QPointF(-7, -4), end + QPointF(-7, 4)};
  painter.drawPolygon(head, 3);
}

void paint_selection(const Frame& frame, QPainter& painter) {
  const EventId selection = frame.session.selection();
  if (frame.hovered_event != kNone && frame.hovered_event != selection) {
    paint_outline(frame, painter, frame.hovered_event, QPen(theme().faint_text, 1));
  }
  if (selection == kNone) return;
  const auto paint_relations = [&](const std::vector<trace::Relation>& relations, bool are_causes) {
    constexpr std::size_t kMostArrows = 12;
    const QColor colour = are_causes ? theme().cause : theme().accent;
    for (const trace::Relation& other :
         std::span(relations).first(std::min(relations.size(), kMostArrows))) {
      if (!frame.session.index()->includes(other.event)) continue;
      paint_outline(frame, painter, other.event, QPen(colour, 1.2));
      paint_arrow(frame, painter, are_causes ? other.event : selection,
                  are_causes ? selection : other.event, colour);
    }
  };
  paint_relations(frame.session.relations().effects, /*are_causes=*/false);
  paint_relations(frame.session.relations().causes, /*are_causes=*/true);
  paint_outline(frame, painter, selection, QPen(theme().text, 2));
}

}  // namespace

std::vector<Time> ruler_ticks(const Frame& frame) {
  const Time step = tick_step(frame);
  const TimeRange view = frame.session.view();
  const Time origin = frame.session.trace().origin;
  std::vector<Time> ticks;
  for (Time tick = view.from - (view.from - origin) % step; tick <= view.to; tick += step) {
    if (tick >= view.from) ticks.push_back(tick);
  }
  return ticks;
}

void paint_ruler(const Frame& frame, QPainter& painter) {
  constexpr int kHeight = Frame::kRulerHeight;
  painter.fillRect(0, 0, frame.size.width(), kHeight, theme().chrome);
  painter.fillRect(0, kHeight - 1, frame.size.width(), 1, theme().line);
  painter.setPen(theme().faint_text);
  painter.drawText(QRect(9, 0, frame.header_width - 9, kHeight), Qt::AlignVCenter,
                   duration_text(frame.session.view().length()) + " in view");
  QRegion taken(frame.size.width(), 0, frame.size.width(), kHeight);
  for (const Marker& marker : markers_in(frame)) taken += marker.tag(frame, painter.fontMetrics());
  for (const Time tick : ruler_ticks(frame)) {
    const int x = qFloor(frame.scale().x_of(tick));
    const QString text = time_text(frame.session.trace(), tick, tick_step(frame));
    painter.fillRect(x, 5, 1, kHeight - 5, theme().line);
    const QRect label(x + 4, 0, painter.fontMetrics().horizontalAdvance(text) + 2, kHeight);
    if (!taken.intersects(label)) painter.drawText(label, Qt::AlignVCenter, text);
  }
}

void paint_overlays(const Frame& frame, QPainter& painter) {
  const QRect plot(frame.header_width, 0, frame.size.width() - frame.header_width,
                   frame.size.height());
  painter.setClipRect(plot.adjusted(0, Frame::kRulerHeight, 0, 0));
  paint_selection(frame, painter);
  painter.setClipRect(plot);
  for (const Marker& marker : markers_in(frame)) paint_marker(frame, painter, marker);
}

}  // namespace borescope::gui
