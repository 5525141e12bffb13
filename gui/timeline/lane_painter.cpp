#include "gui/timeline/lane_painter.h"

#include "core/trace/activity.h"
#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using trace::LaneRole;

constexpr std::uint32_t kNotPumpingLabel = kNone;
constexpr double kPaleStrength = 0.3;

// Calls `visit(first, last)` for each run of cells that show the same event.
template <typename Cells, typename Visit>
void for_each_run(const Cells& cells, Visit visit) {
  const auto count = static_cast<int>(cells.size());
  for (int first = 0, last = 0; first < count; first = last) {
    while (last < count && cells[last].event == cells[first].event) ++last;
    visit(first, last);
  }
}

}  // namespace

LanePainter::LanePainter(const Session& session, const TrackList& tracks, const TimeScale& scale,
                         Canvas& canvas)
    : session_(session),
      trace_(session.trace()),
      tracks_(tracks),
      canvas_(canvas),
      view_(scale.range),
      left_(canvas.to_device(scale.left)),
      width_(canvas.to_device(scale.width)),
      columns_per_time_(width_ / static_cast<double>(view_.length())),
      cells_(width_),
      line_(width_) {
  for (int hue = 0; hue < kHueCount; ++hue) {
    for (int shade = 0; shade < kShades; ++shade) {
      const QColor colour = theme().tint(theme().hues[hue], 1 - 0.14 * shade);
      colours_[hue][shade][kFull] = colour.rgb();
      colours_[hue][shade][kPale] = theme().tint(theme().hues[hue], kPaleStrength).rgb();
      colours_[hue][shade][kEdge] = theme().hues[hue].darker(theme().is_dark ? 75 : 125).rgb();
      colours_[hue][shade][kDimmed] = theme().tint(theme().faint_text, 0.2 - 0.03 * shade).rgb();
    }
  }
}

void LanePainter::paint(const Track& track, int top, int first_y, int last_y) {
  canvas_.set_clip(canvas_.to_device(first_y), canvas_.to_device(last_y));
  if (track.type == Track::Type::kLane) {
    paint_lane(track, top + TrackList::kLanePadding, first_y, last_y);
  } else if (track.type == Track::Type::kCounter) {
    paint_counter(trace_.counters[track.subject], top + 3, track.height - 4);
  } else if (track.folded) {
    paint_summary(track, top);
  }
}

void LanePainter::paint_lane(const Track& track, int top, int first_y, int last_y) {
  const trace::Lane& lane = trace_.lanes[track.subject];
  const int height = tracks_.row_height();
  if (lane.role == LaneRole::kLoop) return paint_loop(lane, top, height - 1);
  for (int depth = std::max(0, (first_y - top) / height);
       depth < static_cast<int>(track.rows) && top + depth * height < last_y; ++depth) {
    std::ranges::fill(cells_, Cell());
    collect(lane.first_row + depth);
    paint_cells(top + depth * height, height - 1, /*with_details=*/true);
  }
}

// Waits are drawn over the turns that they are part of. Where they are too short to see, the
// strength of the colour says how much of the time was work.
void LanePainter::paint_loop(const trace::Lane& lane, int top, int height) {
  constexpr std::uint32_t kMostRows = 8;
  std::ranges::fill(cells_, Cell());
  std::vector<float> work(width_);
  for (std::uint32_t depth = 0; depth < std::min(lane.row_count, kMostRows); ++depth) {
    collect(lane.first_row + depth);
    for (const trace::Cluster& cluster : clusters_) {
      trace::add_work(cluster, depth == 0, view_.from, 1 / columns_per_time_, work);
    }
  }
  paint_idle_loop(top, height);
  paint_cells(top, height, /*with_details=*/true);
  if (session_.matches()) return;
  for_each_run(cells_, [&](int first, int last) {
    const bool is_blend = cells_[first].event != kNone && last - first <= canvas_.to_device(2);
    for (int x = first; x < last; ++x) {
      const double strength = kPaleStrength + (1 - kPaleStrength) * std::clamp(work[x], 0.0F, 1.0F);
      line_[x] = is_blend ? theme().tint(hue_of(cells_[x].kind), strength).rgb() : 0;
    }
  });
  canvas_.fill_columns(left_, line_, canvas_.to_device(top), canvas_.to_device(top + height));
}

const QColor& LanePainter::hue_of(trace::KindId kind) const {
  return theme().hues[session_.document()->hues[trace_.kinds[kind].category]];
}

void LanePainter::paint_summary(const Track& group, int top) {
  constexpr int kMostLanes = 8;
  std::ranges::fill(cells_, Cell());
  int lanes = 0;
  for (auto id = static_cast<TrackId>(&group - &tracks_[0]);
       id < group.after_children && lanes < kMostLanes; ++id) {
    if (tracks_[id].type != Track::Type::kLane) continue;
    const trace::Lane& lane = trace_.lanes[tracks_[id].subject];
    if (!trace::is_nested(lane.role) || lane.role == LaneRole::kLoop) continue;
    collect(lane.first_row);
    ++lanes;
  }
  paint_cells(top + group.height / 3, group.height / 3, /*with_details=*/false);
}

