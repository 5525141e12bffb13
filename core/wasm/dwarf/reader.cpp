#include "core/wasm/dwarf/reader.h"

#include <fmt/format.h>

#include <algorithm>

namespace borescope::dwarf {
namespace {

constexpr std::size_t kMostWarnings = 4;
// libdwarf finds a sibling by reading over the children, so a tree costs its size times its depth.
constexpr std::size_t kMostDepth = 256;

bool is_c(std::uint64_t language) {
  constexpr std::uint64_t kDialects[] = {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11,
                                         DW_LANG_C17};
  return std::ranges::contains(kDialects, language);
}

}  // namespace

// libdwarf has no loader for Wasm, so it is handed custom sections.
class Reader::Sections {
 public:
  explicit Sections(const wasm::Module& module) : module_(module) {
    // libdwarf follows ELF, where section 0 is empty.
    sections_.emplace_back();
    for (const char* name : {".debug_info", ".debug_abbrev", ".debug_line", ".debug_line_str",
                             ".debug_str", ".debug_str_offsets", ".debug_addr", ".debug_rnglists",
                             ".debug_ranges", ".debug_loclists", ".debug_loc"}) {
      if (const wasm::Section* section = module.find_custom_section(name)) {
        sections_.push_back(*section);
      }
    }
  }

  Dwarf_Obj_Access_Interface_a* interface() { return &interface_; }
  std::string_view find(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &wasm::Section::name);
    return found == sections_.end() ? std::string_view() : module_.view(found->payload);
  }

 private:
  static const Sections& of(void* object) { return *static_cast<Sections*>(object); }

  static Dwarf_Unsigned file_size(void* object) { return of(object).module_.bytes.size(); }
  static Dwarf_Unsigned count(void* object) { return of(object).sections_.size(); }

