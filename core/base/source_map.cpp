#include "core/base/source_map.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/base64.h"
#include "core/base/file.h"

namespace borescope {
namespace {

std::pair<std::uint32_t, std::uint32_t> generated_position(const SourceMap::Segment& segment) {
  return {segment.generated_line, segment.generated_column};
}

std::optional<std::int64_t> take_number(std::string_view& text) {
  std::int64_t bits = 0;
  for (int shift = 0; shift < 35 && !text.empty(); shift += 5) {
    const int digit = base64_digit(text.front());
    if (digit < 0) break;
    text.remove_prefix(1);
    bits |= std::int64_t{digit & 31} << shift;
    if (digit < 32) return bits & 1 ? -(bits >> 1) : bits >> 1;
  }
  return std::nullopt;
}

Result<> read_mappings(std::string_view text, SourceMap& map) {
  std::uint32_t generated_line = 0;
  std::array<std::uint32_t, 5> totals = {};
  while (!text.empty()) {
    if (text.front() == ';' || text.front() == ',') {
      if (text.front() == ';') {
        ++generated_line;
        totals[0] = 0;
      }
      text.remove_prefix(1);
      continue;
    }
    std::size_t count = 0;
    for (; !text.empty() && text.front() != ';' && text.front() != ','; ++count) {
      const std::optional<std::int64_t> delta = take_number(text);
      if (!delta || count == totals.size()) return failure("its mappings are malformed");
      totals[count] += static_cast<std::uint32_t>(*delta);
    }
    const bool mapped = count >= 4;
    if (mapped && totals[1] >= map.sources.size())
      return failure("it names a source that it lacks");
    map.segments.push_back({generated_line, totals[0], mapped ? totals[1] : SourceMap::kUnmapped,
                            totals[2], totals[3]});
  }
  std::ranges::stable_sort(map.segments, {}, generated_position);
  return {};
}

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = text.front();
    if (byte == '%' && text.size() > 2 && std::isxdigit(static_cast<unsigned char>(text[2])) &&
        std::from_chars(&text[1], &text[2] + 1, byte, 16).ec == std::errc()) {
      text.remove_prefix(2);
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

}  // namespace

Result<SourceMap> SourceMap::parse(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const auto mappings = json.find("mappings");
  const auto sources = json.find("sources");
  if (mappings == json.end() || !mappings->is_string() || sources == json.end() ||
      !sources->is_array()) {
    return failure("it is not JSON with `sources` and `mappings`");
  }
  std::string root;
  if (json.contains("sourceRoot") && json["sourceRoot"].is_string()) root = json["sourceRoot"];
  if (!root.empty() && !root.ends_with('/')) root += '/';
  const auto contents = json.find("sourcesContent");

  SourceMap map;
  for (const nlohmann::json& url : *sources) {
    const std::size_t index = map.sources.size();
    Source& source = map.sources.emplace_back();
    if (url.is_string()) source.url = root + url.get<std::string>();
    if (contents != json.end() && contents->is_array() && index < contents->size() &&
        (*contents)[index].is_string()) {
      source.content = (*contents)[index].get<std::string>();
    }
  }
  return read_mappings(mappings->get_ref<const std::string&>(), map).transform([&] {
    return std::move(map);
  });
}

Result<SourceMap> SourceMap::load(std::string_view url, const std::string& folder) {
  if (url.starts_with("data:")) {
    const std::string_view kind = url.substr(0, url.find(','));
    const std::string_view data = url.substr(std::min(url.size(), kind.size() + 1));
    return parse(kind.ends_with(";base64") ? from_base64(data).value_or("")
                                           : without_percent_escapes(data));
  }
  const std::filesystem::path path =
      std::filesystem::path(folder) /
      (url.starts_with("file:") ? path_of_url(url) : without_percent_escapes(url));
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return failure(path.string() + " is not a file");
  Result<SourceMap> map = read_file(path, kLimitBytes).and_then(parse);
  if (!map) return map;
  // Sources are relative to the map, which may be in another folder than the generated code.
  for (Source& source : map->sources) {
    if (!source.url.contains(':'))
      source.url = (path.parent_path() / source.url).lexically_normal();
  }
  return map;
}

const SourceMap::Segment* SourceMap::find(std::uint32_t generated_line,
                                          std::uint32_t generated_column) const {
  const auto after = std::ranges::upper_bound(segments, std::pair(generated_line, generated_column),
                                              {}, generated_position);
  if (after == segments.begin()) return nullptr;
  const Segment& segment = *std::prev(after);
  return segment.generated_line == generated_line && segment.source != kUnmapped ? &segment
                                                                                 : nullptr;
}

std::string path_of_url(std::string_view url) {
  if (!url.starts_with("file://")) return std::string(url);
  url.remove_prefix(std::string_view("file://").size());
  return without_percent_escapes(url.substr(0, url.find_first_of("?#")));
}

}  // namespace borescope
