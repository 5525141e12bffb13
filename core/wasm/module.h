#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/wasm/type_registry.h"
#include "core/wasm/types.h"

namespace borescope::wasm {

// Offsets into the module's bytes.
struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(std::uint32_t offset) const { return offset >= begin && offset < end; }
};

// Instructions up to and including their `end`, for an InstructionReader.
using ConstantExpression = ByteRange;

enum class SectionId : std::uint8_t {
  kCustom,
  kType,
  kImport,
  kFunction,
  kTable,
  kMemory,
  kGlobal,
  kExport,
  kStart,
  kElement,
  kCode,
  kData,
  kDataCount,
  kTag,
};

// "type", "data count".
std::string_view to_string(SectionId id);
// Sections must come in order of rank, which is not that of their ids.
std::ptrdiff_t rank(SectionId id);

struct Section {
  SectionId id = SectionId::kCustom;
  std::string name;   // Of a custom section.
  ByteRange whole;    // From its id byte.
  ByteRange payload;  // After its size, and after a custom section's name.
};

enum class ExternalKind : std::uint8_t { kFunction, kTable, kMemory, kGlobal, kTag };

// "func", "table", "memory", "global" or "tag".
std::string_view to_string(ExternalKind kind);

struct Import {
  std::string module;
  std::string name;
  ExternalKind kind = ExternalKind::kFunction;
  std::uint32_t index = 0;  // Among the module's functions, tables and so on, which hold its type.
};

struct Export {
  std::string name;
  ExternalKind kind = ExternalKind::kFunction;
  std::uint32_t index = 0;
};

struct Function {
  std::uint32_t type_index = 0;
  bool is_imported = false;
  bool is_declared = false;  // Named outside the code section, so that ref.func may take it.
  ByteRange body;            // After its size: the local declarations, then the instructions.
};

struct Table {
  ValueType type;
  Limits limits;
  bool is_imported = false;
  ConstantExpression initializer;  // Empty for null.
};

struct Memory {
  Limits limits;
  bool is_imported = false;
};

struct Global {
  ValueType type;
  bool is_mutable = false;
  bool is_imported = false;
  ConstantExpression initializer;
};

struct Tag {
  std::uint32_t type_index = 0;
  bool is_imported = false;
};

enum class SegmentMode : std::uint8_t { kActive, kPassive, kDeclarative };

struct ElementSegment {
  SegmentMode mode = SegmentMode::kActive;
  ValueType type;
  std::uint32_t table = 0;
  ConstantExpression offset;
  // The items are in one of these two.
  std::vector<std::uint32_t> functions;
  std::vector<ConstantExpression> expressions;

  std::size_t size() const { return functions.size() + expressions.size(); }
};

struct DataSegment {
  SegmentMode mode = SegmentMode::kActive;
  std::uint32_t memory = 0;
  ConstantExpression offset;
  ByteRange bytes;
};

// A decoded module. Each index space lists its imports first. Any thread may read it.
struct Module {
  std::string bytes;
  std::vector<Section> sections;

  std::vector<DefinedType> types;
  std::vector<Import> imports;
  std::vector<Function> functions;
  std::vector<Table> tables;
  std::vector<Memory> memories;
  std::vector<Tag> tags;
  std::vector<Global> globals;
  std::vector<Export> exports;
  std::optional<std::uint32_t> start;
  std::vector<ElementSegment> elements;
  std::optional<std::uint32_t> data_count;
  std::vector<DataSegment> data;
  std::uint32_t imported_function_count = 0;

  // This module's types alone. To compare across modules, add each one's `types` to one registry.
  TypeRegistry registry;
  std::vector<std::uint32_t> type_ids;

  std::string_view view(ByteRange range) const {
    return std::string_view(bytes).substr(range.begin, range.size());
  }
  const DefinedType& function_type(std::uint32_t function) const {
    return types[functions[function].type_index];
  }
  const DefinedType& tag_type(std::uint32_t tag) const { return types[tags[tag].type_index]; }
  bool is_subtype(ValueType sub, ValueType super) const {
    return sub == super ||
           registry.is_subtype(canonical(sub, type_ids), canonical(super, type_ids));
  }
  HeapKind top(ValueType reference) const { return registry.top(canonical(reference, type_ids)); }

  // These return the first match, or null.
  const Section* find_section(SectionId id) const;
  const Section* find_custom_section(std::string_view name) const;
  const Export* find_export(std::string_view name) const;
  const Import* find_import(ExternalKind kind, std::uint32_t index) const;

  // The function whose body holds `offset`, by binary search.
  std::optional<std::uint32_t> function_at(std::uint32_t offset) const;
};

}  // namespace borescope::wasm
