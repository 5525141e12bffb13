#include "gui/timeline/frame.h"

#include "gui/model/names.h"
#include "gui/style/theme.h"
#include "gui/timeline/lane_painter.h"

namespace borescope::gui {
namespace {

// Calls `visit(track, first_y, last_y)` for what is in view, with the band that it may paint in.
void for_each_visible(const Frame& frame, const std::function<void(TrackId, int, int)>& visit) {
  for (const auto& [top, bottom] : {std::pair(Frame::kRulerHeight, frame.scrolled_top()),
                                    {frame.scrolled_top(), frame.size.height()}}) {
    if (bottom <= top) continue;
    const int position = frame.position_at(top);
    for (const TrackId track : frame.tracks.between(position, position + bottom - top)) {
      visit(track, top, bottom);
    }
  }
}

void paint_background(const Frame& frame, QPainter& painter) {
  const TimeScale scale = frame.scale();
  const int width = frame.size.width();
  const int height = frame.size.height();
  const int end = std::clamp(qRound(scale.x_of(frame.session.trace().end)) + 1, frame.header_width,
                             std::max(width, frame.header_width));
  painter.fillRect(0, 0, frame.header_width, height, theme().chrome);
  painter.fillRect(frame.header_width, 0, end - frame.header_width, height, theme().base);
  painter.fillRect(end, 0, width - end, height, theme().chrome);
  for (const Time tick : ruler_ticks(frame)) {
    painter.fillRect(qFloor(scale.x_of(tick)), 0, 1, height, theme().grid);
  }
  for_each_visible(frame, [&](TrackId id, int top, int bottom) {
    const Track& track = frame.tracks[id];
    const QRect band(0, top, width, bottom - top);
    const QRect area(0, frame.y_of(track.top), width, track.height);
    if (track.is_group()) {
      const bool is_process = track.type == Track::Type::kProcess;
      painter.fillRect(area & band, is_process ? theme().band : theme().tint(theme().band, 0.7));
    }
    painter.fillRect(QRect(0, area.bottom(), width, 1) & band, theme().tint(theme().line, 0.6));
  });
}

void paint_fold_arrow(QPainter& painter, QPointF centre, bool folded) {
  const QPointF along = folded ? QPointF(2, 0) : QPointF(0, 2);
  const QPointF across = along.transposed() * 1.8;
  const QPointF corners[] = {centre - along - across, centre + along, centre - along + across};
  painter.setPen(QPen(theme().faint_text, 1.4));
  painter.drawPolyline(corners, 3);
}

void paint_pin(QPainter& painter, QPointF centre, bool pinned) {
  const QColor colour = pinned ? theme().accent : theme().faint_text;
  painter.setPen(QPen(colour, 1.2));
  painter.setBrush(pinned ? QBrush(colour) : Qt::NoBrush);
  painter.drawRect(QRectF(centre.x() - 2, centre.y() - 5, 4, 6));
  painter.drawLine(centre + QPointF(-4, 1), centre + QPointF(4, 1));
  painter.drawLine(centre + QPointF(0, 1), centre + QPointF(0, 6));
}

QString note_of(const Frame& frame, const Track& track) {
  if (track.type != Track::Type::kCounter) return track.note;
  const trace::Counter& counter = frame.session.trace().counters[track.subject];
  return "≤ " + counter_value_text(counter, counter.highest());
}

}  // namespace

TrackId Frame::track_at(int y) const {
  if (y < kRulerHeight) return kNone;
  const std::span<const TrackId> found = tracks.between(position_at(y), position_at(y) + 1);
  return found.empty() ? kNone : found.front();
}

EventId Frame::event_at(QPoint point) const {
  const TrackId id = track_at(point.y());
  if (id == kNone || point.x() < header_width || tracks[id].type != Track::Type::kLane)
    return kNone;
  const trace::Trace& trace = session.trace();
  const Track& track = tracks[id];
  const trace::Lane& lane = trace.lanes[track.subject];
  const Time time = scale().time_at(point.x() + 0.5);
  const auto near = [&](std::uint32_t depth, double pixels) {
    const trace::RowId row = lane.first_row + depth;
    const EventId last = trace.row_starts[row + 1] - 1;
    if (time > trace.end && trace.kind_of(last).unfinished && session.index()->includes(last)) {
      return last;
    }
    return session.index()->event_near(row, time, Time(pixels * scale().time_per_pixel()));
  };
  constexpr double kReach = 4;
  if (lane.role == trace::LaneRole::kLoop) {
    for (std::uint32_t depth = lane.row_count; depth-- > 0;) {
      if (const EventId event = near(depth, depth == 0 ? kReach : 0); event != kNone) return event;
    }
    return kNone;
  }
  const int offset = position_at(point.y()) - track.top - TrackList::kLanePadding;
  return near(std::clamp<int>(offset / tracks.row_height(), 0, int(track.rows) - 1), kReach);
}

QRectF Frame::bar_of(EventId event) const {
  const trace::Trace& trace = session.trace();
  const trace::Kind& kind = trace.kind_of(event);
  const int height = tracks.row_height() - 1;
  const double left = std::floor(scale().x_of(trace.starts[event]));
  const bool is_open = kind.unfinished && trace.end_of(event) == trace.end;
  const double right = is_open ? size.width() : std::floor(scale().x_of(trace.end_of(event)));
  const int top = y_of(tracks.middle_of(event)) - tracks.row_height() / 2;
  const QRectF bar(left, top, std::max(right - left, 1.0), height);
  return kind.shape == trace::Shape::kInstant ? bar.adjusted(-6, 1, 6, -1) : bar;
}

void paint_header(const Frame& frame, TrackId id, QPainter& painter) {
  constexpr int kIndent = 9;
  const Track& track = frame.tracks[id];
  const int row_height = frame.tracks.row_height();
  const int top = frame.y_of(track.top);
  if (id == frame.current_track) {
    painter.fillRect(0, top, frame.header_width, track.height - 1,
                     theme().tint(theme().accent, 0.16));
  }
  // The name of a tall lane stays in view.
  const int first_line = track.type == Track::Type::kLane ? row_height + 3 : track.height;
  const int band_top = painter.clipBoundingRect().toRect().top();
  QRect line(18 + track.depth * kIndent,
             std::max(top, std::min(band_top, top + track.height - first_line)), 0, first_line);
  line.setRight(frame.header_width - 7);
  const double middle = line.top() + line.height() / 2.0;
  if (track.can_fold) paint_fold_arrow(painter, {line.left() - 9.0, middle}, track.folded);
  const bool has_pin = track.pinned || id == frame.hovered_track;
  if (has_pin) {
    paint_pin(painter, {frame.header_width - Frame::kPinWidth / 2.0 - 1, middle}, track.pinned);
    line.setRight(frame.header_width - Frame::kPinWidth - 2);
  }

  const trace::Lane* lane =
      track.type == Track::Type::kLane ? &frame.session.trace().lanes[track.subject] : nullptr;
  // A healthy program leaves some of the engine's tasks behind too.
  const bool is_alarm =
      lane && frame.session.document()->diagnosis.verdict != diagnose::Verdict::kOk &&
      (lane->role == trace::LaneRole::kNeverRan || lane->role == trace::LaneRole::kPendingPromises);
  const QFont plain = painter.font();
  QFont font = plain;
  font.setBold(track.is_group());
  painter.setFont(font);
  painter.setPen(is_alarm ? theme().danger : theme().text);
  const QString name = painter.fontMetrics().elidedText(track.name, Qt::ElideMiddle, line.width());
  const int room = line.width() - painter.fontMetrics().horizontalAdvance(name) - 8;
  painter.drawText(line, Qt::AlignVCenter | Qt::TextSingleLine, name);
  painter.setFont(plain);
  painter.setPen(theme().faint_text);
  if (const QString note = note_of(frame, track);
      painter.fontMetrics().horizontalAdvance(note) <= room) {
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight | Qt::TextSingleLine, note);
  }
  if (lane && track.can_fold && track.rows < lane->row_count) {
    line.moveBottom(top + track.height - 2);
    painter.drawText(line, Qt::AlignVCenter,
                     counted_text(lane->row_count - track.rows, "more row"));
  }
}

void paint_frame(const Frame& frame, Canvas& canvas) {
  QPainter painter(&canvas.image());
  painter.setFont(canvas.font());
  paint_background(frame, painter);
  LanePainter lanes(frame.session, frame.tracks, frame.scale(), canvas);
  painter.setRenderHint(QPainter::Antialiasing);
  for_each_visible(frame, [&](TrackId id, int top, int bottom) {
    lanes.paint(frame.tracks[id], frame.y_of(frame.tracks[id].top), top, bottom);
    painter.setClipRect(0, top, frame.header_width, bottom - top);
    paint_header(frame, id, painter);
  });
  painter.setClipping(false);
  if (frame.fixed_height() > 0) {
    painter.fillRect(0, frame.scrolled_top() - 1, frame.size.width(), 1, theme().faint_text);
  }
  paint_ruler(frame, painter);
  painter.fillRect(frame.header_width - 1, 0, 1, frame.size.height(), theme().line);
  paint_overlays(frame, painter);
}

}  // namespace borescope::gui
