#pragma once

// Code and memory by address.

#include "core/dap/sources.h"
#include "core/interp/store.h"

namespace borescope::dap {

// The offset in the module, with the module's number above its 32 bits.
std::string code_reference(const replay::Symbols& symbols, const replay::ModuleSymbols& module,
                           std::uint32_t offset);
// The step at the arguments' "instructionReference" and "offset", or the first after it.
interp::CodeLocation find_instruction(const replay::Symbols& symbols, const Arguments& arguments);
// The request `disassemble`.
Json disassemble(const replay::Symbols& symbols, Sources& sources, const Arguments& arguments);

// "0x400", or "0x400@2" in another memory than the store's first.
std::string memory_reference(std::uint32_t memory, std::uint64_t address);
// The request `readMemory`.
Json read_memory(const interp::Store& store, const Arguments& arguments);

}  // namespace borescope::dap
