#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/recording/layout.h"

namespace borescope::recording {

// Why a module must run untouched, or nothing.
std::optional<std::string> why_unrecordable(const wasm::Module& module);

// A module that behaves like `module`, and has the same exports and function indices. After the
// imports of `module`, it takes from "borescope": a "shadow" for each memory, with the same limits;
// the "control" memory, of one page; and the "hooks" table of a bridge. It needs multi-memory, tail
// calls and SIMD. It may be over an engine's limits where `module` was just under them.
std::string rewrite(const wasm::Module& module, const Layout& layout);

constexpr std::string_view kStringBuiltins = "wasm:js-string";

// A module that gives JavaScript's functions the types of `module`. It imports "borescope" "hook"
// once for each hook and exports the table "hooks". Before those, it imports what `module` imports
// from kStringBuiltins, and exports each under its index in `module`.
std::string make_bridge(const wasm::Module& module, const Layout& layout);

}  // namespace borescope::recording
