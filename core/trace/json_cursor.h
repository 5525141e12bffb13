#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace borescope::trace {

constexpr int kMaxNesting = 256;

// Walks JSON text without building anything. Unlike a library parser it works on any prefix of a
// document: a step that fails with exhausted() true only needs more text.
class JsonCursor {
 public:
  explicit JsonCursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  const char* position() const { return at_; }
  bool exhausted() const { return at_ >= end_; }
  bool too_deep() const { return too_deep_; }

  // The next character that is not white space, or zero at the end.
  char peek() {
    for (; at_ < end_; ++at_) {
      if (!is_space(*at_)) return *at_;
    }
    return 0;
  }

  bool take(char expected) {
    if (peek() != expected) return false;
    ++at_;
    return true;
  }

  // Reads a string. `body` is the text between its quotes, still escaped.
  bool string(std::string_view& body) {
    if (!take('"')) return false;
    const char* const first = at_;
    if (!skip_string_body()) return false;
    body = {first, at_ - 1};
    return true;
  }

  // Reads any value as it is written. Inside objects and arrays only the brackets are checked.
  bool value(std::string_view& text) {
    const char opener = peek();
    const char* const first = at_;
    if (opener == '"') {
      ++at_;
      if (!skip_string_body()) return false;
    } else if (opener == '{' || opener == '[') {
      if (!skip_container()) return false;
    } else {
      while (at_ < end_ && is_word(*at_)) ++at_;
      if (at_ == first || exhausted()) return false;
    }
    text = {first, at_};
    return true;
  }

  // Reads an object. `read_value(key)` reads each member's value, and returns false if it cannot.
  template <typename Reader>
  bool object(Reader read_value) {
    if (!take('{')) return false;
    if (take('}')) return true;
    do {
      std::string_view key;
      if (!string(key) || !take(':') || !read_value(key)) return false;
    } while (take(','));
    return take('}');
  }

 private:
  static bool is_space(char c) {
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
  }

  static bool is_word(char c) {
    return (c >= '-' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '+';
  }

  // Sets the top bit of the lowest byte of `word` that equals `byte`, and of no byte below it.
  static std::uint64_t matches(std::uint64_t word, char byte) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const std::uint64_t difference = word ^ (kOnes * byte);
    return (difference - kOnes) & ~difference & (kOnes << 7);
  }

  bool skip_string_body() {
    static_assert(std::endian::native == std::endian::little);
    const char* at = at_;
    while (at < end_) {
      if (end_ - at >= 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, at, sizeof word);
        const std::uint64_t found = matches(word, '"') | matches(word, '\\');
        if (found == 0) {
          at += 8;
          continue;
        }
        at += std::countr_zero(found) / 8;
      }
      const char c = *at++;
      if (c == '"') {
        at_ = at;
        return true;
      }
      if (c == '\\' && at < end_) ++at;
    }
    at_ = end_;
    return false;
  }

  bool skip_container();

  const char* at_;
  const char* end_;
  bool too_deep_ = false;
};

// A string value without its quotes, still escaped. Any other value is returned as it is.
inline std::string_view unquoted(std::string_view value) {
  return value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
}

// The text that the body of a JSON string stands for. Half a surrogate pair becomes U+FFFD.
std::string unescaped(std::string_view body);

// The value of one member of `object` as it is written, or nothing. Costs a scan up to that member.
std::string_view json_member(std::string_view object, std::string_view key);

}  // namespace borescope::trace
