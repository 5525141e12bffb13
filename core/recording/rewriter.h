#pragma once

#include <string>
#include <string_view>

#include "core/recording/layout.h"

namespace borescope::recording {

// A module that behaves like `module`, and has the same exports and function indices. After the
// imports of `module`, it takes from "borescope": a "shadow" for each memory; the "control" memory,
// of one page; and the "hooks" table of a bridge. A shadow has the limits of its memory, but that
// of a shared one is private and must be as large as that can grow. The module needs multi-memory,
// tail calls and SIMD. It may be over an engine's limits where `module` was just under them.
std::string rewrite(const wasm::Module& module, const Layout& layout);

constexpr std::string_view kStringBuiltins = "wasm:js-string";

// A module that gives JavaScript's functions the types of `module`. It imports "borescope" "hook"
// once for each hook and exports the table "hooks". Before those, it imports what `module` imports
// from kStringBuiltins, and exports each under its index in `module`.
std::string make_bridge(const wasm::Module& module, const Layout& layout);

}  // namespace borescope::recording
