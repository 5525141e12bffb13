#include "core/base/source_map.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/base64.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/url.h"

namespace borescope {
namespace {

using Json = nlohmann::json;
using Kind = SourceMapError::Kind;

constexpr int kMaxNesting = 16;

struct Offset {
  std::int64_t line = 0;
  std::int64_t column = 0;

  auto operator<=>(const Offset&) const = default;
  Offset operator+(Offset inner) const {
    return {line + inner.line, inner.line == 0 ? column + inner.column : inner.column};
  }
};

std::unexpected<SourceMapError> refusal(Kind kind, std::string message) {
  return std::unexpected(SourceMapError{{std::move(message)}, kind});
}

bool is_position(std::int64_t number) {
  return number >= 0 && number <= INT32_MAX;
}

std::pair<std::uint32_t, std::uint32_t> generated_position(const SourceMap::Segment& segment) {
  return {segment.generated_line, segment.generated_column};
}

// Null for one that is not there.
Json& member(Json& object, const char* name) {
  if (!object.is_object()) object = Json::object();
  return object[name];
}

std::optional<std::int64_t> take_number(std::string_view& text) {
  std::int64_t bits = 0;
  // Any number of zero digits may follow the 32 bits.
  for (int shift = 0; !text.empty(); shift = std::min(shift + 5, 35)) {
    const int digit = base64_digit(text.front());
    if (digit < 0) break;
    text.remove_prefix(1);
    bits |= std::int64_t{digit & 31} << shift;
    if (bits > UINT32_MAX) break;
    if (digit < 32) return bits & 1 ? -(bits >> 1) : bits >> 1;
  }
  return std::nullopt;
}

void add_segment(SourceMap& map, Offset at, SourceMap::Segment segment = {}) {
  if (!is_position(at.line) || !is_position(at.column)) return;
  segment.generated_line = static_cast<std::uint32_t>(at.line);
  segment.generated_column = static_cast<std::uint32_t>(at.column);
  map.segments.push_back(segment);
}

Result<> read_mappings(std::string_view text, Offset offset, std::size_t first_source,
                       SourceMap& map) {
  const auto source_count = static_cast<std::int64_t>(map.sources.size() - first_source);
  std::int64_t generated_line = 0;
  std::array<std::int64_t, 5> totals = {};
  auto& [generated_column, source, line, column, name] = totals;
  while (!text.empty()) {
    if (text.front() == ';' || text.front() == ',') {
      if (text.front() == ';') {
        ++generated_line;
        generated_column = 0;
      }
      text.remove_prefix(1);
      continue;
    }
    std::size_t count = 0;
    for (; !text.empty() && text.front() != ';' && text.front() != ','; ++count) {
      const std::optional<std::int64_t> delta = take_number(text);
      if (!delta || count == totals.size()) return failure("its mappings are malformed");
      totals[count] += *delta;
    }
    if (count == 2 || count == 3) return failure("its mappings are malformed");
    if (count > 1 && (source < 0 || source >= source_count)) {
      return failure("it names a source that it lacks");
    }
    if (generated_column < 0) continue;
    SourceMap::Segment origin;
    if (count > 1 && is_position(line) && is_position(column)) {
      origin = {.source = static_cast<std::uint32_t>(first_source + source),
                .line = static_cast<std::uint32_t>(line),
                .column = static_cast<std::uint32_t>(column)};
    }
    add_segment(map, offset + Offset{generated_line, generated_column}, origin);
  }
  return {};
}

void read_sources(Json& json, const std::string& folder, SourceMap& map) {
  const std::size_t first = map.sources.size();
  const Json& given_root = member(json, "sourceRoot");
  std::string root = given_root.is_string() ? given_root.get<std::string>() : "";
  if (!root.empty() && !root.ends_with('/')) root += '/';
  Json& contents = member(json, "sourcesContent");
  for (const Json& url : member(json, "sources")) {
    const std::size_t index = map.sources.size() - first;
    SourceMap::Source& source = map.sources.emplace_back();
    if (url.is_string() && !url.get_ref<const std::string&>().empty())
      source.file = resolve_url(root + url.get<std::string>(), folder);
    if (contents.is_array() && index < contents.size() && contents[index].is_string()) {
      source.content = std::move(contents[index].get_ref<std::string&>());
    }
  }
  const Json& ignored =
      member(json, json.contains("ignoreList") ? "ignoreList" : "x_google_ignoreList");
  for (const Json& index : ignored) {
    if (index.is_number_unsigned() && index.get<std::uint64_t>() < map.sources.size() - first) {
      map.sources[first + index.get<std::uint64_t>()].is_ignored = true;
    }
  }
}

Result<> read_map(Json& json, const std::string& folder, Offset offset, int nesting,
                  SourceMap& map);

Result<> read_sections(Json& sections, const std::string& folder, Offset offset, int nesting,
                       SourceMap& map) {
  if (!sections.is_array() || nesting == kMaxNesting) return failure("its sections are malformed");
  Offset previous;
  for (Json& section : sections) {
    const Json& line = member(member(section, "offset"), "line");
    const Json& column = member(member(section, "offset"), "column");
    if (!line.is_number_unsigned() || !column.is_number_unsigned() || !is_position(line) ||
        !is_position(column)) {
      return failure("a section has no offset");
    }
    const Offset start = {line, column};
    if (start < std::exchange(previous, start)) return failure("its sections are out of order");
    // Or the last mapping of the section before would reach into this one.
    add_segment(map, offset + start);
    Result<> read = read_map(member(section, "map"), folder, offset + start, nesting + 1, map);
    if (!read) return read;
  }
  return {};
}

Result<> read_map(Json& json, const std::string& folder, Offset offset, int nesting,
                  SourceMap& map) {
  const Json& version = member(json, "version");
  if (!version.is_null() && version != 3 && version != "3") return failure("its version is not 3");
  if (json.contains("sections"))
    return read_sections(json["sections"], folder, offset, nesting, map);
  const Json& mappings = member(json, "mappings");
  if (!mappings.is_string() || !member(json, "sources").is_array()) {
    return failure("it is not JSON with `sources` and `mappings`");
  }
  const std::size_t first_source = map.sources.size();
  read_sources(json, folder, map);
  return read_mappings(mappings.get_ref<const std::string&>(), offset, first_source, map);
}

// The half of a pair that an escape such as \ud800 is: 1, 2, or 0 for anything else.
int surrogate_half(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  std::from_chars(&text[2], &text[5] + 1, unit, 16);
  return unit >> 10 == 0x36 ? 1 : unit >> 10 == 0x37 ? 2 : 0;
}

// JavaScript's strings, and so its JSON, may hold what is not Unicode. U+FFFD is as wide.
std::string with_only_unicode(std::string_view json) {
  std::string text = valid_utf8(json);
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
    const std::string_view rest = std::string_view(text).substr(at);
    const int half = surrogate_half(rest);
    if (half == 1 && surrogate_half(rest.substr(6)) == 2) {
      at += 6;
    } else if (half != 0) {
      text.replace(at, 6, "\\ufffd");
    }
  }
  return text;
}

}  // namespace