int LanePainter::column_of(Time time) const {
  return static_cast<int>(std::clamp(static_cast<double>(time - view_.from) * columns_per_time_,
                                     0.0, static_cast<double>(width_)));
}

void LanePainter::collect(trace::RowId row) {
  const std::shared_ptr<const Matches>& matches = session_.matches();
  collect(*session_.index(), row, /*is_dimmed=*/matches != nullptr);
  if (matches) collect(*matches->index, row, /*is_dimmed=*/false);
}

void LanePainter::collect(const trace::TimeIndex& index, trace::RowId row, bool is_dimmed) {
  // What a search has dimmed is only context, and leaves half of the frame's time to the matches.
  const double columns = std::max(1.0, canvas_.ratio()) * (is_dimmed ? 2 : 1);
  const auto resolution = static_cast<Time>(columns / columns_per_time_);
  index.query(row, std::min(view_.from, trace_.end), view_.to, resolution, clusters_);
  int free_from = 0;
  for (const trace::Cluster& cluster : clusters_) {
    const bool is_open = cluster.end == trace_.end && trace_.kinds[cluster.kind].unfinished;
    if (!is_open && cluster.end < view_.from) continue;
    const int first = column_of(cluster.start);
    const int last =
        is_open ? width_ : std::min(std::max(column_of(cluster.end), first + 1), width_);
    for (int x = std::max(first, free_from); x < last; ++x) {
      cells_[x] = {cluster.longest, cluster.kind, is_dimmed};
    }
    free_from = std::max(free_from, last);
  }
}

QRgb LanePainter::colour_of(const Cell& cell, bool is_speck) const {
  const trace::Kind& kind = trace_.kinds[cell.kind];
  // Shades tell neighbours of one category apart.
  const bool has_shades = kind.role == LaneRole::kStack || kind.role == LaneRole::kAsync;
  const Strength strength = cell.is_dimmed                    ? kDimmed
                            : is_speck                        ? kEdge
                            : kind.waiting || kind.unfinished ? kPale
                                                              : kFull;
  return colours_[session_.document()->hues[kind.category]][has_shades ? cell.kind % kShades : 0]
                 [strength];
}

void LanePainter::paint_cells(int top, int height, bool with_details) {
  const int device_top = canvas_.to_device(top);
  const int device_height = canvas_.to_device(top + height) - device_top;
  const int narrowest_parted = canvas_.to_device(4);
  bool is_empty = true;
  for_each_run(cells_, [&](int first, int last) {
    const Cell& cell = cells_[first];
    const bool is_bar =
        cell.event != kNone && trace_.kinds[cell.kind].shape != trace::Shape::kInstant;
    // A lone hairline needs a stronger colour to be seen.
    const bool is_speck = last - first <= 2 && (first == 0 || cells_[first - 1].event == kNone) &&
                          (last == width_ || cells_[last].event == kNone);
    is_empty = is_empty && cell.event == kNone;
    std::fill(&line_[first], &line_[first] + (last - first),
              is_bar ? colour_of(cell, is_speck) : 0);
    if (last - first >= narrowest_parted && last < width_) line_[last - 1] = 0;
  });
  if (is_empty) return;
  canvas_.fill_columns(left_, line_, device_top, device_top + device_height);
  if (!with_details) return;
  int instants_from = 0;
  for_each_run(cells_, [&](int first, int last) {
    const Cell& cell = cells_[first];
    if (cell.event == kNone) return;
    const QRect bar(left_ + first, device_top, last - first, device_height);
    if (trace_.kinds[cell.kind].shape != trace::Shape::kInstant) return decorate(cell, bar);
    if (first < instants_from && cell.is_dimmed == (session_.matches() != nullptr)) return;
    instants_from = first + narrowest_parted;
    paint_instant(cell, bar);
  });
}

