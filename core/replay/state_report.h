#pragma once

// A run's state as text for a terminal, already printable, and as JSON.

#include <span>
#include <string>

#include "core/replay/symbols.h"

namespace borescope::replay {

// "i32 42"
std::string typed_text(const interp::Store& store, const interp::Value& value);
// "i32 2, i32 40"
std::string typed_text(const interp::Store& store, std::span<const interp::Value> values);
// "i32.add: 2, 40 -> 42", with the address of an access.
std::string effect_text(const interp::Store& store, const Symbols& symbols,
                        const interp::StepEffect& effect);

// The members "function", "name", "offset" and "source".
void append_place_json(std::string& json, const Symbols& symbols, const interp::Function* function,
                       std::uint32_t offset);
// null, or {"file", "line", "column", "function"}.
void append_source_json(std::string& json, const std::optional<wasm::SourceLocation>& source,
                        std::string_view function);
// null, or {"message", "offset", "function", "name", "step"}.
void append_trap_json(std::string& json, const Symbols& symbols, const interp::Trap* trap);
// Innermost first: [{"function", "name", "offset", "source"}].
void append_frames_json(std::string& json, const interp::Thread& thread, const Symbols& symbols);

}  // namespace borescope::replay
