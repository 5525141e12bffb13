#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/base/source_map.h"
#include "core/trace/export/source_text.h"

namespace borescope::trace {

enum class Origin : std::uint8_t { kUser, kLibrary, kRuntime };
constexpr std::string_view kOriginNames[] = {"user", "library", "runtime"};

Origin origin_of(std::string_view file);

// A place in the source that its author wrote.
struct AuthorsPlace {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  Origin origin = Origin::kUser;
  std::uint32_t original = SourceMap::kUnmapped;  // The index of its source in the map.
};

// The text that V8 ran, with its source map. It reads no file.
class Script {
 public:
  AuthorsPlace place_of(SourceText::Position position) const;
  Excerpt excerpt_of(const AuthorsPlace& place) const;
  // The name that starts there, if one does.
  std::string_view word_at(const AuthorsPlace& place) const;
  std::span<const SourceMap::Segment> segments() const;
  // About how many bytes it takes in a trace.
  std::size_t size() const;

  std::string file;
  SourceText text{""};
  // With the types that Node blanked before it ran the file, which moves nothing.
  std::optional<SourceText> typed;
  std::optional<SourceMap> map;

 private:
  const SourceText& text_of(const AuthorsPlace& place) const;

  mutable std::map<std::uint32_t, SourceText> originals_;
};

}  // namespace borescope::trace
