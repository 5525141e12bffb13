#pragma once

#include <string_view>
#include <unordered_set>

#include "core/wasm/byte_reader.h"
#include "core/wasm/function_validator.h"
#include "core/wasm/module.h"

namespace borescope::wasm {

// Reads one known section into a module, and validates it against the sections before it. An
// entry joins the module only when it is sound. Bodies are located here and validated later.
class SectionDecoder {
 public:
  SectionDecoder(Module& module, const Section& section, FunctionValidator& constants);

  std::optional<ModuleError> decode();

 private:
  void for_each(const char* items, std::uint32_t limit, void (SectionDecoder::*read)());
  std::uint32_t type_count() const { return static_cast<std::uint32_t>(module_.types.size()); }
  std::uint32_t read_index(std::size_t count, const char* what);
  std::uint32_t read_function_type_index();
  ConstantExpression read_constant(ValueType type);

  // type_section.cpp
  void read_recursion_group();
  DefinedType read_defined_type(std::uint32_t visible_types);
  void check_supertype(std::uint32_t index, std::uint32_t offset);

  Limits read_limits(bool is_memory);
  Table read_table_type();
  Global read_global_type();
  Tag read_tag_type();
  void read_import();
  void read_function();
  void read_table();
  void read_memory();
  void read_tag();
  void read_global();
  void read_export();
  void read_start();
  void read_element_segment();
  void read_bodies();
  void read_data_segment();

  template <typename T>
  void keep(std::vector<T>& entries, T entry) {
    if (reader_.ok()) entries.push_back(std::move(entry));
  }

  Module& module_;
  const Section& section_;
  ByteReader reader_;
  FunctionValidator& constants_;
  std::vector<std::uint32_t> group_offsets_;  // Of each type of the recursion group being read.
  std::unordered_set<std::string_view> export_names_;
};

}  // namespace borescope::wasm