std::expected<SourceMap, SourceMapError> SourceMap::parse(std::string_view text,
                                                          const std::string& folder) {
  // A server may put this line first, so that the map cannot be run as a script.
  if (text.starts_with(")]}'")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) json = Json::parse(with_only_unicode(text), nullptr, false);
  SourceMap map;
  if (Result<> read = read_map(json, folder, {}, 0, map); !read) {
    return refusal(Kind::kMalformed, read.error().message);
  }
  std::ranges::stable_sort(map.segments, {}, generated_position);
  return map;
}

std::expected<SourceMap, SourceMapError> SourceMap::load(std::string_view url,
                                                         const std::string& folder) {
  if (url.starts_with("data:")) {
    const std::string_view kind = url.substr(0, url.find(','));
    const std::string data =
        without_percent_escapes(url.substr(std::min(url.size(), kind.size() + 1)));
    return parse(kind.ends_with(";base64") ? from_base64(data).value_or("") : data, folder);
  }
  const std::filesystem::path path = resolve_url(url, folder);
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) {
    return refusal(has_scheme(path.string()) ? Kind::kRemote : Kind::kMissing,
                   path.string() + " is not a file");
  }
  const Result<std::string> text = read_file(path, kLimitBytes);
  if (!text) return refusal(Kind::kUnreadable, text.error().message);
  return parse(*text, path.parent_path());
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

}  // namespace borescope
