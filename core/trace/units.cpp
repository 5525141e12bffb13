#include "core/trace/units.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <span>

namespace borescope::trace {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// Three significant digits, in the largest unit that keeps the number at 1 or more.
std::string in_thousands(double value, std::span<const char* const> units) {
  std::size_t unit = 0;
  for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  const double size = std::abs(value);
  const int decimals = unit == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::optional<Time> parse_microseconds(std::string_view text) {
  const char* const end = text.data() + text.size();
  const bool negative = text.starts_with('-');
  const char* const first = text.data() + (negative ? 1 : 0);
  const char* at = first;
  std::uint64_t value = 0;
  for (; at < end && is_digit(*at); ++at) value = value * 10 + (*at - '0');
  constexpr int kMostDigits = 16;
  const bool fits = at > first && at - first <= kMostDigits;
  if (at < end && *at == '.') ++at;
  for (int place = 0; place < 3; ++place) {
    value = value * 10 + (at < end && is_digit(*at) ? *at++ - '0' : 0);
  }
  if (at < end && *at >= '5' && *at <= '9') ++value;
  while (at < end && is_digit(*at)) ++at;
  if (fits && at == end && value <= kMaxTime) {
    return negative ? -static_cast<Time>(value) : static_cast<Time>(value);
  }

  const std::optional<double> number = parse_number(text);
  if (!number || std::abs(*number) * 1000 > static_cast<double>(kMaxTime)) return std::nullopt;
  return std::llround(*number * 1000);
}

std::string format_duration(Time duration) {
  static constexpr const char* kUnits[] = {"ns", "µs", "ms", "s"};
  return in_thousands(static_cast<double>(duration), kUnits);
}

std::string format_bytes(double bytes) {
  static constexpr const char* kUnits[] = {"B", "kB", "MB", "GB", "TB"};
  return in_thousands(bytes, kUnits);
}

std::string format_count(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace borescope::trace
