#pragma once

#include <functional>

#include "core/base/error.h"
#include "core/replay/symbols.h"

namespace borescope::replay {

using Locations = std::vector<interp::CodeLocation>;

// Where to stop for FUNCTION, *OFFSET or FILE:LINE. Offsets and indices count in `current`, or
// without it in the first module.
Result<Locations> find_locations(const Symbols& symbols, std::string_view text,
                                 const ModuleSymbols* current = nullptr);

// For a line without code, those of the next that has some.
Locations locations_of_line(const ModuleSymbols& module, std::string_view file, std::uint32_t line,
                            bool is_whole_path = false);
// Past its prologue. An import has no step of its own, so it has those of the calls that name it.
Locations locations_of_function(const ModuleSymbols& module, std::uint32_t function);
// The steps of a function that `is_wanted` takes.
Locations steps_of(const wasm::Module& module, std::uint32_t function,
                   const std::function<bool(const wasm::Instruction&)>& is_wanted);

}  // namespace borescope::replay
