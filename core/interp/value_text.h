#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/interp/store.h"

namespace borescope::interp {

// "42", "1.5", "nan:0x400001", "0x0102...", "null", "func 3", "host 7", "i31 5" or "struct 12".
std::string to_text(const Store& store, const Value& value);

// {"type": "i32", "value": "42"}, as docs/stepping.md defines it.
void append_json(std::string& json, const Store& store, const Value& value);
void append_json(std::string& json, const Store& store, std::span<const Value> values);

// What a user types for an argument: a signed or unsigned integer, decimal or hex; a float, inf or
// nan; a v128 in hex; null, or a number for an externref, an anyref or an i31ref.
Result<Value> parse_value(wasm::ValueType type, std::string_view text);

}  // namespace borescope::interp
