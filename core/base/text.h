#pragma once

#include <string>
#include <string_view>

namespace borescope {

// `text` as one line that a terminal shows and does not obey: control characters, including those
// that reorder text, become escapes.
std::string printable(std::string_view text);

// `text` with U+FFFD for each sequence of bytes that is not UTF-8.
std::string valid_utf8(std::string_view text);

// Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& json, std::string_view text);

}  // namespace borescope