void LanePainter::decorate(const Cell& cell, const QRect& bar) {
  const trace::Kind& kind = trace_.kinds[cell.kind];
  const int padding = canvas_.to_device(4);
  const bool has_label = bar.width() >= canvas_.to_device(26);
  if (!has_label && !kind.unfinished) return;
  const QImage& label = canvas_.label(cell.kind, [&] { return bar_text(trace_, kind); });
  QRect inside = bar.adjusted(padding, 0, -padding / 2, 0);
  if (kind.unfinished) {
    // Stripes, a hard start and an arrowhead say "open" without colour.
    const QRgb strong = cell.is_dimmed ? theme().line.rgb() : theme().danger.rgb();

    const int half = bar.height() / 2;
    inside.setRight(bar.right() - 2 * half);
    canvas_.hatch(
        bar.adjusted(has_label ? label.width() + 2 * padding : 0, 0, 0, 0),
        cell.is_dimmed ? theme().line.rgb() : theme().tint(hue_of(cell.kind), 0.85).rgb());
    canvas_.fill(QRect(bar.left(), bar.top(), padding / 2, bar.height()), strong);
    for (int y = 0; y < bar.height(); ++y) {
      const int length = half - std::abs(y - half);
      canvas_.fill(QRect(bar.right() - half, bar.top() + y, half + 1, 1), theme().base.rgb());
      canvas_.fill(QRect(bar.right() - half, bar.top() + y, length + 1, 1), strong);
    }
  }
  if (!has_label || inside.isEmpty()) return;
  const bool is_faint = cell.is_dimmed || (kind.waiting && !kind.unfinished);
  canvas_.draw_label(label, inside, (is_faint ? theme().faint_text : theme().text).rgb());
}

// A diamond, whose edge keeps it apart from what it overlaps.
void LanePainter::paint_instant(const Cell& cell, const QRect& bar) {
  const int radius = bar.height() * 3 / 10;
  const bool is_error = !cell.is_dimmed && trace_.name_of(cell.event) == "script.error";
  const QRgb colour = is_error ? theme().danger.rgb() : colour_of(cell);
  const QRgb edge = QColor(colour).darker(theme().is_dark ? 65 : 140).rgb();
  for (int y = -radius; y <= radius; ++y) {
    const int half = radius - std::abs(y);
    QRect line(bar.left() - half, bar.center().y() + y, 2 * half + 1, 1);
    line.setLeft(std::max(line.left(), left_));
    canvas_.fill(line, edge);
    canvas_.fill(line.adjusted(1, 0, -1, 0), colour);
  }
}

void LanePainter::paint_idle_loop(int top, int height) {
  const QImage& label = canvas_.label(kNotPumpingLabel, [] { return QString("not pumping"); });
  const int device_top = canvas_.to_device(top);
  const int device_height = canvas_.to_device(height);
  const int dash = canvas_.to_device(3);
  const QRgb ink = theme().tint(theme().faint_text, 0.7).rgb();
  for_each_run(cells_, [&](int first, int last) {
    if (cells_[first].event != kNone) return;
    first = std::max(first, column_of(trace_.start));
    last = std::min(last, column_of(trace_.end));
    if (last - first < 3 * dash) return;
    const int label_width = label.width() + 4 * dash < last - first ? label.width() + 2 * dash : 0;
    const int label_left = (first + last - label_width) / 2;
    for (int x = first + dash; x + dash < last; x += 2 * dash) {
      if (label_width > 0 && x + dash > label_left && x < label_left + label_width) continue;
      canvas_.fill(QRect(left_ + x, device_top + device_height / 2, dash, canvas_.to_device(1)),
                   ink);
    }
    if (label_width == 0) return;
    canvas_.draw_label(label,
                       QRect(left_ + label_left + dash, device_top, label_width, device_height),
                       theme().faint_text.rgb());
  });
}

void LanePainter::paint_counter(const trace::Counter& counter, int top, int height) {
  const int bottom = canvas_.to_device(top + height);
  const int thickness = canvas_.to_device(1);
  const int room = bottom - canvas_.to_device(top) - thickness;
  // Halved, since the difference of two doubles may not be finite.
  const double floor = std::min(counter.lowest(), 0.0) / 2;
  const double extent = counter.highest() / 2 - floor;
  const auto& colours = colours_[session_.document()->hues[counter.category]][0];

  const auto time_at = [&](int x) { return view_.from + static_cast<Time>(x / columns_per_time_); };

  std::vector<int> levels(column_of(trace_.end), bottom);
  std::size_t before = counter.count_until(view_.from);
  for (int x = 0; x < std::ssize(levels); ++x) {
    const std::size_t until = counter.count_until(time_at(x + 1), before);
    if (until > 0) {
      const double peak = counter.highest(before > 0 ? before - 1 : 0, until);
      const double share = extent > 0 ? (peak / 2 - floor) / extent : 0;
      levels[x] = bottom - thickness - static_cast<int>(share * room);
    }
    before = until;
  }
  const std::span<QRgb> line = std::span(line_).first(levels.size());
  for (int y = bottom - room - thickness; y < bottom; ++y) {
    for (std::size_t x = 0; x < line.size(); ++x) {
      const int earlier = levels[x > 0 ? x - 1 : 0];
      const bool on_edge =
          y >= std::min(levels[x], earlier) && y < std::max(levels[x], earlier) + thickness;
      line[x] = on_edge ? colours[kEdge] : y >= levels[x] ? colours[kPale] : 0;
    }
    canvas_.fill_columns(left_, line, y, y + 1);
  }
}

}  // namespace borescope::gui
