#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::trace {

// A few lines around a place. Of a very long line, only a stretch is kept, and no neighbours.
struct Excerpt {
  std::uint32_t first_line = 0;  // Zero when there is no source.
  std::uint32_t first_column = 1;
  std::string text;
};

// A script's text, addressed as V8 does: from 1, with columns in UTF-16 units.
class SourceText {
 public:
  struct Position {
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };

  // What a host has V8 add to each line's number, and to the columns of the first line.
  struct Shift {
    std::int32_t lines;
    std::int32_t columns;

    static Shift of(double lines, double columns);
    auto operator<=>(const Shift&) const = default;
  };

  explicit SourceText(std::string text, Shift shift = {});

  const std::string& text() const { return text_; }
  Shift shift() const { return shift_; }
  // std::string::npos for a line that does not exist.
  std::size_t offset_of(Position position) const;
  Position position_of(std::size_t offset) const;
  // Between offsets in bytes and in UTF-16 units.
  std::size_t units_before(std::size_t offset) const;
  std::size_t offset_of_unit(std::size_t unit) const;
  Excerpt excerpt(Position position) const;

 private:
  std::string_view line(std::uint32_t number) const;

  std::string text_;
  Shift shift_;
  std::vector<std::size_t> line_starts_;
  std::vector<std::size_t> units_before_block_;
};

}  // namespace borescope::trace
