#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace borescope {

// A source map of version 3. Lines and columns count from 0. A Wasm module is one line of bytes.
struct SourceMap {
  static constexpr std::uint32_t kUnmapped = UINT32_MAX;
  static constexpr std::uint64_t kLimitBytes = 512 << 20;

  struct Source {
    std::string url;
    std::optional<std::string> content;
  };
  struct Segment {
    std::uint32_t generated_line = 0;
    std::uint32_t generated_column = 0;
    std::uint32_t source = kUnmapped;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };

  static Result<SourceMap> parse(std::string_view json);
  // The map that a `data:` URL holds, or that a regular file does, relative to `folder`.
  static Result<SourceMap> load(std::string_view url, const std::string& folder);

  // Null where the generated code has no origin.
  const Segment* find(std::uint32_t generated_line, std::uint32_t generated_column) const;

  std::vector<Source> sources;
  std::vector<Segment> segments;  // In the order of the generated code.
};

// The path that a `file:` URL names. Anything else is returned as it is.
std::string path_of_url(std::string_view url);

}  // namespace borescope
