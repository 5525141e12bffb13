// Reads line programs.

#include <filesystem>
#include <unordered_map>

#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {
namespace {

std::string normal_path(const char* name) {
  return std::filesystem::path(name).lexically_normal();
}

}  // namespace

class Reader::LineProgram {
 public:
  LineProgram(Reader& reader, const Unit& unit) : reader_(reader), unit_(unit) {
    if (!succeeded(dwarf_offdie_b(reader.debug_, unit.root, true, &root_, error())))
      root_ = nullptr;
  }
  LineProgram(const LineProgram&) = delete;
  ~LineProgram() { dwarf_dealloc_die(root_); }

  std::vector<std::string> read_files() {
    // Before version 5, files count from 1.
    std::vector<std::string> files(unit_.version < 5 ? 1 : 0);
    char** names = nullptr;
    Dwarf_Signed count = 0;
    if (root_ == nullptr || !succeeded(dwarf_srcfiles(root_, &names, &count, error()))) return {};
    for (char* name : std::span(names, count)) {
      files.push_back(normal_path(name));
      dwarf_dealloc(reader_.debug_, name, DW_DLA_STRING);
    }
    dwarf_dealloc(reader_.debug_, static_cast<void*>(names), DW_DLA_LIST);
    return files;
  }

  UnitLines read_lines() {
    Dwarf_Unsigned version = 0;
    Dwarf_Small table_count = 0;
    Dwarf_Line_Context context = nullptr;
    if (root_ == nullptr ||
        !succeeded(dwarf_srclines_b(root_, &version, &table_count, &context, error()))) {
      return {};
    }
    Dwarf_Line* lines = nullptr;
    Dwarf_Signed count = 0;
    if (succeeded(dwarf_srclines_from_linecontext(context, &lines, &count, error()))) {
      add_rows({lines, static_cast<std::size_t>(count)});
    }
    dwarf_srclines_dealloc_b(context);
    return std::move(lines_);
  }

 private:
  Dwarf_Error* error() { return &reader_.error_; }
  bool succeeded(int status) { return reader_.succeeded(status, &unit_); }

  void add_rows(std::span<const Dwarf_Line> lines) {
    const wasm::ByteRange code = reader_.code_;
    bool starts_sequence = true;
    bool is_live = false;
    for (Dwarf_Line line : lines) {
      const Dwarf_Addr address = get(dwarf_lineaddr, line);
      // A linker moves the code that it drops to address 0 or -1, from where it would run on over
      // other functions.
      if (starts_sequence) is_live = address != 0 && address < code.size();
      starts_sequence = get(dwarf_lineendsequence, line) != 0;
      if (!is_live || starts_sequence || address >= code.size()) continue;

      const std::optional<std::uint32_t> file = file_of(line);
      lines_.rows.push_back({.offset = code.begin + static_cast<std::uint32_t>(address),
                             .file = file.value_or(0),
                             .line = file ? static_cast<std::uint32_t>(get(dwarf_lineno, line)) : 0,
                             .column = static_cast<std::uint32_t>(get(dwarf_lineoff_b, line)),
                             .is_statement = get(dwarf_linebeginstatement, line) != 0,
                             .ends_prologue = ends_prologue(line)});
    }
  }

  template <typename T>
  T get(int (*getter)(Dwarf_Line, T*, Dwarf_Error*), Dwarf_Line line) {
    T value{};
    return succeeded(getter(line, &value, error())) ? value : T{};
  }

  bool ends_prologue(Dwarf_Line line) {
    Dwarf_Bool ends = 0;
    Dwarf_Bool begins_epilogue = 0;
    Dwarf_Unsigned number = 0;
    return succeeded(
               dwarf_prologue_end_etc(line, &ends, &begins_epilogue, &number, &number, error())) &&
           ends != 0;
  }

  std::optional<std::uint32_t> file_of(Dwarf_Line line) {
    const auto [known, is_new] = file_by_number_.try_emplace(get(dwarf_line_srcfileno, line));
    char* name = is_new ? get(dwarf_linesrc, line) : nullptr;
    if (name == nullptr) return known->second;
    lines_.files.push_back(normal_path(name));
    dwarf_dealloc(reader_.debug_, name, DW_DLA_STRING);
    return known->second = lines_.files.size() - 1;
  }

  Reader& reader_;
  const Unit& unit_;
  Dwarf_Die root_ = nullptr;
  UnitLines lines_;
  std::unordered_map<Dwarf_Unsigned, std::optional<std::uint32_t>> file_by_number_;
};

const std::vector<std::string>& Reader::files_of(Unit& unit) {
  if (!unit.files) unit.files = LineProgram(*this, unit).read_files();
  return *unit.files;
}

UnitLines Reader::lines_of(const Unit& unit) {
  // Units may share a line program, and reading it for each would take quadratic time.
  const Attribute* program = find_attribute(unit.attributes, DW_AT_stmt_list);
  if (program == nullptr || !read_programs_.insert(program->number).second) return {};
  return LineProgram(*this, unit).read_lines();
}

}  // namespace borescope::dwarf
