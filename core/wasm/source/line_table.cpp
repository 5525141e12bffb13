#include "core/wasm/source/line_table.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "core/base/file.h"
#include "core/base/source_map.h"
#include "core/base/url.h"
#include "core/wasm/byte_reader.h"
#include "core/wasm/decoder.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/source/line_rows.h"

namespace borescope::wasm {
namespace {

constexpr std::string_view kSourceMapSection = "sourceMappingURL";
constexpr std::string_view kExternalDwarfSection = "external_debug_info";

Result<std::string> read_url(const Module& module, const Section& section) {
  ByteReader reader(module.bytes, section.payload);
  const std::string_view url = reader.name("a URL");
  if (!reader.ok()) return failure(reader.error()->describe());
  return std::string(url);
}

// Modules often name their companions by the address of a web server. The copy to use is then the
// one beside the module.
std::string local_url(const std::string& url) {
  const bool is_served = url.starts_with("http://") || url.starts_with("https://");
  return is_served ? url.substr(url.rfind('/') + 1) : url;
}

Result<std::shared_ptr<const Module>> read_companion(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return failure(path.string() + " is not a file");
  return read_file(path, kMaxModuleSize).transform([](std::string bytes) {
    return inspect_module(std::move(bytes)).module;
  });
}

// As DWARF's are, so that a file's name does not depend on where the module is opened from.
std::string seen_from(const std::filesystem::path& folder, const std::string& file) {
  const std::string relative =
      std::filesystem::path(file).lexically_relative(folder.lexically_normal());
  return relative.empty() || file.empty() || file.contains("://") ? file : relative;
}

bool names_file(std::string_view path, std::string_view wanted) {
  if (!path.ends_with(wanted)) return false;
  path.remove_suffix(wanted.size());
  return path.empty() || path.ends_with('/') || path.ends_with('\\');
}

}  // namespace

LineTable::LineTable(const Module& module) : rows_(std::make_unique<Rows>(module)) {}
LineTable::LineTable(LineTable&&) noexcept = default;
LineTable::~LineTable() = default;

LineTable LineTable::load(const Module& module, const std::string& module_path) {
  LineTable table(module);
  table.rows_->use_dwarf(std::make_unique<dwarf::DebugInfo>(module));
  const std::filesystem::path folder = std::filesystem::path(module_path).parent_path();
  const auto follow = [&](std::string_view name, auto read) {
    const Section* section = module.find_custom_section(name);
    if (section == nullptr || !table.empty()) return;
    const Result<> outcome = read_url(module, *section).and_then([&](const std::string& url) {
      return module_path.empty() && !url.starts_with("data:") ? Result<>() : read(local_url(url));
    });
    if (outcome) return;
    table.warnings_.push_back("source lines are missing, because of the " + std::string(name) +
                              " section: " + outcome.error().message);
  };
  follow(kExternalDwarfSection, [&](const std::string& url) -> Result<> {
    if (module_path.empty()) return {};
    return read_companion(folder / path_of_url(url)).transform([&](const auto& companion) {
      table.rows_->use_dwarf(std::make_unique<dwarf::DebugInfo>(module, companion));
    });
  });
  follow(kSourceMapSection, [&](const std::string& url) -> Result<> {
    return SourceMap::load(url, folder).transform([&](SourceMap map) {
      for (SourceMap::Source& source : map.sources) source.file = seen_from(folder, source.file);
      table.rows_->add_source_map(std::move(map));
    });
  });
  return table;
}

bool LineTable::empty() const {
  const std::scoped_lock lock(rows_->mutex);
  return rows_->is_empty;
}

const dwarf::DebugInfo& LineTable::debug_info() const {
  return *rows_->debug_info;
}

void LineTable::read_all() const {
  const std::scoped_lock lock(rows_->mutex);
  for (std::uint32_t unit = 0; unit < debug_info().unit_count(); ++unit) rows_->read_unit(unit);
}

std::vector<std::string> LineTable::warnings() const {
  std::vector<std::string> all = warnings_;
  std::ranges::move(debug_info().warnings(), std::back_inserter(all));
  return all;
}

std::optional<SourceLocation> LineTable::find(std::uint32_t offset) const {
  const std::scoped_lock lock(rows_->mutex);
  const std::span<const Rows::Row> rows = rows_->around(offset);
  const auto after = std::ranges::upper_bound(rows, offset, {}, &Rows::Row::offset);
  if (after == rows.begin() || std::prev(after)->line == 0) return std::nullopt;
  const Rows::Row& row = *std::prev(after);
  return SourceLocation{rows_->files[row.file].path, row.line, row.column};
}

std::uint32_t LineTable::end_of_prologue(std::uint32_t offset) const {
  const std::scoped_lock lock(rows_->mutex);
  const std::span<const Rows::Row> rows = rows_->around(offset);
  const auto end = std::ranges::find_if(rows, &Rows::Row::ends_prologue);
  return end != rows.end() ? end->offset : 0;
}

std::optional<std::string> LineTable::text_of(const std::string& path) const {
  const std::scoped_lock lock(rows_->mutex);
  const auto known = std::ranges::find(rows_->files, path, &Rows::File::path);
  return known != rows_->files.end() ? known->text : std::nullopt;
}

std::set<std::uint32_t> LineTable::lines_with_code(const std::string& path) const {
  const std::scoped_lock lock(rows_->mutex);
  const std::vector<bool> is_wanted =
      rows_->read_files([&](std::string_view each) { return each == path; });
  std::set<std::uint32_t> lines;
  for (const Rows::Row& row : rows_->by_function | std::views::join) {
    if (row.line != 0 && is_wanted[row.file]) lines.insert(row.line);
  }
  return lines;
}

std::vector<std::string> LineTable::files_named(std::string_view name) const {
  const std::scoped_lock lock(rows_->mutex);
  const std::vector<bool> is_wanted =
      rows_->read_files([&](std::string_view path) { return names_file(path, name); });
  std::vector<std::string> paths;
  for (std::size_t file = 0; file < is_wanted.size(); ++file) {
    if (is_wanted[file]) paths.push_back(rows_->files[file].path);
  }
  return paths;
}

std::vector<std::uint32_t> LineTable::offsets_of(std::string_view file, std::uint32_t line,
                                                 bool is_whole_path) const {
  if (!is_whole_path && file.starts_with("./")) file.remove_prefix(2);
  const std::scoped_lock lock(rows_->mutex);
  const std::vector<bool> is_wanted = rows_->read_files(
      [&](std::string_view path) { return is_whole_path ? path == file : names_file(path, file); });
  const auto is_candidate = [&](const Rows::Row& row) {
    return row.line != 0 && row.is_statement && is_wanted[row.file] && row.line >= line;
  };
  std::uint32_t nearest_line = UINT32_MAX;
  for (const Rows::Row& row : rows_->by_function | std::views::join) {
    if (is_candidate(row)) nearest_line = std::min(nearest_line, row.line);
  }
  std::vector<std::uint32_t> offsets;
  for (const std::vector<Rows::Row>& rows : rows_->by_function) {
    std::set<const dwarf::Block*> entered;
    for (const Rows::Row& row : rows) {
      if (row.line != nearest_line || !is_candidate(row)) continue;
      const dwarf::Block* block = debug_info().block_at(row.offset);
      const bool is_inlined = block != nullptr && block->routine().parent != nullptr;
      if (entered.insert(is_inlined ? &block->routine() : nullptr).second) {
        offsets.push_back(row.offset);
      }
    }
  }
  return offsets;
}

}  // namespace borescope::wasm
