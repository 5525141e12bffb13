#include "gui/model/track_list.h"

#include <QHash>
#include <numeric>

#include "gui/model/names.h"

namespace borescope::gui {
namespace {

using trace::kNone;
using trace::LaneRole;
using Type = Track::Type;
using Indices = std::vector<std::uint32_t>;

// Keeps every position within an int. The event table still reaches the rows below.
constexpr std::uint32_t kMostRows = 1'000'000;
constexpr int kMostPixels = 2'000'000'000;

// The engine's own housekeeping gets less room than the program's work.
std::uint32_t folded_rows(const trace::Lane& lane) {
  const bool is_housekeeping = lane.role == LaneRole::kQueuedTasks ||
                               lane.role == LaneRole::kDelayedTasks ||
                               lane.role == LaneRole::kRuntimePromises;
  return is_housekeeping ? 2 : 3;
}

Indices sorted_indices(std::size_t count, const std::function<bool(int, int)>& is_before) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, is_before);
  return indices;
}

// Numbers compare by value: a shorter id comes first.
bool is_id_before(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

bool has_events(const trace::Trace& trace, const trace::TimeIndex& index, const trace::Lane& lane) {
  std::vector<trace::Cluster> clusters;
  for (std::uint32_t depth = 0; depth < lane.row_count && clusters.empty(); ++depth) {
    index.query(lane.first_row + depth, trace.start, trace.end, trace.end - trace.start, clusters);
  }
  return !clusters.empty() || lane.row_count == 0;
}

// What belongs to one process or thread.
struct Members {
  Indices threads;
  Indices lanes;
  Indices counters;
  std::uint64_t events = 0;
  bool is_isolate = false;
};

}  // namespace

TrackList::TrackList(const trace::Trace& trace)
    : trace_(&trace), tracks_by_lane_(trace.lanes.size()) {
  std::vector<Members> processes(trace.processes.size());
  std::vector<Members> threads(trace.threads.size());
  const auto by_role = [&](int a, int b) { return trace.lanes[a].role < trace.lanes[b].role; };
  for (const std::uint32_t index : sorted_indices(trace.lanes.size(), by_role)) {
    const trace::Lane& lane = trace.lanes[index];
    Members& owner = lane.thread == kNone ? processes[lane.process] : threads[lane.thread];
    owner.lanes.push_back(index);
    if (lane.thread != kNone && trace.metadata.empty()) {
      processes[lane.process].events +=
          trace.row_starts[lane.first_row + lane.row_count] - trace.row_starts[lane.first_row];
    }
    owner.is_isolate = owner.is_isolate || lane.role == LaneRole::kLoop;
  }
  for (std::uint32_t index = 0; index < trace.counters.size(); ++index) {
    const trace::Counter& counter = trace.counters[index];
    (counter.thread == kNone ? processes[counter.process] : threads[counter.thread])
        .counters.push_back(index);
  }
  const auto is_thread_before = [&](int a, int b) {
    const auto rank = [&](int thread) {
      return std::pair(!threads[thread].is_isolate, trace.threads[thread].sort_index);
    };
    if (rank(a) != rank(b)) return rank(a) < rank(b);
    return is_id_before(trace.threads[a].tid, trace.threads[b].tid);
  };
  for (const std::uint32_t thread : sorted_indices(threads.size(), is_thread_before)) {
    processes[trace.threads[thread].process].threads.push_back(thread);
  }

  // Borescope writes a parent before its children. In other traces the busiest matters most.
  const auto is_process_before = [&](int a, int b) {
    return std::pair(trace.processes[a].sort_index, processes[b].events) <
           std::pair(trace.processes[b].sort_index, processes[a].events);
  };
  for (const std::uint32_t process : sorted_indices(processes.size(), is_process_before)) {
    const trace::Process& named = trace.processes[process];
    const TrackId group = add({.type = Type::kProcess,
                               .subject = process,
                               .name = process_name(trace, process),
                               .note = named.name.empty() ? "" : one_line(named.pid),
                               .can_fold = true},
                              kNone);
    for (const std::uint32_t thread : processes[process].threads) {
      add_thread(thread, threads[thread].lanes, threads[thread].counters, group);
    }
    for (const std::uint32_t counter : processes[process].counters) add_counter(counter, group);
    for (const std::uint32_t lane : processes[process].lanes) add_lane(lane, group);
  }
}

TrackId TrackList::add(Track track, TrackId parent) {
  const auto id = static_cast<TrackId>(tracks_.size());
  track.parent = parent;
  tracks_.push_back(std::move(track));
  for (TrackId above = id; above != kNone; above = tracks_[above].parent) {
    tracks_[above].after_children = id + 1;
  }
  return id;
}

void TrackList::add_lane(std::uint32_t index, TrackId parent) {
  const trace::Lane& lane = trace_->lanes[index];
  const bool can_fold = lane.row_count > folded_rows(lane) && lane.role != LaneRole::kLoop;
  const std::uint32_t most_at_first = lane.role == LaneRole::kPendingPromises ? 8
                                      : trace::is_nested(lane.role) ? 24
                                                                    : folded_rows(lane) + 1;
  tracks_by_lane_[index] = add({.type = Type::kLane,
                                .subject = index,
                                .name = lane_name(*trace_, lane),
                                .note = lane.role == LaneRole::kAsync ? "async" : "",
                                .can_fold = can_fold,
                                .folded = can_fold && lane.row_count > most_at_first},
                               parent);
}

void TrackList::add_counter(std::uint32_t counter, TrackId parent) {
  add({.type = Type::kCounter, .subject = counter, .name = counter_name(trace_->counters[counter])},
      parent);
}

