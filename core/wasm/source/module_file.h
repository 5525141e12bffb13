#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/wasm/decoder.h"

namespace borescope::wasm {

// Assembles the text format with WABT, keeping names and accepting old spellings such as
// `get_local`. It does not validate. An error starts with "`file_name`:LINE:COLUMN: ".
Result<std::string> assemble(std::string_view text, const std::string& file_name = "module.wat");

// Whether a file that starts with these bytes is meant as a module, binary or text.
bool looks_like_module(std::string_view start);

// The binary form of a .wasm or .wat file. Its contents decide which it is.
Result<std::string> read_module_file(const std::string& path);

// Reads, decodes and validates. For an invalid module, use read_module_file and inspect_module.
Result<std::shared_ptr<const Module>> load_module(const std::string& path);

}  // namespace borescope::wasm
