#pragma once

#include <QPainter>
#include <optional>

#include "gui/model/session.h"
#include "gui/model/track_list.h"
#include "gui/timeline/canvas.h"

namespace borescope::gui {

// Where everything is in one picture of the timeline.
struct Frame {
  static constexpr int kRulerHeight = 22;
  static constexpr int kPinWidth = 20;

  const Session& session;
  const TrackList& tracks;
  QSize size;
  int header_width = 0;
  int scroll = 0;
  TrackId current_track = kNone;
  TrackId hovered_track = kNone;
  EventId hovered_event = kNone;
  std::optional<int> cursor_x;

  TimeScale scale() const {
    return {session.view(), double(header_width),
            std::max(1.0, double(size.width() - header_width))};
  }

  // Pinned tracks stay in place for as long as they leave room for the others.
  int fixed_height() const {
    return tracks.pinned_height() <= (size.height() - kRulerHeight) * 2 / 3 ? tracks.pinned_height()
                                                                            : 0;
  }
  int scrolled_top() const { return kRulerHeight + fixed_height(); }

  // Between positions in the track list and on the screen.
  int y_of(int position) const {
    return kRulerHeight + position - (position < fixed_height() ? 0 : scroll);
  }
  int position_at(int y) const { return y - kRulerHeight + (y < scrolled_top() ? 0 : scroll); }

  TrackId track_at(int y) const;
  EventId event_at(QPoint point) const;
  QRectF bar_of(EventId event) const;
};

// Paints a whole frame into the canvas.
void paint_frame(const Frame& frame, Canvas& canvas);

// Its parts.
std::vector<Time> ruler_ticks(const Frame& frame);
void paint_ruler(const Frame& frame, QPainter& painter);
void paint_header(const Frame& frame, TrackId track, QPainter& painter);
void paint_overlays(const Frame& frame, QPainter& painter);

}  // namespace borescope::gui
