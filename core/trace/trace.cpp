#include "core/trace/trace.h"

#include <algorithm>

#include "core/trace/json_cursor.h"

namespace borescope::trace {
namespace {

void append_arguments(const std::string& entry, std::vector<Argument>& arguments) {
  JsonCursor cursor(json_member(entry, "args"));
  cursor.object([&](std::string_view key) {
    std::string_view value;
    if (!cursor.value(value)) return false;
    arguments.push_back({unescaped(key), std::string(value)});
    return true;
  });
}

}  // namespace

std::string Argument::text() const {
  return json.starts_with('"') ? unescaped(unquoted(json)) : json;
}

StringId StringPool::add(std::string_view text) {
  if (text.empty()) return 0;
  bytes_ += text;
  starts_.push_back(bytes_.size());
  return static_cast<StringId>(starts_.size() - 2);
}

RowId Trace::row_of(EventId event) const {
  return static_cast<RowId>(std::ranges::upper_bound(row_starts, event) - row_starts.begin() - 1);
}

std::uint32_t Trace::lane_index_of(EventId event) const {
  const auto after = std::ranges::upper_bound(lanes, row_of(event), {}, &Lane::first_row);
  return static_cast<std::uint32_t>(after - lanes.begin() - 1);
}

std::vector<Argument> Trace::arguments(EventId event) const {
  std::vector<Argument> arguments;
  append_arguments(text.value_at(offsets[event]), arguments);
  const auto ending = std::ranges::lower_bound(end_entries, event, {}, &EndEntry::event);
  if (ending != end_entries.end() && ending->event == event) {
    append_arguments(text.value_at(ending->offset), arguments);
  }
  return arguments;
}

std::optional<std::string> Trace::argument(EventId event, std::string_view key) const {
  const std::vector<Argument> all = arguments(event);
  const auto found = std::ranges::find(all.rbegin(), all.rend(), key, &Argument::key);
  if (found == all.rend()) return std::nullopt;
  return found->text();
}

}  // namespace borescope::trace
