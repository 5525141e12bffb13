#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/interp/thread.h"
#include "core/wasm/disassembler.h"
#include "core/wasm/names.h"
#include "core/wasm/source/line_table.h"

namespace borescope::replay {

// "add.c:3:10"
std::string to_string(const wasm::SourceLocation& place);

// A module with its names, source lines and variables. Any thread may read it.
struct ModuleSymbols {
  // Source maps are looked for beside `path`. For a module from a trace, leave it empty.
  ModuleSymbols(std::shared_ptr<const wasm::Module> module, std::string label,
                const std::string& path = "");

  // The first step at or after `offset`, in the same function.
  std::optional<std::uint32_t> step_at_or_after(std::uint32_t offset) const;
  // Where the function around `offset` has set up its frame and stored its arguments. Its first
  // step, unless its lines name a later one that no branch comes before.
  std::uint32_t end_of_prologue(std::uint32_t offset) const;
  // "add at 0x2a (add.c:3:10)", for an offset inside a function.
  std::string describe(std::uint32_t offset) const;

  const dwarf::DebugInfo& debug_info() const { return lines.debug_info(); }

  std::shared_ptr<const wasm::Module> module;
  std::string label;
  std::string path;  // Empty for a module from a trace, which must not make us open other files.
  wasm::Names names;
  wasm::LineTable lines;
  wasm::Disassembler disassembler;

 private:
  mutable std::vector<std::atomic<std::uint32_t>> prologue_ends_;  // By function; 0 until known.
};

// The symbols of every module of a program. The texts are the modules' own: see `printable`.
class Symbols {
 public:
  const ModuleSymbols& add(std::shared_ptr<const wasm::Module> module, std::string label,
                           const std::string& path = "");
  void add(std::shared_ptr<const ModuleSymbols> module) { modules_.push_back(std::move(module)); }
  const std::vector<std::shared_ptr<const ModuleSymbols>>& modules() const { return modules_; }
  // The module must have been added.
  const ModuleSymbols& of(const wasm::Module& module) const;

  std::string name(const interp::Function& function) const;
  std::string instruction(const interp::Function& function, std::uint32_t offset) const;
  std::optional<wasm::SourceLocation> source(const interp::Function& function,
                                             std::uint32_t offset) const;
  // "add at 0x2a (add.c:3:10)"
  std::string describe(const interp::Function& function, std::uint32_t offset) const;

 private:
  std::vector<std::shared_ptr<const ModuleSymbols>> modules_;
};

}  // namespace borescope::replay
