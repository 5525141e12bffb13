#include "core/replay/symbols.h"

#include <fmt/format.h>

#include <algorithm>

namespace borescope::replay {

std::string to_string(const wasm::SourceLocation& place) {
  const std::string text = fmt::format("{}:{}", place.file, place.line);
  return place.column != 0 ? fmt::format("{}:{}", text, place.column) : text;
}

ModuleSymbols::ModuleSymbols(std::shared_ptr<const wasm::Module> module, std::string label,
                             const std::string& path)
    : module(std::move(module)),
      label(std::move(label)),
      path(path),
      names(*this->module),
      lines(wasm::LineTable::load(*this->module, path)),
      disassembler(*this->module, names, true),
      prologue_ends_(this->module->functions.size()) {}

std::optional<std::uint32_t> ModuleSymbols::step_at_or_after(std::uint32_t offset) const {
  const std::optional<std::uint32_t> function = module->function_at(offset);
  if (!function) return std::nullopt;
  wasm::InstructionReader reader(*module, module->functions[*function]);
  while (const wasm::Instruction* next = reader.next()) {
    if (next->offset >= offset && is_step(next->opcode)) return next->offset;
  }
  return std::nullopt;
}

std::uint32_t ModuleSymbols::end_of_prologue(std::uint32_t offset) const {
  const std::optional<std::uint32_t> function = module->function_at(offset);
  if (!function) return 0;
  std::atomic<std::uint32_t>& known = prologue_ends_[*function];
  if (known != 0) return known;
  const std::uint32_t marked = lines.end_of_prologue(offset);
  std::uint32_t end = 0;
  wasm::InstructionReader reader(*module, module->functions[*function]);
  while (const wasm::Instruction* next = reader.next()) {
    if (is_step(next->opcode) && (end == 0 || next->offset >= marked)) end = next->offset;
    if (end >= marked && end != 0) break;
    const std::string_view text = info(next->opcode).text;
    if (end != 0 && next->offset < marked && (text.starts_with("br") || text == "if")) break;
  }
  return known = end;
}

std::string ModuleSymbols::describe(std::uint32_t offset) const {
  std::string text =
      fmt::format("{} at {:#x}", names.function(module->function_at(offset).value_or(0)), offset);
  if (const std::optional<wasm::SourceLocation> place = lines.find(offset)) {
    text += " (" + to_string(*place) + ")";
  }
  return text;
}

const ModuleSymbols& Symbols::add(std::shared_ptr<const wasm::Module> module, std::string label,
                                  const std::string& path) {
  add(std::make_shared<ModuleSymbols>(std::move(module), std::move(label), path));
  return *modules_.back();
}

const ModuleSymbols& Symbols::of(const wasm::Module& module) const {
  return **std::ranges::find(modules_, &module,
                             [](const auto& known) { return known->module.get(); });
}

std::string Symbols::name(const interp::Function& function) const {
  if (function.is_host()) return function.host_name;
  return of(*function.instance->module).names.function(function.index);
}

std::string Symbols::instruction(const interp::Function& function, std::uint32_t offset) const {
  return function.is_host() ? "" : of(*function.instance->module).disassembler.text_at(offset);
}

std::optional<wasm::SourceLocation> Symbols::source(const interp::Function& function,
                                                    std::uint32_t offset) const {
  if (function.is_host()) return std::nullopt;
  return of(*function.instance->module).lines.find(offset);
}

std::string Symbols::describe(const interp::Function& function, std::uint32_t offset) const {
  if (function.is_host()) return name(function) + " in the host";
  return of(*function.instance->module).describe(offset);
}

}  // namespace borescope::replay
