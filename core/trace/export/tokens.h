#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::trace {

// JavaScript of the same length, with comments as spaces and each literal as a run of zeros.
std::string mask_literals(std::string_view source);

bool is_word(std::string_view token);
bool is_one_of(std::string_view token, std::initializer_list<std::string_view> candidates);

// The tokens of masked JavaScript near one offset. Any index is valid: beyond them lies "".
class Tokens {
 public:
  using Index = std::ptrdiff_t;

  Tokens(std::string_view code, std::size_t offset);

  Index centre() const { return centre_; }
  bool has(Index index) const { return index >= 0 && index < std::ssize(tokens_); }
  std::string_view operator[](Index index) const { return has(index) ? tokens_[index].text : ""; }
  std::size_t offset(Index index) const { return tokens_[index].text.data() - code_.data(); }
  // The matching bracket, or an index beyond the tokens on that side. Other tokens match
  // themselves.
  Index partner(Index index) const { return has(index) ? tokens_[index].partner : index; }
  // Whether a line break ends a statement just before this token.
  bool follows_implicit_semicolon(Index index) const;

 private:
  struct Token {
    std::string_view text;
    Index partner;
    bool starts_line;
  };

  void match_brackets();

  std::string_view code_;
  std::vector<Token> tokens_;
  Index centre_ = 0;
};

}  // namespace borescope::trace
