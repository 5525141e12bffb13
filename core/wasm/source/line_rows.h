#pragma once

#include <mutex>
#include <unordered_map>

#include "core/wasm/source/line_table.h"

namespace borescope::wasm {

// What a LineTable has read so far, by function. Hold `mutex` to use it.
class LineTable::Rows {
 public:
  using Row = dwarf::LineRow;
  struct File {
    std::string path;
    std::optional<std::string> text;
  };

  explicit Rows(const Module& module);

  void use_dwarf(std::unique_ptr<dwarf::DebugInfo> info);
  void add_source_map(SourceMap map);
  void read_unit(std::uint32_t unit);
  // Of the function around `offset`, in order.
  std::span<const Row> around(std::uint32_t offset);
  // Reads the units that may have lines of such files, and says which of `files` they are.
  std::vector<bool> read_files(const std::function<bool(std::string_view)>& is_wanted);

  std::mutex mutex;
  std::unique_ptr<dwarf::DebugInfo> debug_info;
  std::vector<File> files;
  std::vector<std::vector<Row>> by_function;
  bool is_empty = true;

 private:
  std::optional<std::size_t> function_at(std::uint32_t offset) const;
  void add(std::span<const Row> rows);

  std::vector<ByteRange> bodies_;
  std::vector<bool> is_read_;  // By unit.
  std::unordered_map<std::string, std::uint32_t> file_by_path_;
};

}  // namespace borescope::wasm
