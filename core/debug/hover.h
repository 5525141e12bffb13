#pragma once

#include "core/debug/values/scope.h"

namespace borescope::replay {

// "account->name = "ada"", for the name at a byte of a source line. Empty if that is no variable,
// or is not the one that `scope` sees by that name.
std::optional<std::string> hover_text(const Scope& scope, const std::string& file,
                                      std::uint32_t line, std::string_view text,
                                      std::size_t column);

}  // namespace borescope::replay
