// Reads DWARF's line programs. libdwarf has no loader for Wasm, so it is handed custom sections.

#include <dwarf.h>
#include <libdwarf.h>

#include <filesystem>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "core/wasm/source/line_table.h"

namespace borescope::wasm {
namespace {

class DebugSections {
 public:
  explicit DebugSections(const Module& module) : module_(module) {
    // libdwarf follows ELF, where section 0 is empty.
    sections_.emplace_back();
    for (const char* name :
         {".debug_info", ".debug_abbrev", ".debug_line", ".debug_line_str", ".debug_str",
          ".debug_str_offsets", ".debug_addr", ".debug_rnglists"}) {
      if (const Section* section = module.find_custom_section(name)) sections_.push_back(*section);
    }
  }

  Dwarf_Obj_Access_Interface_a* interface() { return &interface_; }

 private:
  static const DebugSections& of(void* object) { return *static_cast<DebugSections*>(object); }

  static Dwarf_Unsigned file_size(void* object) { return of(object).module_.bytes.size(); }
  static Dwarf_Unsigned count(void* object) { return of(object).sections_.size(); }

  static int describe(void* object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a* out, int*) {
    const Section& section = of(object).sections_[index];
    *out = {.as_name = section.name.c_str(), .as_size = section.payload.size(), .as_entrysize = 1};
    return DW_DLV_OK;
  }

  static int load(void* object, Dwarf_Unsigned index, Dwarf_Small** data, int*) {
    const char* bytes = of(object).module_.view(of(object).sections_[index].payload).data();
    // Only relocation would write to them, and we offer none.
    *data = reinterpret_cast<Dwarf_Small*>(const_cast<char*>(bytes));
    return DW_DLV_OK;
  }

  static constexpr Dwarf_Obj_Access_Methods_a kMethods = {
      .om_get_section_info = describe,
      .om_get_byte_order = [](void*) -> Dwarf_Small { return DW_END_little; },
      .om_get_length_size = [](void*) -> Dwarf_Small { return 4; },
      .om_get_pointer_size = [](void*) -> Dwarf_Small { return 4; },
      .om_get_filesize = file_size,
      .om_get_section_count = count,
      .om_load_section = load,
  };

  const Module& module_;
  std::vector<Section> sections_;
  Dwarf_Obj_Access_Interface_a interface_{this, &kMethods};
};

class LineReader {
 public:
  // An address counts from the start of `code`.
  LineReader(ByteRange code, std::vector<SourceFile>& files, std::vector<LineTable::Row>& rows)
      : code_(code), files_(files), rows_(rows) {}

  // Keeps the rows of every unit that is sound, and returns the first fault.
  Result<> read(const Module& module) {
    DebugSections sections(module);
    if (!succeeded(dwarf_object_init_b(sections.interface(), nullptr, nullptr, DW_GROUPNUMBER_ANY,
                                       &debug_, &error_))) {
      return outcome_;
    }
    while (Dwarf_Die unit = next_unit()) {
      if (is_new_program(unit)) read_unit(unit);
      dwarf_dealloc_die(unit);
    }
    dwarf_object_finish(debug_);
    return outcome_;
  }

 private:
  bool succeeded(int status) {
    if (status == DW_DLV_ERROR) {
      if (outcome_) outcome_ = failure(dwarf_errmsg(error_));
      dwarf_dealloc_error(debug_, error_);
      error_ = nullptr;
    }
    return status == DW_DLV_OK;
  }

  Dwarf_Die next_unit() {
    Dwarf_Die unit = nullptr;
    // libdwarf insists on somewhere to write each of these.
    Dwarf_Unsigned number = 0;
    Dwarf_Half half = 0;
    Dwarf_Sig8 signature{};
    const int status =
        dwarf_next_cu_header_e(debug_, true, &unit, &number, &half, &number, &half, &half, &half,
                               &signature, &number, &number, &half, &error_);
    return succeeded(status) ? unit : nullptr;
  }

