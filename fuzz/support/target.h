#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// libFuzzer's interface.
extern "C" {
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed);
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);
}

namespace borescope::fuzz {

// Changes a part of an input as libFuzzer would a whole one.
inline void mutate_text(std::string& text, std::size_t most_growth) {
  if (text.empty()) text = "0";
  const std::size_t size = text.size();
  text.resize(size + most_growth);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Says, for a report, which file is being tested and which `borescope` arguments open it, with FILE
// for its path. Call it first, since a sanitizer may end the process. It costs nothing otherwise.
void announce(std::string_view file, std::string_view arguments);

struct Finding {
  std::string kind;  // The same for every input that shows the same fault.
  std::string details;
  std::optional<std::uint32_t> offset;  // In the announced module.
};

// Prints the finding for `borescope fuzz`, and aborts.
[[noreturn]] void fail(const Finding& finding);

// Whether text that is meant for one line of a terminal could control it.
bool has_control_character(std::string_view text);

// Fails if lines of text could.
void check_terminal_text(std::string text, const std::string& what);

// A message without its numbers, as part of a finding's kind.
std::string without_numbers(std::string_view message);

// Counts an event, such as an input that was passed over. The counts are printed at exit.
void tally(std::string_view what);
// For a process that ends without its destructors.
void print_tallies();

// The path of a file with these contents, until the next call.
const std::string& as_file(std::string_view contents);

}  // namespace borescope::fuzz
