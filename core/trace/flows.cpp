#include <ranges>
#include <unordered_map>

#include "core/trace/draft.h"
#include "core/trace/ordering.h"

namespace borescope::trace {
namespace {

using Role = Mark::Role;

// Finds the slice that a flow event attaches to. It is quickest when asked in time order.
class SliceFinder {
 public:
  explicit SliceFinder(const Trace& trace)
      : trace_(trace), lanes_by_thread_(trace.threads.size()), hints_(trace.row_starts.size()) {
    for (const Lane& lane : trace.lanes) {
      if (is_nested(lane.role)) lanes_by_thread_[lane.thread].push_back(&lane);
    }
  }

  EventId find(const Mark& mark) {
    EventId best = kNone;
    for (const Lane* lane : lanes_by_thread_[mark.thread]) {
      if (mark.role == Role::kFlowEndAtNext) {
        find_next(*lane, mark.time, best);
      } else {
        find_innermost(*lane, mark.time, best);
      }
    }
    return best;
  }

 private:
  EventId first_after(RowId row, Time time) {
    const EventId first = trace_.row_starts[row];
    const auto starts = std::span(trace_.starts).subspan(first, trace_.row_starts[row + 1] - first);
    hints_[row] = static_cast<std::uint32_t>(upper_bound_near(starts, time, hints_[row]));
    return first + hints_[row];
  }

  // Slices nest, so the rows that are busy at one time are the first few.
  void find_innermost(const Lane& lane, Time time, EventId& best) {
    const auto rows = std::views::iota(lane.first_row, lane.first_row + lane.row_count);
    const RowId idle = *std::ranges::partition_point(rows, [&](RowId row) {
      const EventId after = first_after(row, time);
      return after > trace_.row_starts[row] && trace_.end_of(after - 1) >= time;
    });
    if (idle == lane.first_row) return;
    const EventId found = first_after(idle - 1, time) - 1;
    if (best == kNone || std::pair(trace_.starts[found], trace_.durations[best]) >=
                             std::pair(trace_.starts[best], trace_.durations[found])) {
      best = found;
    }
  }

  void find_next(const Lane& lane, Time time, EventId& best) {
    const auto start_of = [&](EventId event) { return trace_.starts[event]; };
    std::vector<EventId>& events = events_by_start_[&lane];
    if (events.empty()) {
      const EventId first = trace_.row_starts[lane.first_row];
      events.resize(trace_.row_starts[lane.first_row + lane.row_count] - first);
      std::iota(events.begin(), events.end(), first);
      std::ranges::stable_sort(events, {}, start_of);
    }
    const auto next = std::ranges::lower_bound(events, time, {}, start_of);
    if (next != events.end() && (best == kNone || start_of(*next) < start_of(best))) best = *next;
  }

  const Trace& trace_;
  std::vector<std::vector<const Lane*>> lanes_by_thread_;
  std::vector<std::uint32_t> hints_;
  std::unordered_map<const Lane*, std::vector<EventId>> events_by_start_;
};

void connect(Trace& trace, const std::vector<Mark>& marks, std::span<const std::uint32_t> stops) {
  const Mark* source = nullptr;
  bool source_is_used = true;
  for (const std::uint32_t index : stops) {
    const Mark& mark = marks[index];
    if (mark.role == Role::kFlowStart) {
      if (!source_is_used) ++trace.problems[Problem::kUnmatchedFlow];
      source = &mark;
      source_is_used = false;
      continue;
    }
    if (source == nullptr) {
      ++trace.problems[Problem::kUnmatchedFlow];
    } else if (source->subject == kNone || mark.subject == kNone) {
      ++trace.problems[Problem::kUnboundFlow];
    } else if (source->subject != mark.subject) {
      trace.flows.push_back({EventId(source->subject), EventId(mark.subject)});
    }
    source_is_used = true;
    if (mark.role == Role::kFlowStep) source = &mark;
  }
  if (!source_is_used) ++trace.problems[Problem::kUnmatchedFlow];
}

}  // namespace

void bind_flows(Draft& draft) {
  Trace& trace = draft.trace;
  SliceFinder finder(trace);
  for (Mark& mark : draft.flow_marks) {
    if (mark.subject == Mark::kAbsent) mark.subject = finder.find(mark);
  }
  for_each_key(draft.flow_marks, [&](std::span<const std::uint32_t> stops) {
    // Clocks that disagree, such as a GPU's and its host's, put an end before its only start.
    if (stops.size() == 2 && draft.flow_marks[stops[0]].role > Role::kFlowStep &&
        draft.flow_marks[stops[1]].role == Role::kFlowStart) {
      return connect(trace, draft.flow_marks, std::array{stops[1], stops[0]});
    }
    connect(trace, draft.flow_marks, stops);
  });
  draft.flow_marks = std::vector<Mark>();
}

}  // namespace borescope::trace
