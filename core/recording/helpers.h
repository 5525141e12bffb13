#pragma once

#include <string>

#include "core/recording/layout.h"

namespace borescope::recording {

// The body of one of the functions that a rewritten module has for each memory.
std::string helper_body(const wasm::Module& module, const Layout& layout, std::uint32_t memory,
                        Helper which);

}  // namespace borescope::recording
