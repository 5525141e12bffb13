#include "core/trace/export/source_text.h"

#include <algorithm>
#include <cmath>

namespace borescope::trace {
namespace {

constexpr std::uint32_t kContextLines = 4;
constexpr std::size_t kMaxLineBytes = 200;
constexpr std::size_t kBlockBytes = 64;

// How many UTF-16 units the character that starts with this byte takes.
std::uint32_t units_of(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return (value & 0xc0) == 0x80 ? 0 : value >= 0xf0 ? 2 : 1;
}

std::uint32_t moved(std::int64_t number, std::int64_t by) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(number + by, 0, UINT32_MAX));
}

}  // namespace

SourceText::Shift SourceText::Shift::of(double lines, double columns) {
  const auto whole = [](double value) {
    return std::abs(value) <= INT32_MAX ? static_cast<std::int32_t>(value) : 0;
  };
  return {whole(lines), whole(columns)};
}

SourceText::SourceText(std::string text, Shift shift)
    : text_(std::move(text)), shift_(shift), line_starts_{0} {
  std::size_t units = 0;
  for (std::size_t at = 0; at <= text_.size(); ++at) {
    if (at % kBlockBytes == 0) units_before_block_.push_back(units);
    if (at == text_.size()) break;
    const std::string_view rest = std::string_view(text_).substr(at);
    units += units_of(rest[0]);
    if (rest[0] == '\n' || (rest[0] == '\r' && !rest.starts_with("\r\n"))) {
      line_starts_.push_back(at + 1);
    } else if (rest.starts_with("\u2028") || rest.starts_with("\u2029")) {
      line_starts_.push_back(at + 3);
    }
  }
}

std::string_view SourceText::line(std::uint32_t number) const {
  const std::size_t start = line_starts_[number - 1];
  const std::size_t end = number < line_starts_.size() ? line_starts_[number] : text_.size();
  const std::string_view whole = std::string_view(text_).substr(start, end - start);
  return whole.substr(0, whole.find_last_not_of("\r\n") + 1);
}

std::size_t SourceText::offset_of(Position position) const {
  const std::uint32_t number = moved(position.line, -std::int64_t{shift_.lines});
  if (text_.empty() || number == 0 || number > line_starts_.size()) return std::string::npos;
  const std::uint32_t column =
      moved(position.column, number == 1 ? -std::int64_t{shift_.columns} : 0);
  const std::size_t start = line_starts_[number - 1];
  return std::clamp(offset_of_unit(units_before(start) + std::max(column, 1U) - 1), start,
                    start + line(number).size());
}

SourceText::Position SourceText::position_of(std::size_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  const std::int64_t number = next_line - line_starts_.begin();
  const auto column =
      static_cast<std::int64_t>(units_before(offset) - units_before(next_line[-1]) + 1);
  return {moved(number, shift_.lines), moved(column, number == 1 ? shift_.columns : 0)};
}

std::size_t SourceText::units_before(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  std::size_t units = units_before_block_[offset / kBlockBytes];
  for (std::size_t at = offset - offset % kBlockBytes; at < offset; ++at) {
    units += units_of(text_[at]);
  }
  return units;
}

std::size_t SourceText::offset_of_unit(std::size_t unit) const {
  const auto block = std::ranges::upper_bound(units_before_block_, unit) - 1;
  std::size_t at = (block - units_before_block_.begin()) * kBlockBytes;
  for (std::size_t units = *block; at < text_.size() && (units < unit || units_of(text_[at]) == 0);
       ++at) {
    units += units_of(text_[at]);
  }
  return at;
}

Excerpt SourceText::excerpt(Position position) const {
  const std::size_t offset = offset_of(position);
  if (offset == std::string::npos) return {};
  const std::uint32_t own = moved(position.line, -std::int64_t{shift_.lines});
  // What is shifted to before line 1, or column 1, is the host's wrapper.
  const auto fits = [&](std::uint32_t number) {
    return line(number).size() <= kMaxLineBytes && moved(number, shift_.lines) != 0 &&
           (number != 1 || shift_.columns == 0);
  };
  if (!fits(own)) {
    const std::size_t line_start = line_starts_[own - 1];
    const bool is_long = line(own).size() > kMaxLineBytes;
    std::size_t from =
        is_long ? offset - std::min<std::size_t>(offset - line_start, 40) : line_start;
    while (from < offset && (units_of(text_[from]) == 0 || position_of(from).column == 0)) ++from;
    return {position.line, position_of(from).column,
            std::string(line(own).substr(from - line_start, is_long ? 100 : kMaxLineBytes))};
  }
  std::uint32_t first = own;
  std::uint32_t last = own;
  while (first > 1 && own - first < kContextLines && fits(first - 1)) --first;
  while (last < line_starts_.size() && last - own < kContextLines && fits(last + 1)) ++last;
  Excerpt excerpt{.first_line = moved(first, shift_.lines)};
  for (std::uint32_t number = first; number <= last; ++number) {
    excerpt.text.append(number == first ? "" : "\n").append(line(number));
  }
  return excerpt;
}

}  // namespace borescope::trace
