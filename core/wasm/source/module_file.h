#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/wasm/decoder.h"
#include "core/wasm/source/assembler.h"

namespace borescope::wasm {

// Whether a file that starts with these bytes is meant as a module, binary or text.
bool looks_like_module(std::string_view start);

// The binary form of a .wasm or .wat file. Its contents decide which it is.
Result<std::string> read_module_file(const std::string& path);
// Its two halves, for telling a file that cannot be read from one that is not a module.
Result<std::string> read_module_contents(const std::string& path);
Result<std::string> to_binary(std::string contents, const std::string& path);

// Reads, decodes and validates. For an invalid module, use read_module_file and inspect_module.
Result<std::shared_ptr<const Module>> load_module(const std::string& path);

}  // namespace borescope::wasm
