#include "core/trace/export/tokens.h"

#include <algorithm>
#include <cctype>

namespace borescope::trace {
namespace {

constexpr std::size_t kReachBytes = 8000;

bool is_word_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return std::isalnum(value) || value == '_' || value == '$' || value == '#' || value >= 0x80;
}

// A slash after a value divides; anywhere else it opens a regular expression.
bool expects_value(std::string_view code_before) {
  code_before = code_before.substr(0, code_before.find_last_not_of(" \t\r\n") + 1);
  if (code_before.empty() || code_before.ends_with("return")) return true;
  return !is_word_byte(code_before.back()) && !std::string_view(")]}").contains(code_before.back());
}

// The end of the string or regular expression that opens at `start`. Neither spans lines.
std::size_t literal_end(std::string_view source, std::size_t start) {
  bool in_class = false;
  for (std::size_t at = start + 1; at < source.size(); ++at) {
    if (source[at] == '\\') {
      ++at;
    } else if (source[at] == '\n') {
      return at;
    } else if (source[start] == '/' && (source[at] == '[' || source[at] == ']')) {
      in_class = source[at] == '[';
    } else if (source[at] == source[start] && !in_class) {
      return at + 1;
    }
  }
  return source.size();
}

// The end of a template's text: after its closing backtick or after the `${` that interrupts it.
std::size_t template_end(std::string_view source, std::size_t at) {
  for (; at < source.size(); ++at) {
    if (source[at] == '`') return at + 1;
    if (source.substr(at).starts_with("${")) return at + 2;
    if (source[at] == '\\') ++at;
  }
  return source.size();
}

}  // namespace

std::string mask_literals(std::string_view source) {
  std::string code;
  code.reserve(source.size());
  std::vector<bool> brace_is_template;
  const auto fill_to = [&](std::size_t end, char filler) {
    code.resize(std::min(end, source.size()), filler);
  };
  while (code.size() < source.size()) {
    const std::size_t at = code.size();
    const std::string_view rest = source.substr(at);
    const bool resumes_template =
        rest[0] == '}' && !brace_is_template.empty() && brace_is_template.back();
    if (rest[0] == '}' && !brace_is_template.empty()) brace_is_template.pop_back();
    if (rest.starts_with("//")) {
      fill_to(source.find_first_of("\r\n", at), ' ');
    } else if (rest.starts_with("/*")) {
      fill_to(std::min(source.find("*/", at + 2), source.size()) + 2, ' ');
    } else if (rest[0] == '"' || rest[0] == '\'' || (rest[0] == '/' && expects_value(code))) {
      fill_to(literal_end(source, at), '0');
    } else if (rest[0] == '`' || resumes_template) {
      fill_to(template_end(source, at + 1), '0');
      if (resumes_template) code[at] = ')';
      if (source[code.size() - 1] != '{') continue;
      code.back() = '(';
      brace_is_template.push_back(true);
    } else {
      if (rest[0] == '{') brace_is_template.push_back(false);
      code += rest[0];
    }
  }
  return code;
}

bool is_word(std::string_view token) {
  return !token.empty() && is_word_byte(token[0]);
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates) {
  return std::ranges::contains(candidates, token);
}

Tokens::Tokens(std::string_view code, std::size_t offset) : code_(code) {
  const std::size_t end = std::min(code.size(), offset + kReachBytes);
  bool starts_line = false;
  for (std::size_t at = offset - std::min(offset, kReachBytes); at < end;) {
    if (std::isspace(static_cast<unsigned char>(code[at]))) {
      starts_line = starts_line || code[at] == '\n' || code[at] == '\r';
      ++at;
      continue;
    }
    std::size_t length = code.substr(at).starts_with("=>") ? 2 : 1;
    while (is_word_byte(code[at]) && at + length < end && is_word_byte(code[at + length])) ++length;
    if (at <= offset) centre_ = std::ssize(tokens_);
    tokens_.push_back({code.substr(at, length), std::ssize(tokens_), starts_line});
    starts_line = false;
    at += length;
  }
  match_brackets();
}

void Tokens::match_brackets() {
  std::vector<Index> open;
  for (Index index = 0; has(index); ++index) {
    Token& token = tokens_[index];
    if (is_one_of(token.text, {"(", "[", "{"})) {
      token.partner = std::ssize(tokens_);
      open.push_back(index);
    } else if (is_one_of(token.text, {")", "]", "}"})) {
      token.partner = open.empty() ? -1 : open.back();
      if (open.empty()) continue;
      tokens_[open.back()].partner = index;
      open.pop_back();
    }
  }
}

bool Tokens::follows_implicit_semicolon(Index index) const {
  const std::string_view before = (*this)[index - 1];
  return has(index) && tokens_[index].starts_line && is_word(tokens_[index].text) &&
         (is_word(before) || is_one_of(before, {")", "]", "}"})) &&
         !is_one_of(before, {"await", "new", "of", "in", "else"});
}

}  // namespace borescope::trace
