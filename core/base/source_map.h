#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace borescope {

struct SourceMapError : Error {
  enum class Kind : std::uint8_t { kMissing, kRemote, kUnreadable, kMalformed };
  Kind kind = Kind::kMalformed;
};

// A source map, or an index of them, as ECMA-426 defines it. Lines and columns count from 0. A Wasm
// module is one line of bytes. Of the faults that a reader may overlook, only those that would make
// positions wrong are refused.
struct SourceMap {
  static constexpr std::uint32_t kUnmapped = UINT32_MAX;
  static constexpr std::uint64_t kLimitBytes = 512 << 20;

  struct Source {
    std::string file;  // A path, or a URL of another scheme. Empty if the map gives it no name.
    std::optional<std::string> content;
    bool is_ignored = false;  // The map's maker says that it is not the user's own.
  };
  struct Segment {
    std::uint32_t generated_line = 0;
    std::uint32_t generated_column = 0;
    std::uint32_t source = kUnmapped;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };

  // Sources are relative to `folder`.
  static std::expected<SourceMap, SourceMapError> parse(std::string_view json,
                                                        const std::string& folder = "");
  // The map that a `data:` URL holds, or that a regular file does, for a script in `folder`.
  static std::expected<SourceMap, SourceMapError> load(std::string_view url,
                                                       const std::string& folder);

  // Null where the generated code has no origin.
  const Segment* find(std::uint32_t generated_line, std::uint32_t generated_column) const;

  std::vector<Source> sources;
  std::vector<Segment> segments;  // In the order of the generated code.
};

}  // namespace borescope
