#pragma once

// What the names and literals in an expression stand for. Each takes its tokens only if it
// succeeds.

#include "core/debug/values/expression.h"
#include "core/debug/values/tokens.h"

namespace borescope::replay {

std::optional<Datum> take_literal(Tokens& tokens);
// A variable of the function, a member of `this`, a global variable or an enumerator.
std::optional<Expression> take_source_name(Tokens& tokens, const CodeScope& scope);
// A Wasm local or global.
std::optional<Expression> take_wasm_name(Tokens& tokens, const CodeScope& scope);
const dwarf::Type* take_type(Tokens& tokens, const CodeScope& scope);

}  // namespace borescope::replay
