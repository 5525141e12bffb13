#include "core/trace/statistics.h"

#include <map>
#include <queue>
#include <ranges>

namespace borescope::trace {
namespace {

// A million promises that each last for hours would overflow a plain sum.
Time capped_sum(Time a, Time b) {
  return a > 2 * kMaxTime - b ? 2 * kMaxTime : a + b;
}

Totals one_event(const Trace& trace, EventId event, Time time) {
  return {1,    trace.kind_of(event).unfinished ? 1U : 0U,
          time, is_nested(trace.kind_of(event).role) ? time : 0,
          time, event};
}

// Whether an event of a wanted kind encloses `event`, which is in `row` of `lane`.
bool is_inside_any(const Trace& trace, const Lane& lane, RowId row, EventId event,
                   const std::vector<char>& wanted) {
  constexpr RowId kMostLevels = 256;
  for (RowId above = row; above > lane.first_row && row - above < kMostLevels; --above) {
    const auto events = std::views::iota(trace.row_starts[above - 1], trace.row_starts[above]);
    const auto outer = std::ranges::partition_point(
        events, [&](EventId other) { return trace.end_of(other) < trace.end_of(event); });
    if (outer != events.end() && trace.starts[*outer] <= trace.starts[event] &&
        wanted[trace.kind_ids[*outer]])
      return true;
  }
  return false;
}

class RangeCounter {
 public:
  RangeCounter(const Trace& trace, const TimeIndex& index, Time from, Time to,
               const Progress* progress)
      : trace_(trace),
        index_(index),
        from_(from),
        to_(to),
        progress_(progress),
        by_kind_(trace.kinds.size()) {}

  // Walks the rows of `lanes` together in time order, since a thread's nesting crosses its lanes.
  void count(const std::vector<const Lane*>& lanes, bool nested) {
    const auto is_later = [&](const Run& a, const Run& b) {
      return std::tuple(trace_.starts[a.next], trace_.durations[b.next], a.next) >
             std::tuple(trace_.starts[b.next], trace_.durations[a.next], b.next);
    };
    std::priority_queue<Run, std::vector<Run>, decltype(is_later)> runs(is_later);
    for (const Lane* lane : lanes) {
      for (RowId row = lane->first_row; row < lane->first_row + lane->row_count; ++row) {
        if (const Run run = run_in(row); run.next < run.last) runs.push(run);
      }
    }
    open_.clear();
    while (!runs.empty() && !(progress_ && progress_->cancelled)) {
      Run run = runs.top();
      runs.pop();
      if (index_.includes(run.next)) add(run.next, nested);
      if (++run.next < run.last) runs.push(run);
    }
  }

  const std::vector<Totals>& by_kind() const { return by_kind_; }

 private:
  struct Run {
    EventId next;
    EventId last;
  };

  Run run_in(RowId row) const {
    const auto events = std::views::iota(trace_.row_starts[row], trace_.row_starts[row + 1]);
    return {*std::ranges::partition_point(
                events, [&](EventId event) { return trace_.end_of(event) < from_; }),
            *std::ranges::partition_point(
                events, [&](EventId event) { return trace_.starts[event] <= to_; })};
  }

  void add(EventId event, bool nested) {
    const Time end = trace_.end_of(event);
    const Time inside = std::min(end, to_) - std::max(trace_.starts[event], from_);
    if (inside == 0 && trace_.durations[event] > 0) return;
    by_kind_[trace_.kind_ids[event]].add(one_event(trace_, event, inside));
    if (!nested) return;
    while (!open_.empty() && trace_.end_of(open_.back()) < end) open_.pop_back();
    if (!open_.empty()) by_kind_[trace_.kind_ids[open_.back()]].self -= inside;
    open_.push_back(event);
  }

  const Trace& trace_;
  const TimeIndex& index_;
  Time from_;
  Time to_;
  const Progress* progress_;
  std::vector<Totals> by_kind_;
  std::vector<EventId> open_;
};

}  // namespace

void Totals::add(const Totals& other) {
  if (other.count > 0 && (count == 0 || other.worst > worst)) {
    worst = other.worst;
    worst_event = other.worst_event;
  }
  count += other.count;
  unfinished += other.unfinished;
  total = capped_sum(total, other.total);
  self = capped_sum(self, std::max<Time>(other.self, 0));
}

Totals totals_of(const Trace& trace, const std::function<bool(const Kind&)>& is_wanted) {
  std::vector<char> wanted;
  for (const Kind& kind : trace.kinds) wanted.push_back(is_wanted(kind) ? 1 : 0);
  Totals totals;
  if (!std::ranges::contains(wanted, 1)) return totals;
  for (const Lane& lane : trace.lanes) {
    for (RowId row = lane.first_row; row < lane.first_row + lane.row_count; ++row) {
      for (EventId event = trace.row_starts[row]; event < trace.row_starts[row + 1]; ++event) {
        if (!wanted[trace.kind_ids[event]]) continue;
        const bool is_covered =
            is_nested(lane.role) && is_inside_any(trace, lane, row, event, wanted);
        totals.add(one_event(trace, event, is_covered ? 0 : trace.durations[event]));
      }
    }
  }
  totals.self = 0;
  return totals;
}

Totals totals_of(const Trace& trace, std::string_view name) {
  return totals_of(trace, [&](const Kind& kind) { return trace.strings[kind.name] == name; });
}

std::vector<NamedTotals> totals_by_name(const Trace& trace, const TimeIndex& index, Time from,
                                        Time to, const Progress* progress) {
  RangeCounter counter(trace, index, from, to, progress);
  std::vector<std::vector<const Lane*>> by_thread(trace.threads.size());
  for (const Lane& lane : trace.lanes) {
    if (is_nested(lane.role)) {
      by_thread[lane.thread].push_back(&lane);
    } else {
      counter.count({&lane}, /*nested=*/false);
    }
  }
  for (const auto& lanes : by_thread) counter.count(lanes, /*nested=*/true);

  std::vector<NamedTotals> named;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (KindId id = 0; id < trace.kinds.size(); ++id) {
    if (counter.by_kind()[id].count == 0) continue;
    const Kind& kind = trace.kinds[id];
    const auto [place, is_new] =
        places.try_emplace({trace.strings[kind.name], trace.strings[kind.label]}, named.size());
    if (is_new) named.push_back({id});
    named[place->second].totals.add(counter.by_kind()[id]);
  }
  return named;
}

}  // namespace borescope::trace
