#include "core/trace/export/locations.h"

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

void load_content(SourceMap::Source& source) {
  if (source.content) return;
  std::error_code ignored;
  source.content = fs::is_regular_file(source.file, ignored)
                       ? read_file(source.file, kMaxSourceBytes).value_or("")
                       : "";
}

}  // namespace

Locations::Locations(const Spool& spool)
    : spool_(spool),
      script_records_(by_id(spool.set("scripts"))),
      location_records_(by_id(spool.set("locations"))),
      stack_records_(by_id(spool.set("stacks"))) {}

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
  const std::pair key(spool_.string(record[set.field("name")], kMaxNameBytes),
                      std::hash<std::string>()(spool_.string(record[set.field("source")])));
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
  }
  return script;
}

Script& Locations::with_text(std::uint64_t id) {
  Script& script = mapped(id);
  const auto found = script_records_.find(id);
  if (script.text.text().empty() && found != script_records_.end()) {
    const SpoolRecord& record = *found->second;
    script.text = SourceText(spool_.string(record[spool_.set("scripts").field("source")]));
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
