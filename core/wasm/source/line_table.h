#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/source_map.h"
#include "core/wasm/module.h"

namespace borescope::wasm {

struct SourceLocation {
  std::string file;
  std::uint32_t line = 0;    // From 1.
  std::uint32_t column = 0;  // From 1, or 0 when it is not known.
};

struct SourceFile {
  std::string path;
  std::optional<std::string> text;  // When a source map embeds it.
};

// Maps offsets in a module to source lines and back.
class LineTable {
 public:
  // It holds from its offset to the next row's, or to the end of the function.
  struct Row {
    std::uint32_t offset = 0;
    std::uint32_t file = 0;
    std::uint32_t line = 0;  // 0 for code that has no source.
    std::uint32_t column = 0;
    bool is_statement = true;
  };

  LineTable() = default;
  // From the module's DWARF, or else from the source map that it names. Files that the module
  // names are looked for beside `module_path`; when that is empty, no file is opened.
  static LineTable load(const Module& module, const std::string& module_path = "");
  static LineTable from_dwarf(const Module& module);
  static LineTable from_source_map(const Module& module, std::string_view json);

  bool empty() const { return rows_.empty(); }
  std::optional<SourceLocation> find(std::uint32_t offset) const;
  // Where to break for a line: the offset at which each function first enters it. `file` is a path
  // or its last components. A line without code gives the next line that has some. An offset can be
  // that of a marker or of a function's locals, so break at the first step at or after it.
  std::vector<std::uint32_t> offsets_of(std::string_view file, std::uint32_t line) const;

  const std::vector<SourceFile>& files() const { return files_; }
  // In order of offset.
  const std::vector<Row>& rows() const { return rows_; }
  // Broken debug information is never an error.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  // The DWARF of `module` may be in another module.
  void add_dwarf(const Module& debug_module, const Module& module);
  void add_source_map(SourceMap map);
  void warn(std::string_view section, const Error& error);
  void finish(const Module& module);
  std::uint32_t end_of_function(const Row& row) const;

  std::vector<SourceFile> files_;
  std::vector<Row> rows_;
  std::vector<std::uint32_t> function_ends_;
  std::vector<std::string> warnings_;
};

}  // namespace borescope::wasm
