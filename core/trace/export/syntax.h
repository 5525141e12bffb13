#pragma once

#include <string>
#include <string_view>

namespace borescope::trace {

// What the JavaScript around a stack frame's position says, which no hook does.
struct SyntaxFacts {
  std::string word;  // The name at the position, such as `race` in `Promise.race(...)`.
  std::size_t word_offset = std::string::npos;
  // The `await` or `yield` in whose operand the position lies.
  std::size_t await_offset = std::string::npos;
  bool awaited = false;  // The call at the position is that operand itself.
  bool chained = false;  // It is a method of what another call returned: `f().then(...)`.
  // "endless", "while" or "for-await", if that await is in such a loop.
  std::string_view loop;
  bool mid_round = false;       // The round has done some work by the time it comes to that await.
  bool work_follows = false;    // The function has statements after that loop.
  bool empty_executor = false;  // The position is at `new Promise(() => {})`.
};

// Reads code just well enough for SyntaxFacts. It looks a bounded distance around a position.
class Syntax {
 public:
  explicit Syntax(std::string_view source);

  SyntaxFacts facts_at(std::size_t offset) const;

 private:
  std::string code_;  // The source with comments blanked and the insides of literals filled.
};

}  // namespace borescope::trace
