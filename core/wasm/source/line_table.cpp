#include "core/wasm/source/line_table.h"

#include <algorithm>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/source_map.h"
#include "core/base/url.h"
#include "core/wasm/byte_reader.h"
#include "core/wasm/decoder.h"
#include "core/wasm/module_limits.h"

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

bool names_file(std::string_view path, std::string_view wanted) {
  if (!path.ends_with(wanted)) return false;
  path.remove_suffix(wanted.size());
  return path.empty() || path.ends_with('/') || path.ends_with('\\');
}

}  // namespace

LineTable LineTable::load(const Module& module, const std::string& module_path) {
  LineTable table = from_dwarf(module);
  const std::filesystem::path folder = std::filesystem::path(module_path).parent_path();
  const auto follow = [&](std::string_view name, auto read) {
    const Section* section = module.find_custom_section(name);
    if (section == nullptr || !table.empty()) return;
    const Result<> outcome = read_url(module, *section).and_then([&](const std::string& url) {
      return module_path.empty() && !url.starts_with("data:") ? Result<>() : read(local_url(url));
    });
    if (!outcome) table.warn(name, outcome.error());
    table.finish(module);
  };
  follow(kExternalDwarfSection, [&](const std::string& url) -> Result<> {
    if (module_path.empty()) return {};
    return read_companion(folder / path_of_url(url)).transform([&](const auto& companion) {
      table.add_dwarf(*companion, module);
    });
  });
  follow(kSourceMapSection, [&](const std::string& url) -> Result<> {
    return SourceMap::load(url, folder).transform([&](SourceMap map) {
      table.add_source_map(std::move(map));
    });
  });
  return table;
}

LineTable LineTable::from_dwarf(const Module& module) {
  LineTable table;
  table.add_dwarf(module, module);
  table.finish(module);
  return table;
}

LineTable LineTable::from_source_map(const Module& module, std::string_view json) {
  LineTable table;
  if (auto map = SourceMap::parse(json)) {
    table.add_source_map(std::move(*map));
  } else {
    table.warn(kSourceMapSection, map.error());
  }
  table.finish(module);
  return table;
}

void LineTable::warn(std::string_view section, const Error& error) {
  warnings_.push_back("source lines are missing, because of the " + std::string(section) +
                      " section: " + error.message);
}

void LineTable::add_source_map(SourceMap map) {
  const auto first_file = static_cast<std::uint32_t>(files_.size());
  for (SourceMap::Source& source : map.sources) {
    files_.push_back({std::move(source.file), std::move(source.content)});
  }
  for (const SourceMap::Segment& segment : map.segments) {
    if (segment.generated_line != 0) break;
    Row& row = rows_.emplace_back(segment.generated_column);
    if (segment.source == SourceMap::kUnmapped) continue;
    row = {row.offset, first_file + segment.source, segment.line + 1, segment.column + 1};
  }
}

void LineTable::finish(const Module& module) {
  std::erase_if(rows_, [&](const Row& row) { return !module.function_at(row.offset); });
  std::ranges::stable_sort(rows_, {}, &Row::offset);
  function_ends_.clear();
  if (rows_.empty()) return;
  for (const Function& function : module.functions) {
    if (function.body.end != 0) function_ends_.push_back(function.body.end);
  }
}

std::uint32_t LineTable::end_of_function(const Row& row) const {
  return *std::ranges::upper_bound(function_ends_, row.offset);
}

std::optional<SourceLocation> LineTable::find(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(rows_, offset, {}, &Row::offset);
  if (after == rows_.begin()) return std::nullopt;
  const Row& row = *std::prev(after);
  if (row.line == 0 || offset >= end_of_function(row)) return std::nullopt;
  return SourceLocation{files_[row.file].path, row.line, row.column};
}

std::vector<std::uint32_t> LineTable::offsets_of(std::string_view file, std::uint32_t line) const {
  if (file.starts_with("./")) file.remove_prefix(2);
  std::vector<bool> is_wanted;
  for (const SourceFile& each : files_) is_wanted.push_back(names_file(each.path, file));

  std::vector<std::uint32_t> offsets;
  std::uint32_t nearest_line = UINT32_MAX;
  std::uint32_t covered_end = 0;
  for (const Row& row : rows_) {
    if (row.line == 0 || !row.is_statement || !is_wanted[row.file] || row.line < line) continue;
    if (row.line < nearest_line) {
      nearest_line = row.line;
      offsets.clear();
      covered_end = 0;
    }
    if (row.line != nearest_line || row.offset < covered_end) continue;
    offsets.push_back(row.offset);
    covered_end = end_of_function(row);
  }
  return offsets;
}

}  // namespace borescope::wasm
