#include "core/replay/symbols.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/file.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

using Locations = std::vector<interp::CodeLocation>;

constexpr std::uint64_t kMaxSourceBytes = 64 << 20;

void add_step(const ModuleSymbols& symbols, std::uint32_t offset, Locations& locations) {
  if (const std::optional<std::uint32_t> step = symbols.step_at_or_after(offset)) {
    locations.push_back({symbols.module.get(), *step});
  }
}

// An import has no step of its own, so it breaks at the calls that name it.
void add_calls(const ModuleSymbols& symbols, std::uint32_t import, Locations& locations) {
  for (const wasm::Function& function : symbols.module->functions) {
    if (function.is_imported) continue;
    wasm::InstructionReader reader(*symbols.module, function);
    while (const wasm::Instruction* next = reader.next()) {
      if ((next->opcode == wasm::Opcode::kCall || next->opcode == wasm::Opcode::kReturnCall) &&
          next->index == import) {
        locations.push_back({symbols.module.get(), next->offset});
      }
    }
  }
}

// False if the module has no such function.
bool add_function(const ModuleSymbols& symbols, std::string_view name, Locations& locations) {
  const std::optional<std::uint32_t> index = symbols.names.find_function(name);
  if (!index) return false;
  const wasm::Function& function = symbols.module->functions[*index];
  if (function.is_imported) {
    add_calls(symbols, *index, locations);
  } else {
    add_step(symbols, function.body.begin, locations);
  }
  return true;
}

}  // namespace

ModuleSymbols::ModuleSymbols(std::shared_ptr<const wasm::Module> module, std::string label,
                             const std::string& path)
    : module(std::move(module)),
      label(std::move(label)),
      path(path),
      names(*this->module),
      lines(wasm::LineTable::load(*this->module, path)),
      disassembler(*this->module, names, true) {}

std::optional<std::uint32_t> ModuleSymbols::step_at_or_after(std::uint32_t offset) const {
  const std::optional<std::uint32_t> function = module->function_at(offset);
  if (!function) return std::nullopt;
  wasm::InstructionReader reader(*module, module->functions[*function]);
  while (const wasm::Instruction* next = reader.next()) {
    if (next->offset >= offset && is_step(next->opcode)) return next->offset;
  }
  return std::nullopt;
}

std::string ModuleSymbols::describe(std::uint32_t offset) const {
  std::string text =
      fmt::format("{} at {:#x}", names.function(module->function_at(offset).value_or(0)), offset);
  if (const std::optional<wasm::SourceLocation> place = lines.find(offset)) {
    text += fmt::format(" ({}:{}", place->file, place->line);
    text += place->column != 0 ? fmt::format(":{})", place->column) : ")";
  }
  return text;
}

std::optional<std::string> ModuleSymbols::source_text(const std::string& file) const {
  const auto known = std::ranges::find(lines.files(), file, &wasm::SourceFile::path);
  if (known != lines.files().end() && known->text) return known->text;
  if (path.empty()) return std::nullopt;
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  for (const auto& candidate : {folder / file, folder / std::filesystem::path(file).filename()}) {
    std::error_code error;
    if (!is_regular_file(candidate, error)) continue;
    if (Result<std::string> text = read_file(candidate, kMaxSourceBytes)) return std::move(*text);
  }
  return std::nullopt;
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

Result<Locations> Symbols::resolve(std::string_view text, const wasm::Module* current) const {
  if (modules_.empty()) return failure("the program has no module");
  const ModuleSymbols& nearest = current != nullptr ? of(*current) : *modules_.front();
  Locations locations;
  if (text.starts_with('*')) {
    const std::optional<std::uint64_t> offset = parse_number(text.substr(1));
    if (offset && *offset <= UINT32_MAX) add_step(nearest, *offset, locations);
    if (locations.empty()) return failure(fmt::format("no instruction is at {}", text.substr(1)));
    return locations;
  }

  bool is_function = false;
  for (const auto& symbols : modules_) {
    if (!parse_number(text) || symbols.get() == &nearest)
      is_function |= add_function(*symbols, text, locations);
  }
  if (is_function && locations.empty())
    return failure(fmt::format("{} has no step to stop at", text));
  if (is_function) return locations;

  const std::size_t colon = text.rfind(':');
  const auto line = colon == text.npos ? std::nullopt : parse_number(text.substr(colon + 1));
  if (!line || *line > UINT32_MAX) return failure(fmt::format("there is no function {}", text));
  for (const auto& symbols : modules_) {
    for (const std::uint32_t offset : symbols->lines.offsets_of(text.substr(0, colon), *line)) {
      add_step(*symbols, offset, locations);
    }
  }
  if (!locations.empty()) return locations;
  if (std::ranges::all_of(modules_, [](const auto& symbols) { return symbols->lines.empty(); })) {
    return failure("there are no source lines: build the module with -g or a source map");
  }
  return failure(fmt::format("no code is at or after {}", text));
}

}  // namespace borescope::replay
