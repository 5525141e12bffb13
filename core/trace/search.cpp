#include "core/trace/search.h"

#include <algorithm>
#include <cstring>

#include "core/trace/json_cursor.h"

namespace borescope::trace {
namespace {

std::string lowered(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
  return lower;
}

bool contains(std::string_view text, std::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

bool arguments_contain(std::string_view entry, std::string_view needle) {
  bool found = false;
  JsonCursor cursor(json_member(entry, "args"));
  cursor.object([&](std::string_view) {
    std::string_view value;
    if (!cursor.value(value)) return false;
    found = contains(lowered(unescaped(value)), needle);
    return !found;
  });
  return found;
}

// Reads entries in the order of the file, a large piece at a time.
class ArgumentScanner {
 public:
  ArgumentScanner(const TraceText& text, std::string_view needle) : text_(text), needle_(needle) {}

  // The entry at `offset` ends somewhere before `limit`.
  bool matches(std::int64_t offset, std::int64_t limit) {
    constexpr std::int64_t kPieceBytes = 1 << 20;
    if (limit - offset > kPieceBytes) return arguments_contain(text_.value_at(offset), needle_);
    if (limit > piece_offset_ + std::ssize(piece_)) {
      piece_offset_ = offset;
      piece_ = text_.read(offset, kPieceBytes);
      lower_piece_ = lowered(piece_);
    }
    const auto entry_in = [&](std::string_view piece) {
      return piece.substr(offset - piece_offset_, limit - offset);
    };
    // Only an escape can hide a match from a look at the bytes.
    const std::string_view lower = entry_in(lower_piece_);
    return (contains(lower, needle_) || lower.contains('\\')) &&
           arguments_contain(entry_in(piece_), needle_);
  }

 private:
  const TraceText& text_;
  std::string_view needle_;
  std::string piece_;
  std::string lower_piece_;
  std::int64_t piece_offset_ = 0;
};

}  // namespace

std::vector<bool> search(const Trace& trace, const TimeIndex& index, std::string_view text,
                         const Progress& progress) {
  const std::string needle = lowered(text);
  std::vector<bool> kind_matches;
  for (const Kind& kind : trace.kinds) {
    kind_matches.push_back(contains(lowered(trace.strings[kind.name]), needle) ||
                           contains(lowered(trace.categories[kind.category].name), needle));
  }
  std::vector<bool> matches(trace.size());
  std::vector<KeyedEvent> entries;
  entries.reserve(trace.size() + trace.end_entries.size());
  for (EventId event = 0; event < trace.size(); ++event) {
    if (!index.includes(event)) continue;
    matches[event] = kind_matches[trace.kind_ids[event]];
    if (!matches[event]) entries.push_back({trace.offsets[event], event});
  }
  for (const EndEntry& end : trace.end_entries) {
    if (index.includes(end.event)) entries.push_back({end.offset, end.event});
  }
  sort_by_key(entries, progress);

  ArgumentScanner scanner(trace.text, needle);
  for (std::size_t at = 0; at < entries.size() && !progress.cancelled; ++at) {
    const std::int64_t limit = at + 1 < entries.size() ? entries[at + 1].key : INT64_MAX;
    if (scanner.matches(entries[at].key, limit)) matches[entries[at].event] = true;
  }
  return matches;
}

void sort_by_key(std::vector<KeyedEvent>& events, const Progress& progress) {
  // Events arrive row by row, so most keys come in long sorted runs: merge those.
  const auto is_less = [](const KeyedEvent& a, const KeyedEvent& b) { return a.key < b.key; };
  std::vector<std::uint32_t> run_starts = {0};
  for (std::uint32_t at = 1; at < events.size(); ++at) {
    if (is_less(events[at], events[at - 1])) run_starts.push_back(at);
  }
  const auto run = [&](std::size_t number) {
    return number < run_starts.size() ? events.begin() + run_starts[number] : events.end();
  };
  for (std::size_t width = 1; width < run_starts.size(); width *= 2) {
    for (std::size_t first = 0; first + width < run_starts.size(); first += 2 * width) {
      if (progress.cancelled) return;
      std::inplace_merge(run(first), run(first + width), run(first + 2 * width), is_less);
    }
  }
}

}  // namespace borescope::trace
