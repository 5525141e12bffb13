#include "core/trace/export/source_text.h"

#include <algorithm>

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

}  // namespace

SourceText::SourceText(std::string text) : text_(std::move(text)), line_starts_{0} {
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
  if (text_.empty() || position.line == 0 || position.line > line_starts_.size()) {
    return std::string::npos;
  }
  const std::size_t start = line_starts_[position.line - 1];
  return std::clamp(offset_of_unit(units_before(start) + std::max(position.column, 1U) - 1), start,
                    start + line(position.line).size());
}

SourceText::Position SourceText::position_of(std::size_t offset) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {static_cast<std::uint32_t>(next_line - line_starts_.begin()),
          static_cast<std::uint32_t>(units_before(offset) - units_before(next_line[-1]) + 1)};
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
  const auto fits = [&](std::uint32_t number) { return line(number).size() <= kMaxLineBytes; };
  if (!fits(position.line)) {
    const std::size_t line_start = line_starts_[position.line - 1];
    std::size_t from = offset - std::min<std::size_t>(offset - line_start, 40);
    while (from < offset && units_of(text_[from]) == 0) ++from;
    return {position.line, position_of(from).column,
            std::string(line(position.line).substr(from - line_start, 100))};
  }
  std::uint32_t first = position.line;
  std::uint32_t last = position.line;
  while (first > 1 && position.line - first < kContextLines && fits(first - 1)) --first;
  while (last < line_starts_.size() && last - position.line < kContextLines && fits(last + 1)) {
    ++last;
  }
  Excerpt excerpt{.first_line = first};
  for (std::uint32_t number = first; number <= last; ++number) {
    excerpt.text.append(number == first ? "" : "\n").append(line(number));
  }
  return excerpt;
}

}  // namespace borescope::trace
