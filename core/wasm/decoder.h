#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>

#include "core/wasm/module.h"
#include "core/wasm/module_error.h"

namespace borescope::wasm {

// Decodes and validates a binary module, in one thread and without recursion.
std::expected<std::shared_ptr<const Module>, ModuleError> decode_module(std::string bytes);

struct InspectedModule {
  // Never null. With an error, it holds the entries that were sound before it, and every body when
  // the error is inside one. That is enough for Names and Disassembler, and for nothing else.
  std::shared_ptr<const Module> module;
  std::optional<ModuleError> error;
};

// As decode_module, but keeps what it can of an invalid module.
InspectedModule inspect_module(std::string bytes);

}  // namespace borescope::wasm
