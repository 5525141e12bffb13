#include "core/base/text.h"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace borescope {
namespace {

bool is_plain_ascii(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

struct Control {
  unsigned code_point = 0;
  std::size_t length = 0;  // Zero when the text does not start with a control character.
};

Control leading_control(std::string_view utf8) {
  const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(utf8[index]); };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return {byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) < 0xa0) return {byte(1), 2};
  if (byte(0) != 0xe2) return {};
  const unsigned code_point = 0x2000U | (byte(1) & 0x3fU) << 6 | (byte(2) & 0x3fU);
  const bool reorders = (code_point >= 0x2028 && code_point <= 0x202e) ||
                        (code_point >= 0x2066 && code_point <= 0x2069);
  return reorders ? Control{code_point, 3} : Control{};
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, is_plain_ascii)) return std::string(text);
  const std::string valid = valid_utf8(text);
  std::string line;
  for (std::string_view rest = valid; !rest.empty();) {
    const Control control = leading_control(rest);
    if (control.length == 0) {
      line += rest.front();
    } else if (control.code_point == '\n') {
      line += "\\n";
    } else {
      char escape[8];
      std::snprintf(escape, sizeof escape, control.length == 1 ? "\\x%02x" : "\\u%04x",
                    control.code_point);
      line += escape;
    }
    rest.remove_prefix(std::max<std::size_t>(control.length, 1));
  }
  return line;
}

void append_json_string(std::string& json, std::string_view text) {
  if (!std::ranges::all_of(text, is_plain_ascii)) {
    json += json_string(text);
    return;
  }
  json += '"';
  json += text;
  json += '"';
}

}  // namespace borescope