  static int describe(void* object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a* out, int*) {
    const wasm::Section& section = of(object).sections_[index];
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

  const wasm::Module& module_;
  std::vector<wasm::Section> sections_;
  Dwarf_Obj_Access_Interface_a interface_{this, &kMethods};
};

Reader::Reader(const wasm::Module& debug_module, wasm::ByteRange code)
    : code_(code), sections_(std::make_unique<Sections>(debug_module)) {
  if (section(".debug_info").empty()) return;
  const int status = dwarf_object_init_b(sections_->interface(), nullptr, nullptr,
                                         DW_GROUPNUMBER_ANY, &debug_, &error_);
  if (!succeeded(status, nullptr)) {
    debug_ = nullptr;
    return;
  }
  while (read_next_unit()) continue;
  if ((units_.empty() ? 0 : units_.back().bytes.end) < section(".debug_info").size()) {
    warn(nullptr, "a unit's header cannot be read");
  }
}

Reader::~Reader() {
  if (debug_ != nullptr) dwarf_object_finish(debug_);
}

std::string_view Reader::section(std::string_view name) const {
  return sections_->find(name);
}

void Reader::warn(const Unit* unit, std::string_view message) {
  if (warnings_.size() == kMostWarnings || !damaged_.insert(unit).second) return;
  const Attribute* name = unit != nullptr ? find_attribute(unit->attributes, DW_AT_name) : nullptr;
  warnings_.push_back(
      fmt::format("the DWARF{}{} is damaged, so some lines or variables are missing: {}",
                  name != nullptr ? " of " : "", name != nullptr ? name->bytes : "", message));
}

void Reader::discard(std::string warning) {
  units_.clear();
  warnings_ = {std::move(warning)};
}

bool Reader::succeeded(int status, const Unit* unit) {
  if (status == DW_DLV_ERROR) {
    warn(unit, error_ != nullptr ? dwarf_errmsg(error_) : "libdwarf cannot read it");
    dwarf_dealloc_error(debug_, error_);
    error_ = nullptr;
  }
  return status == DW_DLV_OK;
}

bool Reader::read_next_unit() {
  Dwarf_Die root = nullptr;
  Dwarf_Half version = 0;
  Dwarf_Half address_size = 0;
  Dwarf_Unsigned next = 0;
  // libdwarf insists on somewhere to write each of these.
  Dwarf_Unsigned number = 0;
  Dwarf_Half half = 0;
  Dwarf_Sig8 signature{};
  const int status =
      dwarf_next_cu_header_e(debug_, true, &root, &number, &version, &number, &address_size, &half,
                             &half, &signature, &number, &next, &half, &error_);
  if (!succeeded(status, nullptr)) return false;
  const std::uint32_t begin = units_.empty() ? 0 : units_.back().bytes.end;
  Dwarf_Off offset = 0;
  const bool is_sound = succeeded(dwarf_dieoffset(root, &offset, &error_), nullptr) &&
                        offset > begin && offset < next && next <= section(".debug_info").size() &&
                        (address_size == 4 || address_size == 8);
  if (is_sound) {
    Unit& unit = units_.emplace_back(static_cast<std::uint32_t>(units_.size()),
                                     wasm::ByteRange{begin, static_cast<std::uint32_t>(next)},
                                     static_cast<std::uint32_t>(offset), version, address_size);
    unit.attributes = attributes_of(unit, root);
    const Attribute* language = find_attribute(unit.attributes, DW_AT_language);
    unit.is_rust = language != nullptr && language->number == DW_LANG_Rust;
    unit.is_c = language != nullptr && is_c(language->number);
  }
  dwarf_dealloc_die(root);
  return is_sound;
}

Entry Reader::root_of(Unit& unit) {
  if (unit.nodes.empty()) read_tree(unit);
  return {*this, unit, 0};
}

void Reader::read_tree(Unit& unit) {
  // The entries from the root down to the one being read, with their indices.
  std::vector<std::pair<Dwarf_Die, std::uint32_t>> path;
  Dwarf_Die die = nullptr;
  if (!succeeded(dwarf_offdie_b(debug_, unit.root, true, &die, &error_), &unit)) die = nullptr;
  while (die != nullptr || !path.empty()) {
    Dwarf_Die next = nullptr;
    if (die == nullptr) {
      const auto [finished, index] = path.back();
      path.pop_back();
      unit.nodes[index].end = unit.nodes.size();
      if (!path.empty() && succeeded(dwarf_siblingof_c(finished, &next, &error_), &unit))
        die = next;
      dwarf_dealloc_die(finished);
      continue;
    }
    Dwarf_Off offset = 0;
    Dwarf_Half tag = 0;
    const bool is_sound = succeeded(dwarf_dieoffset(die, &offset, &error_), &unit) &&
                          succeeded(dwarf_tag(die, &tag, &error_), &unit) &&
                          offset < unit.bytes.end && path.size() < kMostDepth &&
                          (unit.nodes.empty() || offset > unit.nodes.back().offset);
    if (!is_sound) {
      warn(&unit, "its entries are out of order, or nested too deeply");
      dwarf_dealloc_die(std::exchange(die, nullptr));
      continue;
    }
    unit.nodes.push_back(
        {static_cast<std::uint32_t>(offset), path.empty() ? 0 : path.back().second, 0, tag});
    path.emplace_back(die, unit.nodes.size() - 1);
    die = succeeded(dwarf_child(die, &next, &error_), &unit) ? next : nullptr;
  }
  if (unit.nodes.empty()) unit.nodes.push_back({.offset = unit.root, .end = 1});
}

Entry Reader::entry_at(std::uint64_t offset) {
  const auto unit =
      std::ranges::upper_bound(units_, offset, {}, [](const Unit& each) { return each.bytes.end; });
  if (unit != units_.end()) {
    root_of(*unit);
    const auto node = std::ranges::lower_bound(unit->nodes, offset, {}, &Unit::Node::offset);
    if (node != unit->nodes.end() && node->offset == offset) {
      return {*this, *unit, static_cast<std::uint32_t>(node - unit->nodes.begin())};
    }
  }
  warn(unit != units_.end() ? &*unit : nullptr, fmt::format("no entry is at {:#x}", offset));
  return {};
}

std::vector<Attribute> Reader::read_attributes(const Unit& unit, std::uint32_t offset) {
  Dwarf_Die die = nullptr;
  if (!succeeded(dwarf_offdie_b(debug_, offset, true, &die, &error_), &unit)) return {};
  std::vector<Attribute> attributes = attributes_of(unit, die);
  dwarf_dealloc_die(die);
  return attributes;
}

std::vector<Attribute> Reader::attributes_of(const Unit& unit, Dwarf_Die die) {
  Dwarf_Attribute* list = nullptr;
  Dwarf_Signed count = 0;
  if (!succeeded(dwarf_attrlist(die, &list, &count, &error_), &unit)) return {};
  std::vector<Attribute> attributes;
  attributes.reserve(count);
  for (Dwarf_Attribute each : std::span(list, count)) {
    if (const auto attribute = read_attribute(unit, each)) attributes.push_back(*attribute);
    dwarf_dealloc_attribute(each);
  }
  dwarf_dealloc(debug_, static_cast<void*>(list), DW_DLA_LIST);
  return attributes;
}

std::optional<Attribute> Reader::read_attribute(const Unit& unit, Dwarf_Attribute attribute) {
  using enum Attribute::Form;
  const auto get = [&]<typename T>(int (*getter)(Dwarf_Attribute, T*, Dwarf_Error*)) {
    T value{};
    return succeeded(getter(attribute, &value, &error_), &unit) ? std::optional(value)
                                                                : std::nullopt;
  };
  const std::uint16_t name = get(dwarf_whatattr).value_or(0);
  const auto number = [&](Attribute::Form form, auto getter) {
    return get(getter).transform(
        [&](auto value) { return Attribute{name, form, static_cast<std::uint64_t>(value)}; });
  };
  switch (get(dwarf_whatform).value_or(0)) {
    case DW_FORM_data1:
    case DW_FORM_data2:
    case DW_FORM_data4:
    case DW_FORM_data8:
    case DW_FORM_udata:
      return number(kUnsigned, dwarf_formudata);
    case DW_FORM_sdata:
    case DW_FORM_implicit_const:
      return number(kSigned, dwarf_formsdata);
    case DW_FORM_flag:
    case DW_FORM_flag_present:
      return number(kUnsigned, dwarf_formflag);
    case DW_FORM_addr:
    case DW_FORM_addrx:
      return number(kAddress, dwarf_formaddr);
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
    case DW_FORM_ref_addr:
      return number(kReference, dwarf_global_formref);
    case DW_FORM_sec_offset:
      return number(kSectionOffset, dwarf_global_formref);
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
      return number(kListIndex, dwarf_formudata);
    case DW_FORM_string:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
      return get(dwarf_formstring).transform([&](const char* text) {
        return Attribute{name, kText, 0, text};
      });
    case DW_FORM_block:
    case DW_FORM_block1:
    case DW_FORM_block2:
    case DW_FORM_block4:
      return get(dwarf_formblock).transform([&](Dwarf_Block* block) {
        const std::string_view bytes(static_cast<const char*>(block->bl_data), block->bl_len);
        dwarf_dealloc(debug_, block, DW_DLA_BLOCK);
        return Attribute{name, kBlock, 0, bytes};
      });
    case DW_FORM_exprloc: {
      Dwarf_Unsigned size = 0;
      Dwarf_Ptr data = nullptr;
      if (!succeeded(dwarf_formexprloc(attribute, &size, &data, &error_), &unit)) return {};
      return Attribute{name, kBlock, 0, {static_cast<const char*>(data), size}};
    }
    default:
      return std::nullopt;
  }
}

}  // namespace borescope::dwarf
