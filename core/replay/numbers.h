#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace borescope::replay {

// A whole number as a user types it, in decimal or after 0x.
inline std::optional<std::uint64_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace borescope::replay
