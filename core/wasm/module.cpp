#include "core/wasm/module.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/wasm/module_error.h"

namespace borescope::wasm {
namespace {

template <typename T, typename Predicate>
const T* first_match(const std::vector<T>& items, Predicate predicate) {
  const auto found = std::ranges::find_if(items, predicate);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

std::string_view to_string(SectionId id) {
  constexpr std::array kNames = {"custom", "type",   "import",     "function", "table",
                                 "memory", "global", "export",     "start",    "element",
                                 "code",   "data",   "data count", "tag"};
  return kNames.at(static_cast<std::size_t>(id));
}

std::ptrdiff_t rank(SectionId id) {
  using enum SectionId;
  constexpr std::array kOrder = {kCustom, kType,   kImport, kFunction, kTable,     kMemory, kTag,
                                 kGlobal, kExport, kStart,  kElement,  kDataCount, kCode,   kData};
  return std::ranges::find(kOrder, id) - kOrder.begin();
}

std::string_view to_string(ExternalKind kind) {
  constexpr std::array kNames = {"func", "table", "memory", "global", "tag"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const Section* Module::find_section(SectionId id) const {
  return first_match(sections, [&](const Section& section) { return section.id == id; });
}

const Section* Module::find_custom_section(std::string_view name) const {
  return first_match(sections, [&](const Section& section) {
    return section.id == SectionId::kCustom && section.name == name;
  });
}

const Export* Module::find_export(std::string_view name) const {
  return first_match(exports, [&](const Export& entry) { return entry.name == name; });
}

const Import* Module::find_import(ExternalKind kind, std::uint32_t index) const {
  return first_match(
      imports, [&](const Import& entry) { return entry.kind == kind && entry.index == index; });
}

std::optional<std::uint32_t> Module::function_at(std::uint32_t offset) const {
  // The last functions of a damaged module may have no body.
  const auto found = std::ranges::partition_point(functions, [&](const Function& function) {
    return function.is_imported || (function.body.end != 0 && function.body.end <= offset);
  });
  if (found == functions.end() || !found->body.contains(offset)) return std::nullopt;
  return static_cast<std::uint32_t>(found - functions.begin());
}

std::string ModuleError::describe() const {
  if (place.empty()) return fmt::format("offset {:#x}: {}", offset, message);
  return fmt::format("offset {:#x} in {}: {}", offset, place, message);
}

}  // namespace borescope::wasm
