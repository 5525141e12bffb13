#include "core/debug/locations.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

void append(Locations& all, const Locations& more) {
  all.insert(all.end(), more.begin(), more.end());
}

Locations without_repeats(Locations all) {
  std::ranges::stable_sort(all, {}, &interp::CodeLocation::offset);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

void add_step(const ModuleSymbols& module, std::uint32_t offset, Locations& locations) {
  if (const std::optional<std::uint32_t> step = module.step_at_or_after(offset)) {
    locations.push_back({module.module.get(), *step});
  }
}

// False if the module has no such function. As in gdb, a name stands for all that end in it.
bool add_functions(const ModuleSymbols& module, std::string_view name, Locations& locations) {
  const std::optional<std::uint32_t> exact = module.names.find_function(name);
  if (parse_number(name)) {
    if (exact) append(locations, locations_of_function(module, *exact));
    return exact.has_value();
  }
  const std::vector<const dwarf::Block*> routines = module.debug_info().find_routines(name);
  for (const dwarf::Block* routine : routines) {
    const std::uint32_t start =
        std::ranges::min(routine->ranges, {}, &wasm::ByteRange::begin).begin;
    add_step(module,
             routine->parent != nullptr ? start : std::max(start, module.end_of_prologue(start)),
             locations);
  }
  if (!routines.empty()) return true;
  bool is_found = false;
  for (std::uint32_t index = 0; index < module.module->functions.size(); ++index) {
    if (index != exact && !dwarf::is_named(module.names.function(index), name)) continue;
    append(locations, locations_of_function(module, index));
    is_found = true;
  }
  return is_found;
}

}  // namespace

Locations steps_of(const wasm::Module& module, std::uint32_t function,
                   const std::function<bool(const wasm::Instruction&)>& is_wanted) {
  Locations locations;
  wasm::InstructionReader reader(module, module.functions[function]);
  while (const wasm::Instruction* next = reader.next()) {
    if (is_step(next->opcode) && is_wanted(*next)) locations.push_back({&module, next->offset});
  }
  return locations;
}

Locations locations_of_line(const ModuleSymbols& module, std::string_view file, std::uint32_t line,
                            bool is_whole_path) {
  Locations locations;
  for (const std::uint32_t offset : module.lines.offsets_of(file, line, is_whole_path)) {
    add_step(module, std::max(offset, module.end_of_prologue(offset)), locations);
  }
  return without_repeats(std::move(locations));
}

Locations locations_of_function(const ModuleSymbols& symbols, std::uint32_t function) {
  const wasm::Module& module = *symbols.module;
  Locations locations;
  if (!module.functions[function].is_imported) {
    const std::uint32_t start = module.functions[function].body.begin;
    add_step(symbols, std::max(start, symbols.end_of_prologue(start)), locations);
    return locations;
  }
  for (auto caller = module.imported_function_count; caller < module.functions.size(); ++caller) {
    append(
        locations, steps_of(module, caller, [&](const wasm::Instruction& next) {
          return (next.opcode == wasm::Opcode::kCall || next.opcode == wasm::Opcode::kReturnCall) &&
                 next.index == function;
        }));
  }
  return locations;
}

Result<Locations> find_locations(const Symbols& symbols, std::string_view text,
                                 const ModuleSymbols* current) {
  const auto& modules = symbols.modules();
  if (modules.empty()) return failure("the program has no module");
  const ModuleSymbols& nearest = current != nullptr ? *current : *modules.front();
  Locations locations;
  if (text.starts_with('*')) {
    const std::optional<std::uint64_t> offset = parse_number(text.substr(1));
    if (offset && *offset <= UINT32_MAX) add_step(nearest, *offset, locations);
    if (locations.empty()) return failure(fmt::format("no instruction is at {}", text.substr(1)));
    return locations;
  }

  const std::size_t colon = text.rfind(':');
  const auto line = colon == text.npos ? std::nullopt : parse_number(text.substr(colon + 1));
  bool is_function = false;
  for (const auto& module : modules) {
    const bool may_name_one = line ? module->names.find_function(text).has_value()
                                   : !parse_number(text) || module.get() == &nearest;
    if (may_name_one) is_function |= add_functions(*module, text, locations);
  }
  if (is_function && locations.empty()) {
    return failure(fmt::format("{} has no step to stop at", text));
  }
  if (is_function) return without_repeats(std::move(locations));

  if (!line || *line > UINT32_MAX) return failure(fmt::format("there is no function {}", text));
  for (const auto& module : modules) {
    append(locations, locations_of_line(*module, text.substr(0, colon), *line));
  }
  if (!locations.empty()) return locations;
  if (std::ranges::all_of(modules, [](const auto& module) { return module->lines.empty(); })) {
    return failure("there are no source lines: build the module with -g or a source map");
  }
  return failure(fmt::format("no code is at or after {}", text));
}

}  // namespace borescope::replay
