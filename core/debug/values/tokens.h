#pragma once

#include <cctype>
#include <string_view>

namespace borescope::replay {

// What is left of an expression's text. Copy it to look ahead.
struct Tokens {
  static bool is_letter(char next) {
    const auto byte = static_cast<unsigned char>(next);
    return std::isalnum(byte) != 0 || next == '_' || next == '$' || byte >= 0x80;
  }

  bool at_end() {
    while (rest.starts_with(' ') || rest.starts_with('\t')) rest.remove_prefix(1);
    return rest.empty();
  }
  bool sees(std::string_view token) { return !at_end() && rest.starts_with(token); }
  bool take(std::string_view token) { return sees(token) && !take_length(token.size()).empty(); }
  bool take_word(std::string_view wanted) { return Tokens(*this).word() == wanted && take(wanted); }

  std::string_view take_length(std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(taken.size());
    return taken;
  }

  std::string_view word() {
    std::size_t length = 0;
    for (at_end(); length < rest.size() && is_letter(rest[length]);) ++length;
    return take_length(length);
  }

  // "game::Scene::count"
  std::string_view path() {
    at_end();
    std::size_t length = 0;
    while (length < rest.size() && (is_letter(rest[length]) || rest.substr(length, 2) == "::")) {
      length += rest[length] == ':' ? 2 : 1;
    }
    return take_length(length);
  }

  std::string_view rest;
};

}  // namespace borescope::replay
