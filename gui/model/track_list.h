#pragma once

#include <QString>
#include <span>
#include <vector>

#include "core/trace/time_index.h"

namespace borescope::gui {

using TrackId = std::uint32_t;

// One horizontal band of the timeline.
struct Track {
  enum class Type : std::uint8_t { kProcess, kThread, kLane, kCounter };

  Type type = Type::kLane;
  std::uint32_t subject = 0;  // An index into the trace's table of that type.
  TrackId parent = trace::kNone;
  TrackId after_children = 0;
  QString name;
  QString note;
  bool can_fold = false;
  bool folded = false;
  bool pinned = false;

  // Set by TrackList::lay_out().
  bool shown = false;
  int depth = 0;
  int top = 0;
  int height = 0;
  std::uint32_t rows = 0;  // Of a lane: how many are shown.

  bool is_group() const { return type == Type::kProcess || type == Type::kThread; }
};

// The tree of processes, threads, lanes and counters, and where each stands from top to bottom.
class TrackList {
 public:
  static constexpr int kLanePadding = 2;

  TrackList() = default;
  explicit TrackList(const trace::Trace& trace);

  // Places the tracks that have something in `index`, pinned ones first.
  void lay_out(const trace::TimeIndex& index, const std::vector<bool>& hidden_categories,
               int row_height);

  std::size_t size() const { return tracks_.size(); }
  Track& operator[](TrackId track) { return tracks_[track]; }
  const Track& operator[](TrackId track) const { return tracks_[track]; }
  const std::vector<TrackId>& shown() const { return shown_; }
  // The shown tracks that touch [top, bottom).
  std::span<const TrackId> between(int top, int bottom) const;
  int height() const { return height_; }
  int pinned_height() const { return pinned_height_; }
  int row_height() const { return row_height_; }

  TrackId track_of(trace::EventId event) const;
  // The middle of the event's row, or of whatever it is folded into.
  int middle_of(trace::EventId event) const;
  // Unfolds what hides the event. Call lay_out() afterwards.
  void unfold_to(trace::EventId event);
  // Takes over what is folded and pinned from tracks of the same names.
  void copy_state(const TrackList& other);

 private:
  TrackId add(Track track, TrackId parent);
  void add_lane(std::uint32_t lane, TrackId parent);
  void add_counter(std::uint32_t counter, TrackId parent);
  void add_thread(std::uint32_t thread, const std::vector<std::uint32_t>& lanes,
                  const std::vector<std::uint32_t>& counters, TrackId parent);
  void place(TrackId root, int depth, const std::vector<bool>& has_content);
  std::uint32_t depth_in_lane(trace::EventId event) const;
  QString path_of(TrackId track) const;

  const trace::Trace* trace_ = nullptr;
  std::vector<Track> tracks_;  // Each parent is followed by its children.
  std::vector<TrackId> tracks_by_lane_;
  std::vector<TrackId> shown_;
  int height_ = 0;
  int pinned_height_ = 0;
  int row_height_ = 0;
};

}  // namespace borescope::gui
