#pragma once

#include <cstddef>
#include <string_view>

namespace borescope::wasm {

// How many bytes at the start of `text` are well-formed UTF-8.
inline std::size_t utf8_prefix_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead < 0x80) {
      ++at;
      continue;
    }
    const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || length > text.size() - at) break;
    char32_t point = lead & (0x7fU >> length);
    for (const char next : text.substr(at + 1, length - 1)) {
      if ((next & 0xc0) != 0x80) return at;
      point = point << 6 | (next & 0x3f);
    }
    const bool is_overlong = (length == 3 && point < 0x800) || (length == 4 && point < 0x10000);
    if (is_overlong || (point >= 0xd800 && point <= 0xdfff) || point > 0x10ffff) break;
    at += length;
  }
  return at;
}

}  // namespace borescope::wasm
