#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace borescope::wasm {

// Of parentheses and blocks together. WABT's parser recurses.
constexpr std::size_t kMaxTextNesting = 100'000;

// Assembles the text format with WABT, keeping names and accepting old spellings such as
// `get_local`. It does not validate. An error starts with "`file_name`:LINE:COLUMN: ".
Result<std::string> assemble(std::string_view text, const std::string& file_name = "module.wat");

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace borescope::wasm
