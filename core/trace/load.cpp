#include "core/trace/draft.h"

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
  const double dropped = parse_number(json_member(trace.metadata, "dropped_events")).value_or(0);
  trace.dropped_events = static_cast<std::uint64_t>(std::clamp(dropped, 0.0, 1e18));
}

void finish_counters(Draft& draft) {
  for (Counter& counter : draft.trace.counters) counter.finish();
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

  for (const auto stage : {pair_events, lay_out_rows, bind_flows, finish_counters}) {
    if (progress && progress->cancelled) return failure("loading was cancelled");
    stage(draft);
    if (progress) progress->fraction += (1 - progress->fraction) / 3;
  }
  return std::move(draft.trace);
}

}  // namespace borescope::trace
