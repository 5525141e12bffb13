#include "core/trace/json_cursor.h"

#include <charconv>
#include <optional>

namespace borescope::trace {
namespace {

constexpr unsigned kReplacement = 0xfffd;

void append_utf8(std::string& text, unsigned code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  int trailing = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80U >> trailing | code_point >> 6 * trailing);
  while (trailing-- > 0) text += static_cast<char>(0x80 | (code_point >> 6 * trailing & 0x3f));
}

std::optional<unsigned> leading_code_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  if (std::from_chars(&text[2], &text[2] + 4, unit, 16).ptr != &text[2] + 4) return std::nullopt;
  return unit;
}

// Consumes the escape at the start of `rest`.
unsigned take_escape(std::string_view& rest) {
  if (const auto unit = leading_code_unit(rest)) {
    rest.remove_prefix(6);
    if (*unit < 0xd800 || *unit > 0xdfff) return *unit;
    const unsigned low = leading_code_unit(rest).value_or(0);
    if (*unit >= 0xdc00 || low < 0xdc00 || low > 0xdfff) return kReplacement;
    rest.remove_prefix(6);
    return 0x10000 + ((*unit - 0xd800) << 10) + (low - 0xdc00);
  }
  constexpr std::string_view kLetters = "bfnrt\"\\/";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\"\\/";
  const auto known = rest.size() > 1 ? kLetters.find(rest[1]) : std::string_view::npos;
  // Producers that forget to escape Windows paths mean the backslash itself.
  rest.remove_prefix(known == std::string_view::npos ? 1 : 2);
  return known == std::string_view::npos ? '\\' : kMeanings[known];
}

}  // namespace

bool JsonCursor::skip_container() {
  char closers[kMaxNesting];
  int depth = 0;
  while (at_ < end_) {
    const char c = *at_++;
    if (c == '"') {
      if (!skip_string_body()) return false;
    } else if (c == '{' || c == '[') {
      too_deep_ = depth == kMaxNesting;
      if (too_deep_) return false;
      closers[depth++] = c == '{' ? '}' : ']';
    } else if (c == '}' || c == ']') {
      if (closers[--depth] != c) {
        --at_;
        return false;
      }
      if (depth == 0) return true;
    }
  }
  return false;
}

std::string unescaped(std::string_view body) {
  std::string text;
  for (auto escape = body.find('\\'); escape != std::string_view::npos; escape = body.find('\\')) {
    text += body.substr(0, escape);
    body.remove_prefix(escape);
    append_utf8(text, take_escape(body));
  }
  text += body;
  return text;
}

std::string_view json_member(std::string_view object, std::string_view key) {
  JsonCursor cursor(object);
  std::string_view found;
  cursor.object([&](std::string_view name) {
    std::string_view value;
    if (!cursor.value(value)) return false;
    if (name == key) found = value;
    return found.empty();
  });
  return found;
}

}  // namespace borescope::trace
