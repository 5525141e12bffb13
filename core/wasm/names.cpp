#include "core/wasm/names.h"

#include <fmt/format.h>

#include <array>

#include "core/wasm/byte_reader.h"
#include "core/wasm/module_limits.h"

namespace borescope::wasm {
namespace {

void read_name_map(ByteReader& reader, NameKind kind, std::uint32_t owner,
                   std::map<Names::Key, std::string>& names) {
  for (auto left = reader.count("names", kUnlimited); left > 0 && reader.ok(); --left) {
    const std::uint32_t index = reader.u32("an index");
    const std::string_view name = reader.name("a name");
    if (!name.empty()) names.try_emplace(names.end(), {kind, owner, index}, name);
  }
}

void read_subsection(ByteReader& reader, NameKind kind, std::map<Names::Key, std::string>& names) {
  if (kind == NameKind::kModule) {
    const std::string_view name = reader.name("the module's name");
    if (!name.empty()) names.try_emplace({kind, 0, 0}, name);
  } else if (kind == NameKind::kLocal || kind == NameKind::kLabel || kind == NameKind::kField) {
    for (auto left = reader.count("name maps", kUnlimited); left > 0 && reader.ok(); --left) {
      read_name_map(reader, kind, reader.u32("an index"), names);
    }
  } else {
    read_name_map(reader, kind, 0, names);
  }
}

}  // namespace

NameKind name_kind(ExternalKind kind) {
  constexpr std::array kKinds = {NameKind::kFunction, NameKind::kTable, NameKind::kMemory,
                                 NameKind::kGlobal, NameKind::kTag};
  return kKinds.at(static_cast<std::size_t>(kind));
}

Names::Names(const Module& module) : module_(module) {
  if (const Section* section = module.find_custom_section("name")) read_name_section(*section);
  for (const Import& entry : module.imports) {
    names_.try_emplace({name_kind(entry.kind), 0, entry.index}, entry.module + "." + entry.name);
  }
  for (const Export& entry : module.exports) {
    if (entry.name.empty()) continue;
    names_.try_emplace({name_kind(entry.kind), 0, entry.index}, entry.name);
  }
}

void Names::read_name_section(const Section& section) {
  ByteReader reader(module_.bytes, section.payload);
  while (!reader.at_end()) {
    const auto kind = static_cast<NameKind>(reader.byte("a subsection's id"));
    const ByteRange range = reader.range(reader.u32("a subsection's size"), "a subsection");
    if (!reader.ok() || kind > NameKind::kTag) continue;
    ByteReader subsection(module_.bytes, range);
    read_subsection(subsection, kind, names_);
    if (!subsection.ok()) reader.fail(*subsection.error());
  }
  if (std::optional<ModuleError> error = reader.error()) {
    error->place = "the name section";
    warnings_.push_back(error->describe());
  }
}

std::string_view Names::find(NameKind kind, std::uint32_t index, std::uint32_t owner) const {
  const auto found = names_.find({kind, owner, index});
  return found == names_.end() ? std::string_view() : found->second;
}

}  // namespace borescope::wasm
