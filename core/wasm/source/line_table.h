#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/source_map.h"
#include "core/wasm/dwarf/debug_info.h"
#include "core/wasm/module.h"

namespace borescope::wasm {

struct SourceLocation {
  std::string file;
  std::uint32_t line = 0;    // From 1.
  std::uint32_t column = 0;  // From 1, or 0 when it is not known.
};

// Maps offsets in a module to source lines and back. The lines of a large module's DWARF are read
// a unit at a time, on demand. Any thread may use it.
class LineTable {
 public:
  // From the module's DWARF, or else from the source map that it names. Files that the module
  // names are looked for beside `module_path`; when that is empty, no file is opened. A module
  // with DWARF must outlive the table.
  static LineTable load(const Module& module, const std::string& module_path = "");
  LineTable(LineTable&&) noexcept;
  ~LineTable();

  bool empty() const;
  std::optional<SourceLocation> find(std::uint32_t offset) const;
  // Where to break for a line: the offset at which each function, and each call that is inlined
  // into one, first enters it. `file` is a path or its last components. A line without code gives
  // the next line that has some. An offset can be that of a marker or of a function's locals, so
  // break at the first step at or after it.
  std::vector<std::uint32_t> offsets_of(std::string_view file, std::uint32_t line,
                                        bool is_whole_path = false) const;
  // The paths that end in these components.
  std::vector<std::string> files_named(std::string_view name) const;
  std::set<std::uint32_t> lines_with_code(const std::string& path) const;
  // Where the function around `offset` has set up its frame and stored its arguments. 0 if it does
  // not say.
  std::uint32_t end_of_prologue(std::uint32_t offset) const;
  // What a source map embeds.
  std::optional<std::string> text_of(const std::string& path) const;

  // It has no units if the lines are not DWARF's.
  const dwarf::DebugInfo& debug_info() const;

  void read_all() const;
  // Of what has been read. Broken debug information is never an error.
  std::vector<std::string> warnings() const;

 private:
  class Rows;
  explicit LineTable(const Module& module);

  std::unique_ptr<Rows> rows_;
  std::vector<std::string> warnings_;
};

}  // namespace borescope::wasm
