#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/source_map.h"
#include "core/trace/export/source_text.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/syntax.h"

namespace borescope::trace {

// A place in the source that its author wrote, after source maps.
struct Location {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string function;
  std::string_view origin;  // "user", "library" or "runtime".

  // Only describe() fills in the rest.
  std::string script;  // The file that ran.
  SyntaxFacts syntax;
  std::uint64_t await_at = 0;  // The location of the await that `syntax` found.
  Excerpt excerpt;
};

// Turns a spool's stacks into places. Sources and source maps are loaded when first needed.
class Locations {
 public:
  explicit Locations(const Spool& spool);

  std::vector<std::uint64_t> frames(std::uint64_t stack) const;
  // The innermost frame in the user's own code, or else the innermost. Null for an unknown stack.
  const Location* most_telling_frame(std::uint64_t stack);
  const Location* describe(std::uint64_t location);

 private:
  struct Script {
    std::string file;
    std::uint64_t source_id = 0;
    std::optional<SourceMap> map;
    std::optional<SourceText> text;
    std::optional<Syntax> syntax;
    std::map<std::uint32_t, SourceText> originals;
  };
  struct Entry {
    Location place;
    Script* script = nullptr;
    SourceText::Position generated;
    std::uint32_t original = SourceMap::kUnmapped;  // The index of its source in the map.
  };

  Script& script(std::uint64_t id);
  Entry* find(std::uint64_t location);
  static Entry resolve(Script& script, SourceText::Position generated, std::string function);
  static const SourceText& text_of(const Entry& entry);

  const Spool& spool_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> script_records_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> location_records_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> stack_records_;
  std::unordered_map<std::uint64_t, Script> scripts_;
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::unordered_map<std::uint64_t, const Location*> telling_frames_;
};

}  // namespace borescope::trace
