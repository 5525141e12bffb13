#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace borescope::wasm {

// What a keyword of the text format has been renamed to, such as "local.get" for "get_local".
std::optional<std::string> current_spelling(std::string_view word);

}  // namespace borescope::wasm
