// Range lists and location lists. libdwarf's own reader refuses a list that has an operation of
// Wasm's in it.

#include "core/wasm/dwarf/cursor.h"
#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {
namespace {

std::uint64_t number_of(const Unit& unit, std::uint16_t name) {
  const Attribute* found = find_attribute(unit.attributes, name);
  return found != nullptr ? found->number : 0;
}

}  // namespace

class Reader::ListReader {
 public:
  using Items = std::vector<std::pair<wasm::ByteRange, std::string_view>>;

  ListReader(Reader& reader, const Unit& unit, const Attribute& list, bool has_locations)
      : reader_(reader),
        unit_(unit),
        has_locations_(has_locations),
        base_(number_of(unit, DW_AT_low_pc)),
        cursor_(cursor_at(section(), start_of(list))) {}

  std::optional<Items> read() {
    while (cursor_.ok() && (unit_.version >= 5 ? read_tagged_item() : read_pair())) continue;
    if (cursor_.ok()) return std::move(items_);
    reader_.warn(&unit_, "a list of addresses cannot be read");
    return std::nullopt;
  }

 private:
  std::string_view section() const {
    if (unit_.version < 5) return reader_.section(has_locations_ ? ".debug_loc" : ".debug_ranges");
    return reader_.section(has_locations_ ? ".debug_loclists" : ".debug_rnglists");
  }

  std::uint64_t start_of(const Attribute& list) const {
    if (list.form != Attribute::Form::kListIndex) return list.number;
    const std::uint64_t table =
        number_of(unit_, has_locations_ ? DW_AT_loclists_base : DW_AT_rnglists_base);
    wasm::ByteReader slot = cursor_at(section(), table + 4 * list.number);
    const std::uint64_t offset = slot.fixed(4, "an offset");
    return slot.ok() ? table + offset : UINT64_MAX;
  }

  std::uint64_t address() { return cursor_.fixed(unit_.address_size, "an address"); }
  std::uint64_t number() { return cursor_.u64("a number"); }
  std::uint64_t indexed_address() { return reader_.address_at(unit_, number()).value_or(0); }

  void add(std::uint64_t begin, std::uint64_t end) {
    std::string_view expression;
    if (has_locations_) {
      const std::uint32_t size =
          unit_.version >= 5 ? cursor_.u32("a size") : cursor_.fixed(2, "a size");
      expression = cursor_.bytes(size, "an expression");
    }
    if (const auto range = reader_.code_range(begin, end)) items_.emplace_back(*range, expression);
  }

  // A linker gives dropped code the base -1 or -2, which must not wrap round to live code.
  void add_offsets(std::uint64_t begin, std::uint64_t end) {
    base_ < reader_.code_.size() ? add(base_ + begin, base_ + end) : add(0, 0);
  }

  bool read_pair() {
    const std::uint64_t begin = address();
    const std::uint64_t end = address();
    if (begin == 0 && end == 0) return false;
    if (begin == UINT64_MAX >> (64 - 8 * unit_.address_size)) {
      base_ = end;
    } else {
      add_offsets(begin, end);
    }
    return true;
  }

  bool read_tagged_item() {
    std::uint8_t kind = cursor_.byte("a kind");
    // The two kinds of list have the same codes, but for one that only locations have.
    if (!has_locations_ && kind >= DW_LLE_default_location && kind < UINT8_MAX) ++kind;
    switch (kind) {
      case DW_LLE_end_of_list:
        return false;
      case DW_LLE_base_addressx:
      case DW_LLE_base_address:
        base_ = kind == DW_LLE_base_address ? address() : indexed_address();
        return true;
      case DW_LLE_startx_endx:
      case DW_LLE_start_end: {
        const std::uint64_t begin = kind == DW_LLE_start_end ? address() : indexed_address();
        add(begin, kind == DW_LLE_start_end ? address() : indexed_address());
        return true;
      }
      case DW_LLE_startx_length:
      case DW_LLE_start_length: {
        const std::uint64_t begin = kind == DW_LLE_start_length ? address() : indexed_address();
        add(begin, begin + number());
        return true;
      }
      case DW_LLE_offset_pair: {
        const std::uint64_t begin = number();
        add_offsets(begin, number());
        return true;
      }
      default:
        cursor_.fail({});
        return false;
    }
  }

  Reader& reader_;
  const Unit& unit_;
  const bool has_locations_;
  std::uint64_t base_;
  wasm::ByteReader cursor_;
  Items items_;
};

std::optional<wasm::ByteRange> Reader::code_range(std::uint64_t begin, std::uint64_t end) const {
  if (begin == 0 || begin >= end || end > code_.size()) return std::nullopt;
  return wasm::ByteRange{code_.begin + static_cast<std::uint32_t>(begin),
                         code_.begin + static_cast<std::uint32_t>(end)};
}

std::optional<std::uint64_t> Reader::address_at(const Unit& unit, std::uint64_t index) const {
  wasm::ByteReader slot = cursor_at(section(".debug_addr"),
                                    number_of(unit, DW_AT_addr_base) + index * unit.address_size);
  const std::uint64_t address = slot.fixed(unit.address_size, "an address");
  return slot.ok() ? std::optional(address) : std::nullopt;
}

std::vector<wasm::ByteRange> Reader::ranges_of(const Unit& unit,
                                               std::span<const Attribute> attributes) {
  std::vector<wasm::ByteRange> ranges;
  const Attribute* low = find_attribute(attributes, DW_AT_low_pc);
  const Attribute* high = find_attribute(attributes, DW_AT_high_pc);
  if (const Attribute* list = find_attribute(attributes, DW_AT_ranges)) {
    for (const auto& item :
         ListReader(*this, unit, *list, false).read().value_or(ListReader::Items())) {
      ranges.push_back(item.first);
    }
  } else if (low != nullptr && high != nullptr) {
    const std::uint64_t base = high->form == Attribute::Form::kAddress ? 0 : low->number;
    if (const auto range = code_range(low->number, base + high->number)) ranges.push_back(*range);
  }
  return ranges;
}

std::optional<std::vector<std::pair<wasm::ByteRange, Location>>> Reader::locations_of(
    const Unit& unit, const Attribute& attribute) {
  const std::optional<ListReader::Items> items =
      attribute.form == Attribute::Form::kBlock
          ? ListReader::Items{{{0, UINT32_MAX}, attribute.bytes}}
          : ListReader(*this, unit, attribute, true).read();
  if (!items) return std::nullopt;
  std::vector<std::pair<wasm::ByteRange, Location>> locations;
  for (const auto& [range, expression] : *items) {
    std::optional<Location> location = decode(unit, expression);
    if (!location) return std::nullopt;
    locations.emplace_back(range, std::move(*location));
  }
  return locations;
}

}  // namespace borescope::dwarf
