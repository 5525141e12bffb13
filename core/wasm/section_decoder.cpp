#include "core/wasm/section_decoder.h"

#include <fmt/format.h>

#include <array>

#include "core/base/text.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/typing_rules.h"

namespace borescope::wasm {
namespace {

constexpr std::uint8_t kTableWithInitializer = 0x40;

std::size_t count_of(const Module& module, ExternalKind kind) {
  const std::array counts = {module.functions.size(), module.tables.size(), module.memories.size(),
                             module.globals.size(), module.tags.size()};
  return counts.at(static_cast<std::size_t>(kind));
}

}  // namespace

SectionDecoder::SectionDecoder(Module& module, const Section& section, FunctionValidator& constants)
    : module_(module),
      section_(section),
      reader_(module.bytes, section.payload),
      constants_(constants) {}

void SectionDecoder::for_each(const char* items, std::uint32_t limit,
                              void (SectionDecoder::*read)()) {
  for (auto left = reader_.count(items, limit); left > 0 && reader_.ok(); --left) (this->*read)();
}

std::uint32_t SectionDecoder::read_index(std::size_t count, const char* what) {
  const std::uint32_t start = reader_.offset();
  const std::uint32_t index = reader_.u32(what);
  if (index >= count) {
    reader_.fail(Fault::kInvalid, start,
                 fmt::format("expected {} below {}, found {}", what, count, index));
  }
  return index;
}

std::uint32_t SectionDecoder::read_function_type_index() {
  const std::uint32_t start = reader_.offset();
  const std::uint32_t index = read_index(type_count(), "a type index");
  if (reader_.ok() && module_.types[index].form != TypeForm::kFunction) {
    reader_.fail(Fault::kInvalid, start,
                 fmt::format("expected a function type, but type {} is not one", index));
  }
  return index;
}

ConstantExpression SectionDecoder::read_constant(ValueType type) {
  if (!reader_.ok()) return {};
  const std::uint32_t start = reader_.offset();
  constants_.start_constant({start, section_.payload.end}, type);
  while (const Instruction* instruction = constants_.read()) {
    constants_.apply();
    if (instruction->opcode == Opcode::kRefFunc && !constants_.error()) {
      module_.functions[instruction->index].is_declared = true;
    }
  }
  if (constants_.error()) {
    reader_.fail(*constants_.error());
    return {};
  }
  reader_.seek(constants_.offset());
  return {start, reader_.offset()};
}

Limits SectionDecoder::read_limits(bool is_memory) {
  const std::uint32_t start = reader_.offset();
  const std::uint8_t flags = reader_.flags(7, "the flags of limits");
  Limits limits{.is_64 = (flags & 4) != 0, .is_shared = (flags & 2) != 0};
  if (limits.is_shared && !is_memory) {
    reader_.fail(Fault::kMalformed, start, "expected a table that is not shared");
  }
  limits.minimum = reader_.u64("a minimum size");
  if ((flags & 1) != 0) limits.maximum = reader_.u64("a maximum size");

  const std::uint64_t addresses = limits.is_64 ? UINT64_MAX : UINT32_MAX;
  const std::uint64_t most = is_memory ? addresses / kPageSize + 1 : addresses;
  const std::uint64_t largest = limits.maximum.value_or(limits.minimum);
  if (limits.minimum > largest) {
    reader_.fail(Fault::kInvalid, start,
                 fmt::format("expected a maximum of at least the minimum {}, found {}",
                             limits.minimum, largest));
  } else if (largest > most) {
    reader_.fail(Fault::kInvalid, start,
                 fmt::format("expected a size of at most {}, found {}", most, largest));
  } else if (limits.is_shared && !limits.maximum) {
    reader_.fail(Fault::kInvalid, start, "expected a shared memory to have a maximum");
  }
  return limits;
}

Table SectionDecoder::read_table_type() {
  return {.type = reader_.reference_type(type_count()), .limits = read_limits(false)};
}

Global SectionDecoder::read_global_type() {
  return {.type = reader_.value_type(type_count()),
          .is_mutable = reader_.flags(1, "a mutability of 0 or 1") == 1};
}

Tag SectionDecoder::read_tag_type() {
  reader_.flags(0, "a tag attribute of 0");
  const std::uint32_t start = reader_.offset();
  const Tag tag{read_function_type_index()};
  if (reader_.ok() && !module_.types[tag.type_index].results.empty()) {
    reader_.fail(Fault::kInvalid, start,
                 "expected a tag's type to have no results, found " +
                     to_string(module_.types[tag.type_index].results));
  }
  return tag;
}

void SectionDecoder::read_import() {
  Import entry;
  entry.module = reader_.name("a module's name");
  entry.name = reader_.name("an import's name");
  entry.kind = static_cast<ExternalKind>(reader_.flags(4, "a kind of import"));
  entry.index = static_cast<std::uint32_t>(count_of(module_, entry.kind));
  const auto keep_imported = [&](auto& entries, auto imported) {
    imported.is_imported = true;
    keep(entries, imported);
  };
  switch (entry.kind) {
    case ExternalKind::kFunction:
      keep_imported(module_.functions, Function{read_function_type_index()});
      module_.imported_function_count = static_cast<std::uint32_t>(module_.functions.size());
      break;
    case ExternalKind::kTable:
      keep_imported(module_.tables, read_table_type());
      break;
    case ExternalKind::kMemory:
      keep_imported(module_.memories, Memory{read_limits(true)});
      break;
    case ExternalKind::kGlobal:
      keep_imported(module_.globals, read_global_type());
      break;
    case ExternalKind::kTag:
      keep_imported(module_.tags, read_tag_type());
      break;
  }
  keep(module_.imports, std::move(entry));
}

void SectionDecoder::read_function() {
  keep(module_.functions, Function{read_function_type_index()});
}

void SectionDecoder::read_table() {
  const std::uint32_t start = reader_.offset();
  const bool has_initializer = reader_.peek() == kTableWithInitializer;
  if (has_initializer) {
    reader_.byte("a table");
    reader_.flags(0, "a zero byte");
  }
  Table table = read_table_type();
  if (has_initializer) {
    table.initializer = read_constant(table.type);
  } else if (!table.type.is_nullable()) {
    reader_.fail(Fault::kInvalid, start,
                 "expected an initial value for a table of " + to_string(table.type));
  }
  keep(module_.tables, table);
}

void SectionDecoder::read_memory() {
  keep(module_.memories, Memory{read_limits(true)});
}

void SectionDecoder::read_tag() {
  keep(module_.tags, read_tag_type());
}

void SectionDecoder::read_global() {
  Global global = read_global_type();
  global.initializer = read_constant(global.type);
  keep(module_.globals, global);
}

void SectionDecoder::read_export() {
  const std::uint32_t start = reader_.offset();
  const std::string_view name = reader_.name("an export's name");
  const auto kind = static_cast<ExternalKind>(reader_.flags(4, "a kind of export"));
  const std::uint32_t index = read_index(count_of(module_, kind), "an exported index");
  if (!export_names_.insert(name).second) {
    reader_.fail(Fault::kInvalid, start,
                 fmt::format("expected a new export name, found \"{}\" again",
                             printable(name.substr(0, 200))));
  }
  if (reader_.ok() && kind == ExternalKind::kFunction) module_.functions[index].is_declared = true;
  keep(module_.exports, Export{std::string(name), kind, index});
}

void SectionDecoder::read_start() {
  const std::uint32_t index = read_index(module_.functions.size(), "a function index");
  if (!reader_.ok()) return;
  const DefinedType& type = module_.function_type(index);
  if (!type.params.empty() || !type.results.empty()) {
    reader_.fail(Fault::kInvalid, section_.payload.begin,
                 fmt::format("expected a start function of type [] -> [], found {} -> {}",
                             to_string(type.params), to_string(type.results)));
  }
  module_.start = index;
}

void SectionDecoder::read_bodies() {
  const std::uint32_t first = module_.imported_function_count;
  const std::uint32_t count = reader_.count("bodies", kMaxDefinitions);
  if (count != module_.functions.size() - first) {
    reader_.fail(Fault::kMalformed, section_.payload.begin,
                 fmt::format("expected {} bodies as the function section says, found {}",
                             module_.functions.size() - first, count));
  }
  for (std::uint32_t index = first; index < first + count && reader_.ok(); ++index) {
    const ByteRange body = reader_.range(reader_.u32("a body's size"), "a body");
    if (body.size() > kMaxFunctionSize) {
      reader_.fail(Fault::kOverLimit, body.begin,
                   fmt::format("expected a body of at most {} bytes, found {}", kMaxFunctionSize,
                               body.size()));
    }
    if (reader_.ok()) module_.functions[index].body = body;
  }
}

std::optional<ModuleError> SectionDecoder::decode() {
  switch (section_.id) {
    case SectionId::kCustom:
      return std::nullopt;
    case SectionId::kType:
      for_each("types", kMaxDefinitions, &SectionDecoder::read_recursion_group);
      break;
    case SectionId::kImport:
      for_each("imports", kMaxDefinitions, &SectionDecoder::read_import);
      break;
    case SectionId::kFunction:
      for_each("functions", kMaxDefinitions, &SectionDecoder::read_function);
      break;
    case SectionId::kTable:
      for_each("tables", kMaxTables, &SectionDecoder::read_table);
      break;
    case SectionId::kMemory:
      for_each("memories", kMaxMemories, &SectionDecoder::read_memory);
      break;
    case SectionId::kTag:
      for_each("tags", kMaxDefinitions, &SectionDecoder::read_tag);
      break;
    case SectionId::kGlobal:
      for_each("globals", kMaxDefinitions, &SectionDecoder::read_global);
      break;
    case SectionId::kExport:
      for_each("exports", kMaxDefinitions, &SectionDecoder::read_export);
      break;
    case SectionId::kStart:
      read_start();
      break;
    case SectionId::kElement:
      for_each("element segments", kMaxElementSegments, &SectionDecoder::read_element_segment);
      break;
    case SectionId::kDataCount:
      module_.data_count = reader_.u32("a count of data segments");
      break;
    case SectionId::kCode:
      read_bodies();
      break;
    case SectionId::kData:
      for_each("data segments", kMaxDataSegments, &SectionDecoder::read_data_segment);
      break;
  }
  if (!reader_.at_end()) {
    reader_.fail(
        Fault::kMalformed, reader_.offset(),
        fmt::format("expected the section's end, found {} more bytes", reader_.remaining()));
  }
  return reader_.error();
}

}  // namespace borescope::wasm
