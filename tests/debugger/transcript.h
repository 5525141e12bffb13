#pragma once

#include <gmock/gmock.h>

#include <ranges>
#include <regex>

#include "core/prompt/prompt.h"
#include "tests/debugger/programs.h"

namespace borescope::replay {

inline std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator))
    parts.emplace_back(part.begin(), part.end());
  return parts;
}

// "bank.c:21", for the line of a program that ends in this comment.
inline std::string marked_line(const std::string& file, const std::string& mark) {
  const auto lines =
      split(testing::contents(testing::source_path("tests/debugger/programs/" + file)), "\n");
  const auto found = std::ranges::find_if(
      lines, [&](const std::string& line) { return line.ends_with("// " + mark); });
  if (found == lines.end()) throw std::runtime_error("no line is marked " + mark);
  return fmt::format("{}:{}", file, found - lines.begin() + 1);
}

// A prompt, and what it answers.
class Transcript {
 public:
  explicit Transcript(Program program) : session(std::move(program)) {}
  Transcript(const std::string& module, const Invocation& invocation)
      : Transcript(open_program(module, invocation).value()) {}

  // The answer to the last of some commands that "; " separates, without its final newline.
  std::string operator()(std::string_view commands) {
    for (const std::string& command : split(commands, "; ")) {
      text_.clear();
      if (const Result<> done = prompt_.execute(command); !done)
        return "error: " + done.error().message;
    }
    return std::string(trimmed(text_));
  }

  // "bank.c:21", of the selected frame.
  std::string line() const {
    if (session.frame() == nullptr) return "the end";
    const wasm::SourceLocation source = session.frame()->source().value();
    return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(),
                       source.line);
  }

  Session session;

 private:
  std::string text_;
  Prompt prompt_{session, [this](std::string_view text) { text_ += text; }};
};

inline std::string without_addresses(const std::string& text) {
  return std::regex_replace(text, std::regex("0x[0-9a-f]{2,}"), "ADDRESS");
}

}  // namespace borescope::replay