  // Units may share a line program, and reading it for each would take quadratic time.
  bool is_new_program(Dwarf_Die unit) {
    Dwarf_Attribute attribute = nullptr;
    if (!succeeded(dwarf_attr(unit, DW_AT_stmt_list, &attribute, &error_))) return false;
    Dwarf_Off offset = 0;
    const bool is_read = succeeded(dwarf_global_formref(attribute, &offset, &error_));
    dwarf_dealloc_attribute(attribute);
    return is_read && programs_.insert(offset).second;
  }

  void read_unit(Dwarf_Die unit) {
    Dwarf_Unsigned version = 0;
    Dwarf_Small table_count = 0;
    Dwarf_Line_Context context = nullptr;
    if (!succeeded(dwarf_srclines_b(unit, &version, &table_count, &context, &error_))) return;
    Dwarf_Line* lines = nullptr;
    Dwarf_Signed count = 0;
    if (succeeded(dwarf_srclines_from_linecontext(context, &lines, &count, &error_))) {
      file_by_number_ = std::unordered_map<Dwarf_Unsigned, std::optional<std::uint32_t>>();
      read_lines({lines, static_cast<std::size_t>(count)});
    }
    dwarf_srclines_dealloc_b(context);
  }

  void read_lines(std::span<const Dwarf_Line> lines) {
    bool starts_sequence = true;
    bool is_live = false;
    for (Dwarf_Line line : lines) {
      const Dwarf_Addr address = get(dwarf_lineaddr, line);
      // A linker moves the code that it drops to address 0 or -1, from where it would run on over
      // other functions.
      if (starts_sequence) is_live = address != 0 && address < code_.size();
      starts_sequence = get(dwarf_lineendsequence, line) != 0;
      if (!is_live || starts_sequence || address >= code_.size()) continue;

      const std::optional<std::uint32_t> file = file_of(line);
      rows_.push_back({.offset = code_.begin + static_cast<std::uint32_t>(address),
                       .file = file.value_or(0),
                       .line = file ? static_cast<std::uint32_t>(get(dwarf_lineno, line)) : 0,
                       .column = static_cast<std::uint32_t>(get(dwarf_lineoff_b, line)),
                       .is_statement = get(dwarf_linebeginstatement, line) != 0});
    }
  }

  template <typename T>
  T get(int (*getter)(Dwarf_Line, T*, Dwarf_Error*), Dwarf_Line line) {
    T value{};
    return succeeded(getter(line, &value, &error_)) ? value : T{};
  }

  std::optional<std::uint32_t> file_of(Dwarf_Line line) {
    const auto [known, is_new] = file_by_number_.try_emplace(get(dwarf_line_srcfileno, line));
    char* name = is_new ? get(dwarf_linesrc, line) : nullptr;
    if (name == nullptr) return known->second;
    const std::string path = std::filesystem::path(name).lexically_normal();
    dwarf_dealloc(debug_, name, DW_DLA_STRING);
    const auto [entry, is_new_path] = file_by_path_.try_emplace(path, files_.size());
    if (is_new_path) files_.push_back({path});
    return known->second = entry->second;
  }

  const ByteRange code_;
  std::vector<SourceFile>& files_;
  std::vector<LineTable::Row>& rows_;
  Dwarf_Debug debug_ = nullptr;
  Dwarf_Error error_ = nullptr;
  Result<> outcome_;
  std::unordered_set<Dwarf_Off> programs_;
  std::unordered_map<Dwarf_Unsigned, std::optional<std::uint32_t>> file_by_number_;
  std::unordered_map<std::string, std::uint32_t> file_by_path_;
};

}  // namespace

void LineTable::add_dwarf(const Module& debug_module, const Module& module) {
  const Section* code = module.find_section(SectionId::kCode);
  if (code == nullptr || debug_module.find_custom_section(".debug_line") == nullptr) return;
  const Result<> outcome = LineReader(code->payload, files_, rows_).read(debug_module);
  if (!outcome) warn("DWARF", outcome.error());
}

}  // namespace borescope::wasm
