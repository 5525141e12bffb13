#pragma once

#include "gui/model/session.h"
#include "gui/model/track_list.h"
#include "gui/timeline/canvas.h"

namespace borescope::gui {

// Paints the events and counters of tracks, for one frame. It works on columns of pixels, so what
// it costs does not depend on the number of events.
class LanePainter {
 public:
  LanePainter(const Session& session, const TrackList& tracks, const TimeScale& scale,
              Canvas& canvas);

  // Paints the part of a track, placed at `top`, that lies between `first_y` and `last_y`.
  void paint(const Track& track, int top, int first_y, int last_y);

 private:
  // What one column of a row shows.
  struct Cell {
    EventId event = kNone;
    trace::KindId kind = 0;
    bool is_dimmed = false;
  };

  void paint_lane(const Track& track, int top, int first_y, int last_y);
  void paint_loop(const trace::Lane& lane, int top, int height);
  void paint_summary(const Track& group, int top);
  void paint_counter(const trace::Counter& counter, int top, int height);
  void collect(trace::RowId row);
  void collect(const trace::TimeIndex& index, trace::RowId row, bool is_dimmed);
  void paint_cells(int top, int height, bool with_details);
  void decorate(const Cell& cell, const QRect& bar);
  void paint_instant(const Cell& cell, const QRect& bar);
  void paint_idle_loop(int top, int height);
  const QColor& hue_of(trace::KindId kind) const;
  QRgb colour_of(const Cell& cell, bool is_speck = false) const;
  int column_of(Time time) const;

  const Session& session_;
  const trace::Trace& trace_;
  const TrackList& tracks_;
  Canvas& canvas_;
  TimeRange view_;
  int left_;
  int width_;
  double columns_per_time_;

  static constexpr int kShades = 3;
  enum Strength : std::uint8_t { kFull, kPale, kEdge, kDimmed, kStrengths };
  QRgb colours_[kHueCount][kShades][kStrengths];
  std::vector<Cell> cells_;
  std::vector<QRgb> line_;
  std::vector<trace::Cluster> clusters_;
};

}  // namespace borescope::gui
