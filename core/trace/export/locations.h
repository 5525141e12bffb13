#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/trace/export/script.h"
#include "core/trace/export/spool.h"

namespace borescope::trace {

struct Location : AuthorsPlace {
  std::string function;
  std::uint64_t script = 0;
  SourceText::Position in_script;
};

// Turns a spool's stacks into places. Sources and source maps are loaded when first needed.
class Locations {
 public:
  explicit Locations(const Spool& spool);

  std::vector<std::uint64_t> frames(std::uint64_t stack) const;
  // The innermost frame in the user's own code, or else the innermost. Null for an unknown stack.
  const Location* most_telling_frame(std::uint64_t stack);
  const Location* find(std::uint64_t location);
  Excerpt excerpt_of(const Location& place);

  // One id for all the scripts that were compiled from the same text of the same file.
  std::uint64_t first_alike(std::uint64_t script);
  const std::string& file_of(std::uint64_t script) { return mapped(script).file; }
  // With its text, and that of each source in its map.
  const Script& load_whole(std::uint64_t script);

  // A sentence for each kind of source map that the user's scripts name, and that cannot be used.
  std::vector<std::string> unusable_maps();

 private:
  SourceText::Shift shift_of(std::uint64_t script) const;
  Script& mapped(std::uint64_t script);
  Script& with_text(std::uint64_t script);

  const Spool& spool_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> script_records_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> location_records_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> stack_records_;
  std::unordered_map<std::uint64_t, const SpoolRecord*> shift_records_;
  std::map<std::tuple<std::string, std::size_t, SourceText::Shift>, std::uint64_t>
      by_name_and_text_;
  std::map<std::string, SourceMapError> map_errors_;  // By the script's file.
  std::unordered_map<std::uint64_t, std::uint64_t> first_alike_;
  std::unordered_map<std::uint64_t, Script> scripts_;
  std::unordered_map<std::uint64_t, Location> locations_;
  std::unordered_map<std::uint64_t, const Location*> telling_frames_;
};

}  // namespace borescope::trace
