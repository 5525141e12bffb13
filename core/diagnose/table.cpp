#include "core/diagnose/table.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "core/trace/json_cursor.h"

namespace borescope::diagnose {
namespace {

template <typename Number>
Number parsed(std::string_view text) {
  Number value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

bool for_each_item(std::string_view json, const std::function<void(std::string_view)>& visit) {
  trace::JsonCursor cursor(json);
  if (!cursor.take('[')) return false;
  if (cursor.take(']')) return true;
  do {
    std::string_view item;
    if (!cursor.value(item)) return false;
    visit(item);
  } while (cursor.take(','));
  return cursor.take(']');
}

std::string_view Row::cell(std::string_view field) const {
  const std::size_t index = std::ranges::find(fields_, field) - fields_.begin();
  return index < fields_.size() ? cells_[index] : "";
}

std::uint64_t Row::id(std::string_view field) const {
  return parsed<std::uint64_t>(cell(field));
}

double Row::number(std::string_view field) const {
  return parsed<double>(cell(field));
}

std::string Row::text(std::string_view field) const {
  return trace::unescaped(trace::unquoted(cell(field)));
}

std::vector<std::string> Row::lines(std::string_view field) const {
  return text(field) | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
}

std::vector<std::uint64_t> Row::ids(std::string_view field) const {
  std::vector<std::uint64_t> list;
  for_each_item(cell(field), [&](auto item) { list.push_back(parsed<std::uint64_t>(item)); });
  return list;
}

std::string_view Row::name(std::string_view field) const {
  return trace::unquoted(cell(field));
}

Tables::Tables(std::string_view json) {
  trace::JsonCursor cursor(json);
  damaged_ = !json.empty() &&
             !cursor.object([&](std::string_view name) { return cursor.value(tables_[name]); });
}

void Tables::for_each_row(std::string_view name, const std::function<void(const Row&)>& visit) {
  const auto table = tables_.find(name);
  if (table == tables_.end()) return;
  Row row;
  const auto add_field = [&](std::string_view field) {
    row.fields_.push_back(trace::unquoted(field));
  };
  const std::function<void(std::string_view)> add_cell = [&](std::string_view cell) {
    row.cells_.push_back(cell);
  };
  const auto read_row = [&](std::string_view cells) {
    row.cells_.clear();
    if (for_each_item(cells, add_cell) && row.cells_.size() == row.fields_.size()) {
      visit(row);
    } else {
      damaged_ = true;
    }
  };
  if (!for_each_item(trace::json_member(table->second, "fields"), add_field) ||
      !for_each_item(trace::json_member(table->second, "rows"), read_row)) {
    damaged_ = true;
  }
}

}  // namespace borescope::diagnose