void TrackList::add_thread(std::uint32_t thread, const Indices& lanes, const Indices& counters,
                           TrackId parent) {
  const trace::Thread& named = trace_->threads[thread];
  const QString id = named.name.empty() ? "" : one_line(named.tid);
  if (lanes.size() == 1 && counters.empty() && trace_->lanes[lanes[0]].role == LaneRole::kStack) {
    add_lane(lanes[0], parent);
    tracks_.back().name = thread_name(*trace_, thread);
    tracks_.back().note = id;
    return;
  }
  const bool is_isolate = !lanes.empty() && trace_->lanes[lanes[0]].role == LaneRole::kLoop;
  const TrackId group = add({.type = Type::kThread,
                             .subject = thread,
                             .name = thread_name(*trace_, thread),
                             .note = is_isolate ? "isolate" : id,
                             .can_fold = true},
                            parent);
  for (const std::uint32_t lane : lanes) {
    add_lane(lane, group);
    if (!is_isolate && trace_->lanes[lane].role == LaneRole::kStack) tracks_.back().name = "Work";
  }
  for (const std::uint32_t counter : counters) add_counter(counter, group);
}

void TrackList::lay_out(const trace::TimeIndex& index, const std::vector<bool>& hidden_categories,
                        int row_height) {
  std::vector<bool> has_content(tracks_.size());
  for (auto id = static_cast<TrackId>(tracks_.size()); id-- > 0;) {
    Track& track = tracks_[id];
    track.shown = false;
    if (track.type == Type::kLane) {
      has_content[id] = has_events(*trace_, index, trace_->lanes[track.subject]);
    } else if (track.type == Type::kCounter) {
      has_content[id] = !hidden_categories[trace_->counters[track.subject].category];
    }
    if (has_content[id] && track.parent != kNone && !track.pinned) has_content[track.parent] = true;
  }
  row_height_ = row_height;
  shown_.clear();
  height_ = 0;
  for (TrackId id = 0; id < tracks_.size(); ++id) {
    if (tracks_[id].pinned) place(id, 0, has_content);
  }
  pinned_height_ = height_;
  for (TrackId id = 0; id < tracks_.size(); id = tracks_[id].after_children) {
    if (!tracks_[id].pinned) place(id, 0, has_content);
  }
}

void TrackList::place(TrackId root, int depth, const std::vector<bool>& has_content) {
  if (!has_content[root] || height_ > kMostPixels) return;
  Track& track = tracks_[root];
  track.shown = true;
  track.depth = depth;
  track.top = height_;
  if (track.type == Type::kLane) {
    const trace::Lane& lane = trace_->lanes[track.subject];
    track.rows = lane.role == LaneRole::kLoop
                     ? 1
                     : std::min(lane.row_count, track.folded ? folded_rows(lane) : kMostRows);
    track.height = static_cast<int>(track.rows) * row_height_ + 2 * kLanePadding;
  } else {
    track.height = track.is_group() ? row_height_ + 2 * kLanePadding : row_height_ * 8 / 5;
  }
  height_ += track.height;
  shown_.push_back(root);
  if (track.folded) return;
  for (TrackId child = root + 1; child < track.after_children;
       child = tracks_[child].after_children) {
    if (!tracks_[child].pinned) place(child, depth + 1, has_content);
  }
}

std::span<const TrackId> TrackList::between(int top, int bottom) const {
  const auto first = std::ranges::partition_point(
      shown_, [&](TrackId id) { return tracks_[id].top + tracks_[id].height <= top; });
  const auto last = std::partition_point(first, shown_.end(),
                                         [&](TrackId id) { return tracks_[id].top < bottom; });
  return {first, last};
}

TrackId TrackList::track_of(trace::EventId event) const {
  return tracks_by_lane_[trace_->lane_index_of(event)];
}

std::uint32_t TrackList::depth_in_lane(trace::EventId event) const {
  return trace_->row_of(event) - trace_->lane_of(event).first_row;
}

int TrackList::middle_of(trace::EventId event) const {
  TrackId id = track_of(event);
  while (!tracks_[id].shown && tracks_[id].parent != kNone) id = tracks_[id].parent;
  const Track& track = tracks_[id];
  const std::uint32_t row = track.is_group() ? 0 : std::min(depth_in_lane(event), track.rows - 1);
  return track.top + kLanePadding + static_cast<int>(row) * row_height_ + row_height_ / 2;
}

void TrackList::unfold_to(trace::EventId event) {
  TrackId id = track_of(event);
  if (depth_in_lane(event) >= folded_rows(trace_->lane_of(event))) tracks_[id].folded = false;
  while (!tracks_[id].pinned && tracks_[id].parent != kNone) {
    id = tracks_[id].parent;
    tracks_[id].folded = false;
  }
}

QString TrackList::path_of(TrackId id) const {
  const Track& track = tracks_[id];
  return track.parent == kNone ? track.name : path_of(track.parent) + '\n' + track.name;
}

void TrackList::copy_state(const TrackList& other) {
  QHash<QString, std::vector<const Track*>> by_path;
  for (auto id = static_cast<TrackId>(other.size()); id-- > 0;) {
    by_path[other.path_of(id)].push_back(&other[id]);
  }
  for (TrackId id = 0; id < tracks_.size(); ++id) {
    std::vector<const Track*>& namesakes = by_path[path_of(id)];
    if (namesakes.empty()) continue;
    tracks_[id].pinned = namesakes.back()->pinned;
    tracks_[id].folded = namesakes.back()->folded && tracks_[id].can_fold;
    namesakes.pop_back();
  }
}

}  // namespace borescope::gui
