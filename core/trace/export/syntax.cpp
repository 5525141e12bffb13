#include "core/trace/export/syntax.h"

#include <algorithm>
#include <vector>

#include "core/trace/export/tokens.h"

namespace borescope::trace {
namespace {

using Index = Tokens::Index;

bool is_suspension(std::string_view word) {
  return word == "await" || word == "yield";
}

// Whether the `{` at `brace` begins the body of a function.
bool begins_function(const Tokens& tokens, Index brace) {
  if (tokens[brace - 1] == "=>") return true;
  if (tokens[brace - 1] != ")") return false;
  const std::string_view before = tokens[tokens.partner(brace - 1) - 1];
  return !is_one_of(before, {"if", "for", "while", "switch", "catch", "with", "await"});
}

void find_suspension(const Tokens& tokens, Index at, SyntaxFacts& facts, Index& keyword) {
  bool direct = true;
  for (; tokens.has(at); --at) {
    const std::string_view token = tokens[at];
    if (is_suspension(token) && tokens[at - 1] != ".") {
      keyword = at;
      facts.await_offset = tokens.offset(at);
      facts.awaited = direct;
      return;
    }
    if (token == ";" || token == "=>" || tokens.follows_implicit_semicolon(at)) return;
    if (token == "{" && !is_one_of(tokens[at - 1], {"(", ",", ":", "["})) return;
    if (is_one_of(token, {")", "]", "}"})) {
      if (token == "}" && direct) return;
      at = tokens.partner(at);
    } else if (token == "(") {
      direct = direct && (is_suspension(tokens[at - 1]) || tokens[at - 1] == "(");
    } else if (!is_word(token) && token != "." && token != "?") {
      direct = false;
    }
  }
}

// With no call in its operand, an await has only the position of its statement.
void find_later_suspension(const Tokens& tokens, Index at, SyntaxFacts& facts, Index& keyword) {
  for (++at; tokens.has(at) && !tokens.follows_implicit_semicolon(at); ++at) {
    if (is_one_of(tokens[at], {";", "{", "=>"})) return;
    if (!is_suspension(tokens[at])) continue;
    keyword = at;
    facts.await_offset = tokens.offset(at);
    return;
  }
}

// The kind of the loop whose head is between the parentheses that open at `open`.
std::string_view loop_kind(const Tokens& tokens, Index open) {
  const bool constant = tokens[open + 2] == ")" && is_one_of(tokens[open + 1], {"true", "1"});
  if (tokens[open - 1] == "while") return constant ? "endless" : "while";
  if (tokens[open - 1] == "await" && tokens[open - 2] == "for") return "for-await";
  if (tokens[open - 1] != "for") return {};
  for (Index at = open + 1; at < tokens.partner(open); ++at) {
    if (tokens[at] == ";") return tokens[at + 1] == ";" ? "endless" : "counted";
  }
  return "counted";
}

// The last token of the statement that starts at `at`.
Index statement_end(const Tokens& tokens, Index at) {
  if (tokens[at] == "{") return tokens.partner(at);
  for (; tokens.has(at + 1); ++at) {
    const bool is_block = tokens[at] == "{" && is_one_of(tokens[at - 1], {")", "else"}) &&
                          !begins_function(tokens, at);
    if (is_one_of(tokens[at], {"(", "[", "{"})) at = tokens.partner(at);
    if ((is_block && !is_one_of(tokens[at + 1], {"else", "finally"})) || tokens[at] == ";" ||
        tokens[at + 1] == "}" || tokens.follows_implicit_semicolon(at + 1)) {
      break;
    }
  }
  return at;
}

// Whether the function does more after the token at `last`, other than to clean up.
bool statements_follow(const Tokens& tokens, Index last) {
  for (Index at = last + 1; tokens.has(at); ++at) {
    const std::string_view token = tokens[at];
    if (token == "}") {
      if (begins_function(tokens, tokens.partner(at))) return false;
    } else if (token == "catch" || token == "finally") {
      if (tokens[at + 1] == "(") at = tokens.partner(at + 1);
      at = tokens.partner(at + 1);
    } else if (token != ";") {
      return true;
    }
  }
  return false;
}

// Whether the function's own code, from `first` to `last`, has one of `words`.
bool has_keyword(const Tokens& tokens, Index first, Index last,
                 std::initializer_list<std::string_view> words) {
  for (Index at = first; at <= last && tokens.has(at); ++at) {
    if (tokens[at] == "{" && begins_function(tokens, at)) at = tokens.partner(at);
    if (is_one_of(tokens[at], words) && tokens[at - 1] != ".") return true;
  }
  return false;
}

// Whether every way from the statement at `at` to `keyword` passes another await.
bool always_waits_before(const Tokens& tokens, Index at, Index keyword) {
  while (at < keyword) {
    const Index last = statement_end(tokens, at);
    if (last >= keyword) {
      while (at < keyword && !(tokens[at] == "{" && tokens.partner(at) > keyword)) ++at;
    } else if (is_one_of(tokens[at], {"if", "else", "while", "for"}) ||
               !has_keyword(tokens, at, last, {"await", "yield"})) {
      at = last;
    } else {
      return true;
    }
    ++at;
  }
  return false;
}

// A loop waits for work at its first await or, once it has none, on something that takes no job.
bool is_mid_round(const Tokens& tokens, Index head, Index keyword) {
  if (!has_keyword(tokens, head, keyword - 1, {"await", "yield"})) return false;
  const Index last = statement_end(tokens, keyword);
  const bool passes_arguments = tokens[keyword + 1] != "new" &&
                                has_keyword(tokens, keyword, last, {"("}) &&
                                tokens[last - (tokens[last] == ";" ? 2 : 1)] != "(";
  return passes_arguments || always_waits_before(tokens, tokens.partner(head) + 1, keyword);
}

// Walks outwards from an await to the nearest loop that runs for as long as there is work.
void find_loop(const Tokens& tokens, Index keyword, SyntaxFacts& facts) {
  const auto found = [&](std::string_view kind, Index body) {
    const Index last = statement_end(tokens, body);
    const bool has_exit = has_keyword(tokens, body, last, {"break", "return"});
    facts.loop = kind == "endless" && has_exit ? "while" : kind;
    facts.work_follows = facts.loop != "endless" && statements_follow(tokens, last);
  };
  if (tokens[keyword - 1] == "for") return found("for-await", tokens.partner(keyword + 1) + 1);
  for (Index at = keyword - 1; tokens.has(at); --at) {
    const std::string_view token = tokens[at];
    if (token == "{" && begins_function(tokens, at)) return;
    if (token == "}" || token == "]") at = tokens.partner(at);
    if (token == "do" && statement_end(tokens, at + 1) >= keyword) {
      const Index condition = statement_end(tokens, at + 1) + 2;
      facts.loop = loop_kind(tokens, condition);
      facts.mid_round = has_keyword(tokens, at, keyword - 1, {"await", "yield"});
      facts.work_follows = statements_follow(tokens, tokens.partner(condition));
      return;
    }
    if (token != "(" && token != ")") continue;
    const Index open = token == "(" ? at : tokens.partner(at);
    const Index body = tokens.partner(open) + 1;
    const std::string_view kind = loop_kind(tokens, open);
    if (!kind.empty() && statement_end(tokens, body) >= keyword) {
      if (kind == "counted") return;
      facts.mid_round = kind == "for-await" || is_mid_round(tokens, open, keyword);
      return found(kind, body);
    }
    at = open;
  }
}

bool is_empty_executor(const Tokens& tokens, Index at) {
  if (tokens[at] != "new" || tokens[at + 1] != "Promise" || tokens[at + 2] != "(") return false;
  const Index close = tokens.partner(at + 2);
  return tokens[close - 1] == "}" && tokens[close - 2] == "{";
}

}  // namespace

Syntax::Syntax(std::string_view source) : code_(mask_literals(source)) {}

SyntaxFacts Syntax::facts_at(std::size_t offset) const {
  SyntaxFacts facts;
  if (offset >= code_.size()) return facts;
  const Tokens tokens(code_, offset);
  Index at = tokens.centre();
  // V8 puts the call of a method that is named like a keyword, such as `catch`, at its bracket.
  if (tokens[at] == "(" && tokens[at - 2] == ".") --at;
  if (is_word(tokens[at])) {
    facts.word = tokens[at].substr(0, 80);
    facts.word_offset = tokens.offset(at);
  }
  facts.chained = tokens[at - 1] == "." && tokens[at - 2] == ")";
  facts.empty_executor = is_empty_executor(tokens, at);
  Index keyword = -1;
  find_suspension(tokens, tokens[at] == "(" ? at - 1 : at, facts, keyword);
  if (keyword < 0) find_later_suspension(tokens, at, facts, keyword);
  if (keyword >= 0) find_loop(tokens, keyword, facts);
  return facts;
}

}  // namespace borescope::trace
