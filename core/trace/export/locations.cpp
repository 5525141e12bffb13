#include "core/trace/export/locations.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/url.h"
#include "core/trace/export/fields.h"

namespace borescope::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxSourceBytes = 64 << 20;

std::unordered_map<std::uint64_t, const SpoolRecord*> by_id(const RecordSet& set) {
  std::unordered_map<std::uint64_t, const SpoolRecord*> records;
  for (const SpoolRecord& record : set.records) records[record[0]] = &record;
  return records;
}

std::string text_of_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? read_file(path, kMaxSourceBytes).value_or("") : "";
}

void load_content(SourceMap::Source& source) {
  if (!source.content) source.content = text_of_file(source.file);
}

// Node blanks types byte for byte, moves a bracket now and then, and adds a comment at the end. The
// file may have been edited since, and then a word of what ran is no longer in its place.
std::optional<SourceText> with_its_types(const Script& script) {
  const fs::path extension = fs::path(script.file).extension();
  if (extension != ".ts" && extension != ".mts" && extension != ".cts") return std::nullopt;
  std::string typed = text_of_file(script.file);
  if (typed.starts_with("\xef\xbb\xbf")) typed.erase(0, 3);
  std::string_view ran = script.text.text();
  ran = ran.substr(0, ran.rfind("\n\n//# sourceURL="));
  const auto is_kept = [](unsigned char blanked, unsigned char written) {
    return blanked == written || (std::isalnum(blanked) == 0 && blanked != '\n' && written != '\n');
  };
  if (ran == typed || !std::ranges::equal(ran, typed, is_kept)) return std::nullopt;
  return SourceText(std::move(typed), script.text.shift());
}

}  // namespace

Locations::Locations(const Spool& spool)
    : spool_(spool),
      script_records_(by_id(spool.set("scripts"))),
      location_records_(by_id(spool.set("locations"))),
      stack_records_(by_id(spool.set("stacks"))),
      shift_records_(by_id(spool.set("script_shifts"))) {}

std::vector<std::uint64_t> Locations::frames(std::uint64_t stack) const {
  const auto record = stack_records_.find(stack);
  if (record == stack_records_.end() || record->second->text.size() < 8) return {};
  std::vector<std::uint64_t> frames(record->second->text.size() / 8);
  std::memcpy(frames.data(), record->second->text.data(), frames.size() * 8);
  return frames;
}

const Location* Locations::most_telling_frame(std::uint64_t stack) {
  auto [known, is_new] = telling_frames_.try_emplace(stack);
  if (!is_new) return known->second;
  for (const std::uint64_t frame : frames(stack)) {
    const Location* place = find(frame);
    if (place && place->origin == Origin::kUser) return known->second = place;
    if (place && !known->second) known->second = place;
  }
  return known->second;
}

std::uint64_t Locations::first_alike(std::uint64_t script) {
  auto [known, is_new] = first_alike_.try_emplace(script, script);
  const auto found = script_records_.find(script);
  if (!is_new || found == script_records_.end()) return known->second;
  const RecordSet& set = spool_.set("scripts");
  const SpoolRecord& record = *found->second;
  const std::tuple key(spool_.string(record[set.field("name")], kMaxNameBytes),
                       std::hash<std::string>()(spool_.string(record[set.field("source")])),
                       shift_of(script));
  return known->second = by_name_and_text_.try_emplace(key, script).first->second;
}

Script& Locations::mapped(std::uint64_t id) {
  auto [entry, is_new] = scripts_.try_emplace(id);
  Script& script = entry->second;
  const auto found = script_records_.find(id);
  if (!is_new || found == script_records_.end()) return script;
  const RecordSet& set = spool_.set("scripts");
  const SpoolRecord& record = *found->second;
  script.file = path_of_url(spool_.string(record[set.field("name")], kMaxNameBytes));
  if (script.file.empty()) script.file = "<anonymous>";

  const std::string url = spool_.string(record[set.field("map_url")]);
  if (url.empty()) return script;
  if (auto map = SourceMap::load(url, fs::path(script.file).parent_path())) {
    script.map = std::move(*map);
  } else if (origin_of(script.file) == Origin::kUser) {
    map_errors_.emplace(script.file, map.error());
  }
  return script;
}

std::vector<std::string> Locations::unusable_maps() {
  const RecordSet& set = spool_.set("scripts");
  for (const SpoolRecord& script : set.records) {
    if (script[set.field("map_url")] != 0 &&
        origin_of(spool_.string(script[set.field("name")], kMaxNameBytes)) == Origin::kUser) {
      mapped(first_alike(script[0]));
    }
  }
  std::map<SourceMapError::Kind, std::vector<std::string>> files;
  for (const auto& [file, error] : map_errors_) files[error.kind].push_back(file);
  std::vector<std::string> sentences;
  for (const auto& [_, alike] : files) {
    sentences.push_back(fmt::format(
        "The source map of {} cannot be used, so its places are in the generated code: {}.{}",
        alike[0], map_errors_.at(alike[0]).message,
        alike.size() > 1 ? fmt::format(" The like goes for {} more.", alike.size() - 1) : ""));
  }
  return sentences;
}

SourceText::Shift Locations::shift_of(std::uint64_t script) const {
  const auto found = shift_records_.find(script);
  if (found == shift_records_.end()) return {};
  const auto real = [&](std::string_view field) {
    return std::bit_cast<double>((*found->second)[spool_.set("script_shifts").field(field)]);
  };
  return SourceText::Shift::of(real("lines"), real("columns"));
}

Script& Locations::with_text(std::uint64_t id) {
  Script& script = mapped(id);
  const auto found = script_records_.find(id);
  if (script.text.text().empty() && found != script_records_.end()) {
    const SpoolRecord& record = *found->second;
    script.text =
        SourceText(spool_.string(record[spool_.set("scripts").field("source")]), shift_of(id));
    if (!script.map) script.typed = with_its_types(script);
  }
  return script;
}

const Script& Locations::load_whole(std::uint64_t id) {
  Script& script = with_text(id);
  if (script.map) std::ranges::for_each(script.map->sources, load_content);
  return script;
}

const Location* Locations::find(std::uint64_t location) {
  if (const auto known = locations_.find(location); known != locations_.end()) {
    return &known->second;
  }
  const auto found = location_records_.find(location);
  if (found == location_records_.end()) return nullptr;
  const RecordSet& set = spool_.set("locations");
  const SpoolRecord& record = *found->second;
  const SourceText::Position position{static_cast<std::uint32_t>(record[set.field("line")]),
                                      static_cast<std::uint32_t>(record[set.field("column")])};
  const std::uint64_t script = first_alike(record[set.field("script")]);
  return &(locations_[location] = {mapped(script).place_of(position),
                                   spool_.string(record[set.field("function")], kMaxNameBytes),
                                   script, position});
}

Excerpt Locations::excerpt_of(const Location& place) {
  Script& script = with_text(place.script);
  if (script.map && place.original != SourceMap::kUnmapped) {
    load_content(script.map->sources[place.original]);
  }
  return script.excerpt_of(place);
}

}  // namespace borescope::trace
