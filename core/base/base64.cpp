#include "core/base/base64.h"

#include <array>
#include <cstdint>

namespace borescope {
namespace {

constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto kValues = [] {
  std::array<std::int8_t, 256> values;
  values.fill(-1);
  for (std::int8_t value = 0; const char digit : kDigits) values[digit] = value++;
  return values;
}();

}  // namespace

int base64_digit(char digit) {
  return kValues[static_cast<unsigned char>(digit)];
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  char* next = text.data();
  for (; bytes.size() >= 3; bytes.remove_prefix(3)) {
    const auto* three = reinterpret_cast<const unsigned char*>(bytes.data());
    const unsigned group = three[0] << 16 | three[1] << 8 | three[2];
    for (int shift = 18; shift >= 0; shift -= 6) *next++ = kDigits[group >> shift & 63];
  }
  unsigned bits = 0;
  int bit_count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (bit_count += 8; bit_count >= 6; bit_count -= 6) {
      *next++ = kDigits[bits >> (bit_count - 6) & 63];
    }
  }
  if (bit_count > 0) *next = kDigits[bits << (6 - bit_count) & 63];
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  while (text.ends_with('=')) text.remove_suffix(1);
  if (text.size() % 4 == 1) return std::nullopt;
  std::string bytes(text.size() * 3 / 4, '\0');
  char* next = bytes.data();
  for (; text.size() >= 4; text.remove_prefix(4)) {
    const int group = base64_digit(text[0]) << 18 | base64_digit(text[1]) << 12 |
                      base64_digit(text[2]) << 6 | base64_digit(text[3]);
    if (group < 0) return std::nullopt;
    for (int shift = 16; shift >= 0; shift -= 8) *next++ = static_cast<char>(group >> shift);
  }
  unsigned bits = 0;
  int bit_count = 0;
  for (const char digit : text) {
    const int value = base64_digit(digit);
    if (value < 0) return std::nullopt;
    bits = bits << 6 | value;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      *next++ = static_cast<char>(bits >> bit_count);
    }
  }
  return bytes;
}

}  // namespace borescope
