#include "core/trace/export/locations.h"

#include <cstring>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/url.h"
#include "core/trace/export/fields.h"

namespace borescope::trace {
namespace {

namespace fs = std::filesystem;

// Added to a location's id, this gives the id of its await, and stays exact in a double.
constexpr std::uint64_t kAwaitIdOffset = std::uint64_t{1} << 48;
constexpr std::uint64_t kMaxSourceBytes = 64 << 20;

std::unordered_map<std::uint64_t, const SpoolRecord*> by_id(const RecordSet& set) {
  std::unordered_map<std::uint64_t, const SpoolRecord*> records;
  for (const SpoolRecord& record : set.records) records[record[0]] = &record;
  return records;
}

std::string_view origin_of(std::string_view file) {
  if (file.starts_with("node:")) return "runtime";
  return file.contains("node_modules/") ? "library" : "user";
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
    const Entry* entry = find(frame);
    if (entry && entry->place.origin == "user") return known->second = &entry->place;
    if (entry && !known->second) known->second = &entry->place;
  }
  return known->second;
}

Locations::Script& Locations::script(std::uint64_t id) {
  auto [entry, is_new] = scripts_.try_emplace(id);
  Script& script = entry->second;
  const auto found = script_records_.find(id);
  if (!is_new || found == script_records_.end()) return script;
  const RecordSet& set = spool_.set("scripts");
  const SpoolRecord& record = *found->second;
  script.file = path_of_url(spool_.string(record[set.field("name")], kMaxNameBytes));
  if (script.file.empty()) script.file = "<anonymous>";
  script.source_id = record[set.field("source")];

  const std::string url = spool_.string(record[set.field("map_url")]);
  if (url.empty()) return script;
  if (auto map = SourceMap::load(url, fs::path(script.file).parent_path())) {
    script.map = std::move(*map);
  }
  return script;
}

Locations::Entry Locations::resolve(Script& script, SourceText::Position generated,
                                    std::string function) {
  Entry entry{.place = {script.file, generated.line, generated.column, std::move(function),
                        origin_of(script.file)},
              .script = &script,
              .generated = generated};
  if (!script.map) return entry;
  const SourceMap::Segment* segment = script.map->find(generated.line - 1, generated.column - 1);
  if (!segment) {
    // Code with no origin is a helper that the compiler wrote.
    entry.place.origin = "library";
    return entry;
  }
  entry.original = segment->source;
  entry.place.file = script.map->sources[segment->source].file;
  entry.place.line = segment->line + 1;
  entry.place.column = segment->column + 1;
  if (entry.place.origin == "user") entry.place.origin = origin_of(entry.place.file);
  return entry;
}

Locations::Entry* Locations::find(std::uint64_t location) {
  if (const auto known = entries_.find(location); known != entries_.end()) return &known->second;
  const auto found = location_records_.find(location);
  if (found == location_records_.end()) return nullptr;
  const RecordSet& set = spool_.set("locations");
  const SpoolRecord& record = *found->second;
  const SourceText::Position position{static_cast<std::uint32_t>(record[set.field("line")]),
                                      static_cast<std::uint32_t>(record[set.field("column")])};
  return &(entries_[location] =
               resolve(script(record[set.field("script")]), position,
                       spool_.string(record[set.field("function")], kMaxNameBytes)));
}

const SourceText& Locations::text_of(const Entry& entry) {
  Script& script = *entry.script;
  if (entry.original == SourceMap::kUnmapped) return *script.text;
  if (!script.originals.contains(entry.original)) {
    std::optional<std::string> content = script.map->sources[entry.original].content;
    std::error_code ignored;
    if (!content && fs::is_regular_file(entry.place.file, ignored)) {
      content = read_file(entry.place.file, kMaxSourceBytes).value_or("");
    }
    script.originals.emplace(entry.original, content.value_or(""));
  }
  return script.originals.at(entry.original);
}

const Location* Locations::describe(std::uint64_t location) {
  Entry* entry = find(location);
  if (!entry) return nullptr;
  Script& script = *entry->script;
  if (!script.text) {
    script.text.emplace(spool_.string(script.source_id));
    script.syntax.emplace(script.text->text());
  }
  const SyntaxFacts facts = script.syntax->facts_at(script.text->offset_of(entry->generated));
  if (facts.word_offset != std::string::npos) {
    *entry = resolve(script, script.text->position_of(facts.word_offset), entry->place.function);
  }
  Location& place = entry->place;
  place.script = script.file;
  place.syntax = facts;
  place.excerpt = text_of(*entry).excerpt({place.line, place.column});
  if (place.syntax.await_offset != std::string::npos && location < kAwaitIdOffset) {
    place.await_at = location + kAwaitIdOffset;
    entries_[place.await_at] =
        resolve(script, script.text->position_of(place.syntax.await_offset), place.function);
  }
  return &place;
}

}  // namespace borescope::trace
