#include "core/trace/export/script.h"

#include <algorithm>
#include <cctype>

namespace borescope::trace {

Origin origin_of(std::string_view file) {
  // Those of Node, of Deno, of Chromium and our own.
  for (const char* scheme : {"node:", "ext:", "extensions::", "borescope:"}) {
    if (file.starts_with(scheme)) return Origin::kRuntime;
  }
  return file.contains("node_modules/") ? Origin::kLibrary : Origin::kUser;
}

AuthorsPlace Script::place_of(SourceText::Position position) const {
  const Origin own = origin_of(file);
  if (!map) return {file, position.line, position.column, own};
  const SourceMap::Segment* segment = map->find(position.line - 1, position.column - 1);
  // Code with no origin is a helper that the compiler wrote.
  if (!segment || segment->source >= map->sources.size()) {
    return {file, position.line, position.column, Origin::kLibrary};
  }
  const SourceMap::Source& source = map->sources[segment->source];
  const Origin origin = source.is_ignored ? Origin::kLibrary : origin_of(source.file);
  return {source.file.empty() ? "<unnamed>" : source.file, segment->line + 1, segment->column + 1,
          std::max(own, origin), segment->source};
}

const SourceText& Script::text_of(const AuthorsPlace& place) const {
  if (!map || place.original == SourceMap::kUnmapped) return typed ? *typed : text;
  if (!originals_.contains(place.original)) {
    originals_.emplace(place.original, map->sources[place.original].content.value_or(""));
  }
  return originals_.at(place.original);
}

Excerpt Script::excerpt_of(const AuthorsPlace& place) const {
  return text_of(place).excerpt({place.line, place.column});
}

std::string_view Script::word_at(const AuthorsPlace& place) const {
  const std::size_t start = text_of(place).offset_of({place.line, place.column});
  if (start == std::string::npos) return {};
  const std::string_view rest = std::string_view(text_of(place).text()).substr(start);
  return {rest.begin(), std::ranges::find_if_not(rest, [](unsigned char letter) {
            return std::isalnum(letter) || letter == '_' || letter == '$' || letter >= 0x80;
          })};
}

std::span<const SourceMap::Segment> Script::segments() const {
  return map ? std::span(map->segments) : std::span<const SourceMap::Segment>();
}

std::size_t Script::size() const {
  constexpr std::size_t kSegmentBytes = 18;
  std::size_t bytes = text.text().size() + (typed ? typed->text().size() : 0);
  if (!map || bytes == 0) return bytes;
  for (const SourceMap::Source& source : map->sources) {
    if (source.content) bytes += source.content->size();
  }
  return bytes + map->segments.size() * kSegmentBytes;
}

}  // namespace borescope::trace
