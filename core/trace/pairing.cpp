#include <bit>

#include "core/trace/draft.h"
#include "core/trace/ordering.h"

namespace borescope::trace {
namespace {

class Pairer {
 public:
  explicit Pairer(Draft& draft) : marks_(draft.pair_marks), trace_(draft.trace) {}

  void pair(std::span<const std::uint32_t> same_key) {
    open_.clear();
    for (const std::uint32_t index : same_key) {
      const Mark& mark = marks_[index];
      if (mark.role == Mark::Role::kBegin) {
        open_.push_back(&mark);
      } else if (open_.empty()) {
        ++trace_.problems[Problem::kUnmatchedEnd];
      } else {
        close(mark);
      }
    }
    trace_.problems[Problem::kUnmatchedBegin] += open_.size();
  }

 private:
  // Spans that share an id usually nest, but differently named ones may cross, and processes that
  // count from 1 share ids by accident.
  std::size_t begin_for(const Mark& end) const {
    const std::size_t innermost = open_.size() - 1;
    if (innermost == 0 || trace_.kind_of(open_.back()->subject).shape == Shape::kSlice) {
      return innermost;
    }
    constexpr std::size_t kMostCandidates = 64;
    std::size_t best = innermost;
    int best_score = -1;
    for (std::size_t back = 0; back <= std::min(innermost, kMostCandidates); ++back) {
      const Mark& begin = *open_[innermost - back];
      const bool same_name = end.name_hash == 0 || begin.name_hash == end.name_hash;
      const bool same_process =
          trace_.threads[begin.thread].process == trace_.threads[end.thread].process;
      const int score = 4 * same_name + 2 * same_process + (begin.thread == end.thread);
      if (score > best_score) {
        best = innermost - back;
        best_score = score;
      }
    }
    return best;
  }

  void close(const Mark& end) {
    const auto begin = open_.begin() + static_cast<std::ptrdiff_t>(begin_for(end));
    const auto event = static_cast<EventId>((*begin)->subject);
    trace_.durations[event] = end.time - (*begin)->time;
    if (end.subject != Mark::kAbsent) trace_.end_entries.push_back({event, end.subject});
    open_.erase(begin);
  }

  const std::vector<Mark>& marks_;
  Trace& trace_;
  std::vector<const Mark*> open_;
};

// For an event that was written with an end. A slice may have died with its process, but one that
// falls short only by the nanoseconds that keep it inside its parents has not.
bool is_open_at_the_end(const Trace& trace, EventId event) {
  constexpr Time kNestingSlack = 1000;
  const Kind& kind = trace.kind_of(event);
  return kind.unfinished &&
         (kind.shape == Shape::kSpan ||
          (kind.shape == Shape::kSlice && trace.end - trace.end_of(event) < kNestingSlack));
}

void extend_open_events(Trace& trace) {
  std::vector<KindId> unfinished_twins(trace.kinds.size(), kNone);
  for (EventId event = 0; event < trace.size(); ++event) {
    if (trace.durations[event] != kOpen && !is_open_at_the_end(trace, event)) continue;
    trace.durations[event] = trace.end - trace.starts[event];
    if (trace.kind_of(event).unfinished) continue;
    KindId& twin = unfinished_twins[trace.kind_ids[event]];
    if (twin == kNone) {
      Kind kind = trace.kind_of(event);
      kind.unfinished = true;
      twin = static_cast<KindId>(trace.kinds.size());
      trace.kinds.push_back(kind);
    }
    trace.kind_ids[event] = twin;
  }
}

}  // namespace

void for_each_key(const std::vector<Mark>& marks,
                  const std::function<void(std::span<const std::uint32_t>)>& visit) {
  const int bits = std::bit_width(marks.size() / 4 + 1);
  const std::size_t bucket_count = std::size_t{1} << bits;
  Buckets buckets(marks.size(), bucket_count, [&](std::uint32_t index) {
    const std::uint64_t key = marks[index].key;
    return (key + (key >> bits) + (key >> 2 * bits)) & (bucket_count - 1);
  });
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    std::span<std::uint32_t> rest = buckets[bucket];
    sort_nearly_sorted(rest, [&](std::uint32_t a, std::uint32_t b) {
      return std::tie(marks[a].key, marks[a].time) < std::tie(marks[b].key, marks[b].time);
    });
    while (!rest.empty()) {
      std::size_t count = 1;
      while (count < rest.size() && marks[rest[count]].key == marks[rest[0]].key) ++count;
      visit(rest.first(count));
      rest = rest.subspan(count);
    }
  }
}

void pair_events(Draft& draft) {
  Pairer pairer(draft);
  for_each_key(draft.pair_marks, [&](std::span<const std::uint32_t> marks) { pairer.pair(marks); });
  draft.pair_marks = std::vector<Mark>();
  extend_open_events(draft.trace);
}

}  // namespace borescope::trace
