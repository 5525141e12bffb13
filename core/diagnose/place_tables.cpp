#include "core/diagnose/place_tables.h"

#include <algorithm>
#include <sstream>

namespace borescope::diagnose {
namespace {

std::uint32_t small(const Row& row, std::string_view field) {
  return static_cast<std::uint32_t>(row.id(field));
}

Code* script_of(const Row& row, State& state) {
  const auto found = state.scripts.find(row.id("script"));
  return found == state.scripts.end() ? nullptr : &found->second;
}

void read_scripts(Tables& tables, State& state) {
  tables.for_each_row("scripts", [&](const Row& row) {
    trace::Script& script = state.scripts[row.id("script")].script;
    script.file = row.text("file");
    const auto shift =
        trace::SourceText::Shift::of(row.number("line_shift"), row.number("column_shift"));
    script.text = trace::SourceText(row.text("text"), shift);
    if (std::string typed = row.text("typed"); !typed.empty())
      script.typed.emplace(std::move(typed), shift);
    const std::vector<std::uint64_t> numbers = row.ids("segments");
    if (numbers.empty()) return;
    std::vector<SourceMap::Segment>& segments = script.map.emplace().segments;
    for (std::size_t at = 0; at + 5 <= numbers.size(); at += 5) {
      const auto number = [&](std::size_t n) {
        return static_cast<std::uint32_t>(numbers[at + n]);
      };
      segments.push_back({number(0), number(1), number(2), number(3), number(4)});
    }
  });
  tables.for_each_row("originals", [&](const Row& row) {
    if (Code* code = script_of(row, state); code && code->script.map) {
      code->script.map->sources.push_back(
          {row.text("file"), row.text("text"), row.flag("ignored")});
    }
  });
}

void read_counts(const Row& row, Code& code) {
  const trace::SourceText& text = code.script.text;
  std::vector<source::Counts::Range> ranges;
  std::istringstream numbers(row.text("ranges"));
  for (source::Counts::Range range = {}; numbers >> range.start >> range.end >> range.count;) {
    ranges.push_back(range);
  }
  // V8 counts a byte order mark, which the text has lost.
  const std::uint32_t mark =
      std::ranges::contains(ranges, text.units_before(SIZE_MAX) + 1, &source::Counts::Range::end);
  for (source::Counts::Range& range : ranges) {
    range.start =
        static_cast<std::uint32_t>(text.offset_of_unit(std::max(range.start, mark) - mark));
    range.end = static_cast<std::uint32_t>(text.offset_of_unit(std::max(range.end, mark) - mark));
  }
  code.counts[small(row, "pid")].add_reading(std::move(ranges));
}

}  // namespace

void read_places(Tables& tables, State& state) {
  read_scripts(tables, state);
  tables.for_each_row("counts", [&](const Row& row) {
    if (Code* code = script_of(row, state)) read_counts(row, *code);
  });
  tables.for_each_row("locations", [&](const Row& row) {
    const auto origin = std::ranges::find(trace::kOriginNames, row.name("origin"));
    state.places[row.id("location")] = {
        .location = {row.text("file"), small(row, "line"), small(row, "column"),
                     row.text("function"),
                     static_cast<trace::Origin>((origin - trace::kOriginNames) %
                                                std::size(trace::kOriginNames)),
                     row.text("excerpt"), small(row, "excerpt_line"), small(row, "excerpt_column")},
        .code = script_of(row, state),
        .in_script = {small(row, "script_line"), small(row, "script_column")}};
  });
  tables.for_each_row("stacks", [&](const Row& row) {
    Stack& stack = state.stacks[row.id("stack")];
    for (const std::uint64_t frame : row.ids("frames")) {
      const auto place = state.places.find(frame);
      if (place != state.places.end()) stack.frames.push_back(&place->second);
    }
  });
  tables.for_each_row("builtin_calls", [&](const Row& row) {
    state.stacks[row.id("at")].builtin = row.fact<Builtin>("builtin");
  });
}

}  // namespace borescope::diagnose
