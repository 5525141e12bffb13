#include "core/wasm/source/line_rows.h"

#include <algorithm>

namespace borescope::wasm {
namespace {

// Line programs up to this size are read at once, which also finds any damage in them at once.
constexpr std::size_t kSmallProgramBytes = 1 << 20;

}  // namespace

LineTable::Rows::Rows(const Module& module) {
  for (const Function& function : module.functions) {
    if (function.body.end != 0) bodies_.push_back(function.body);
  }
  by_function.resize(bodies_.size());
}

void LineTable::Rows::use_dwarf(std::unique_ptr<dwarf::DebugInfo> info) {
  debug_info = std::move(info);
  is_read_.assign(debug_info->unit_count(), false);
  if (debug_info->line_program_bytes() > kSmallProgramBytes) {
    is_empty = is_read_.empty();
    return;
  }
  for (std::uint32_t unit = 0; unit < is_read_.size(); ++unit) read_unit(unit);
}

void LineTable::Rows::add_source_map(SourceMap map) {
  const auto first_file = static_cast<std::uint32_t>(files.size());
  for (SourceMap::Source& source : map.sources) {
    files.push_back({std::move(source.file), std::move(source.content)});
  }
  std::vector<Row> rows;
  for (const SourceMap::Segment& segment : map.segments) {
    if (segment.generated_line != 0) break;
    Row& row = rows.emplace_back(segment.generated_column);
    if (segment.source == SourceMap::kUnmapped) continue;
    row = {row.offset, first_file + segment.source, segment.line + 1, segment.column + 1};
  }
  add(rows);
}

void LineTable::Rows::read_unit(std::uint32_t unit) {
  if (is_read_[unit]) return;
  is_read_[unit] = true;
  dwarf::UnitLines lines = debug_info->lines_of(unit);
  std::vector<std::uint32_t> ids;
  for (const std::string& path : lines.files) {
    const auto [known, is_new] = file_by_path_.try_emplace(path, files.size());
    if (is_new) files.push_back({path});
    ids.push_back(known->second);
  }
  for (Row& row : lines.rows) row.file = row.line != 0 ? ids[row.file] : 0;
  add(lines.rows);
}

void LineTable::Rows::add(std::span<const Row> rows) {
  std::set<std::size_t> changed;
  for (const Row& row : rows) {
    const std::optional<std::size_t> function = function_at(row.offset);
    if (!function) continue;
    by_function[*function].push_back(row);
    changed.insert(changed.end(), *function);
    is_empty = false;
  }
  for (const std::size_t function : changed) {
    std::ranges::stable_sort(by_function[function], {}, &Row::offset);
  }
}

std::optional<std::size_t> LineTable::Rows::function_at(std::uint32_t offset) const {
  const auto body = std::ranges::upper_bound(bodies_, offset, {}, &ByteRange::end);
  if (body == bodies_.end() || !body->contains(offset)) return std::nullopt;
  return body - bodies_.begin();
}

std::span<const LineTable::Rows::Row> LineTable::Rows::around(std::uint32_t offset) {
  const std::optional<std::size_t> function = function_at(offset);
  if (!function) return {};
  if (const auto unit = debug_info->unit_at(offset)) read_unit(*unit);
  return by_function[*function];
}

std::vector<bool> LineTable::Rows::read_files(
    const std::function<bool(std::string_view)>& is_wanted) {
  for (std::uint32_t unit = 0; unit < is_read_.size(); ++unit) {
    if (!is_read_[unit] && std::ranges::any_of(debug_info->files_of(unit), is_wanted)) {
      read_unit(unit);
    }
  }
  std::vector<bool> wanted;
  for (const File& file : files) wanted.push_back(is_wanted(file.path));
  return wanted;
}

}  // namespace borescope::wasm
