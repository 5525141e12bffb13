#include <queue>

#include "core/trace/draft.h"
#include "core/trace/ordering.h"

namespace borescope::trace {
namespace {

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Sets each event's row to its depth, and returns how many cross the end of their parent.
std::uint64_t nest(const Trace& trace, std::span<const EventId> events,
                   std::vector<std::uint32_t>& rows) {
  std::uint64_t crossings = 0;
  std::vector<Time> open_ends;
  for (const EventId event : events) {
    while (!open_ends.empty() && open_ends.back() <= trace.starts[event]) open_ends.pop_back();
    if (!open_ends.empty() && open_ends.back() < trace.end_of(event)) ++crossings;
    rows[event] = static_cast<std::uint32_t>(open_ends.size());
    open_ends.push_back(trace.end_of(event));
  }
  return crossings;
}

// Puts each event in the first row that is free.
void pack(const Trace& trace, std::span<const EventId> events, std::vector<std::uint32_t>& rows) {
  MinHeap<std::pair<Time, std::uint32_t>> busy_until;
  MinHeap<std::uint32_t> free_rows;
  for (const EventId event : events) {
    while (!busy_until.empty() && busy_until.top().first <= trace.starts[event]) {
      free_rows.push(busy_until.top().second);
      busy_until.pop();
    }
    if (free_rows.empty()) free_rows.push(static_cast<std::uint32_t>(busy_until.size()));
    rows[event] = free_rows.top();
    free_rows.pop();
    busy_until.emplace(trace.end_of(event), rows[event]);
  }
}

// Appends a lane's rows to the trace, and replaces each event's row with its new id.
void number_events(Trace& trace, Lane& lane, std::span<const EventId> events,
                   std::vector<std::uint32_t>& places) {
  std::vector<EventId> next_ids;
  for (const EventId event : events) {
    if (places[event] == next_ids.size()) next_ids.push_back(0);
    ++next_ids[places[event]];
  }
  lane.first_row = static_cast<RowId>(trace.row_starts.size() - 1);
  lane.row_count = static_cast<std::uint32_t>(next_ids.size());
  for (EventId& next : next_ids) {
    const EventId count = std::exchange(next, trace.row_starts.back());
    trace.row_starts.push_back(next + count);
  }
  for (const EventId event : events) places[event] = next_ids[places[event]]++;
}

void assign_ids(Trace& trace, std::vector<std::uint32_t>& places) {
  Buckets by_lane(trace.size(), trace.lanes.size(), [&](EventId event) { return places[event]; });
  trace.row_starts = {0};
  for (std::size_t index = 0; index < trace.lanes.size(); ++index) {
    Lane& lane = trace.lanes[index];
    const std::span<EventId> events = by_lane[index];
    sort_nearly_sorted(events, [&](EventId a, EventId b) {
      if (trace.starts[a] != trace.starts[b]) return trace.starts[a] < trace.starts[b];
      return trace.durations[a] > trace.durations[b];
    });
    const std::uint64_t crossings = is_nested(lane.role) ? nest(trace, events, places) : 0;
    trace.problems[Problem::kOverlappingSlice] += crossings;
    if (!is_nested(lane.role) || crossings > 0) pack(trace, events, places);
    number_events(trace, lane, events, places);
  }
}

template <typename T>
void permute(std::vector<T>& column, const std::vector<EventId>& new_ids, std::vector<T>& spare) {
  spare.resize(column.size());
  for (std::size_t event = 0; event < column.size(); ++event) spare[new_ids[event]] = column[event];
  column.swap(spare);
}

}  // namespace

void lay_out_rows(Draft& draft) {
  Trace& trace = draft.trace;
  // One column serves in turn for lanes, rows and new ids.
  std::vector<std::uint32_t> new_ids = std::move(draft.lane_ids);
  assign_ids(trace, new_ids);
  {
    std::vector<KindId> spare;
    permute(trace.kind_ids, new_ids, spare);
  }
  std::vector<std::int64_t> spare;
  permute(trace.starts, new_ids, spare);
  permute(trace.durations, new_ids, spare);
  permute(trace.offsets, new_ids, spare);

  for (Mention& mention : trace.mentions) mention.event = new_ids[mention.event];
  for (EndEntry& entry : trace.end_entries) entry.event = new_ids[entry.event];
  std::ranges::sort(trace.end_entries, {}, &EndEntry::event);
  for (Mark& mark : draft.flow_marks) {
    if (mark.subject != Mark::kAbsent) mark.subject = new_ids[mark.subject];
  }
}

}  // namespace borescope::trace
