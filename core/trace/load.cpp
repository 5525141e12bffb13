#include "core/trace/draft.h"
#include "core/trace/metadata.h"

namespace borescope::trace {
namespace {

std::vector<std::string> strings_in(std::string_view array) {
  std::vector<std::string> strings;
  JsonCursor cursor(array);
  for (bool more = cursor.take('['); more; more = cursor.take(',')) {
    if (std::string_view body; cursor.string(body)) strings.push_back(unescaped(body));
  }
  return strings;
}

void adopt(Document document, Trace& trace) {
  if (document.ending != Document::Ending::kComplete) {
    const bool truncated = document.ending == Document::Ending::kTruncated;
    ++trace.problems[truncated ? Problem::kTruncated : Problem::kInvalidJson];
    trace.damage = document.describe_ending();
  }
  trace.metadata = std::move(document.metadata);
  trace.origin = trace.metadata.empty() ? trace.start : 0;
  trace.limits = strings_in(json_member(trace.metadata, "limits"));
  trace.dropped_events = dropped_events_in(json_member(trace.metadata, "dropped_events"));
}

void finish_counters(Draft& draft) {
  for (Counter& counter : draft.trace.counters) counter.finish();
}

bool runs_anything_after(const Trace& trace, std::uint32_t thread, Time time) {
  return std::ranges::any_of(trace.lanes, [&](const Lane& lane) {
    return lane.thread == thread && is_nested(lane.role) && lane.role != LaneRole::kLoop &&
           lane.row_count > 0 && trace.starts[trace.row_starts[lane.first_row + 1] - 1] > time;
  });
}

// A pump records how long it was blocked only when it returns.
void mark_parked_pumps(Draft& draft) {
  Trace& trace = draft.trace;
  for (const Lane& lane : trace.lanes) {
    if (lane.role != LaneRole::kLoop || lane.row_count == 0) continue;
    const EventId last = trace.row_starts[lane.first_row + 1] - 1;
    Kind kind = trace.kind_of(last);
    if (!kind.unfinished || trace.argument(last, "wait") != "kWaitForWork" ||
        runs_anything_after(trace, lane.thread, trace.starts[last])) {
      continue;
    }
    kind.waiting = true;
    trace.kind_ids[last] = static_cast<KindId>(trace.kinds.size());
    trace.kinds.push_back(kind);
  }
}

}  // namespace

Result<Trace> load(const std::string& path, Progress* progress) {
  auto input = Input::open(path, /*keep_text=*/true, progress);
  if (!input) return std::unexpected(input.error());
  Draft draft;
  auto document = collect_entries(*input, draft);
  if (!document) return std::unexpected(document.error());
  adopt(std::move(*document), draft.trace);
  auto text = input->take_text();
  if (!text) return std::unexpected(text.error());
  draft.trace.text = std::move(*text);

  for (const auto stage :
       {pair_events, lay_out_rows, bind_flows, finish_counters, mark_parked_pumps}) {
    if (progress && progress->cancelled) return failure("loading was cancelled");
    stage(draft);
    if (progress) progress->fraction += (1 - progress->fraction) / 3;
  }
  return std::move(draft.trace);
}

}  // namespace borescope::trace
