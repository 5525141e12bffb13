#include "core/debug/values/datum_text.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/debug/values/contents.h"
#include "core/replay/state_report.h"
#include "core/wasm/utf8.h"

namespace borescope::replay {
namespace {

using dwarf::Member;
using dwarf::Type;
using Kind = Type::Kind;

constexpr std::uint64_t kMostElements = 200;
constexpr std::uint64_t kLeastRepeats = 10;
constexpr std::uint64_t kMostBytesCompared = 16 << 20;
constexpr int kMostDepth = 20;
// Smart pointers can form a ring.
constexpr int kMostPointersFollowed = 3;

std::string escaped(std::string_view text, char quote) {
  constexpr std::string_view kSpecial = "\n\t\r\\";
  // A long text may have been cut inside a character.
  const std::size_t cut = text.size() == kMostElements ? 3 : 0;
  const unsigned char last_shown = wasm::utf8_prefix_length(text) + cut < text.size() ? '~' : 0xff;
  std::string plain;
  for (const char next : text) {
    const auto byte = static_cast<unsigned char>(next);
    if (const std::size_t special = kSpecial.find(next); special != kSpecial.npos) {
      plain += {'\\', "ntr\\"[special]};
    } else if (next == quote) {
      plain += {'\\', quote};
    } else if (byte < ' ' || byte == 0x7f || byte > last_shown) {
      plain += fmt::format("\\{:03o}", byte);
    } else {
      plain += next;
    }
  }
  return quote + plain + quote;
}

std::string encoded(std::uint64_t point) {
  const bool is_scalar = point < 0xd800 || (point >= 0xe000 && point < 0x110000);
  if (!is_scalar) return "\ufffd";
  if (point < 0x80) return std::string(1, static_cast<char>(point));
  const int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  std::string text(1, static_cast<char>(0xff80 >> trailing | point >> 6 * trailing));
  for (int rest = trailing - 1; rest >= 0; --rest) {
    text += static_cast<char>(0x80 | (point >> 6 * rest & 0x3f));
  }
  return text;
}

std::uint64_t low_bits(__int128 number, std::uint64_t size) {
  const auto bits = static_cast<std::uint64_t>(number);
  return size >= 8 ? bits : bits & ((std::uint64_t{1} << 8 * size) - 1);
}

class Writer {
 public:
  Writer(const DatumReader& reader, const TextStyle& style) : reader_(reader), style_(style) {}

  std::string take() const { return printable(text_); }

  void write(const Datum& datum) {
    if (!datum.absence.empty()) return add("<{}>", datum.absence);
    if (is_full() || depth_ == kMostDepth) return add("...");
    const std::size_t start = text_.size();
    const int pointers = pointers_;
    ++depth_;
    try {
      const std::optional<Contents> contents =
          style_.is_raw ? std::nullopt : contents_of(reader_, datum);
      contents ? write_contents(*contents) : write_plain(datum);
    } catch (const ValueFault& fault) {
      text_.resize(start);
      pointers_ = pointers;
      write_fault(fault);
    }
    --depth_;
  }

 private:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }
  bool is_full() const { return text_.size() >= style_.most_length; }

  void write_fault(const ValueFault& fault) {
    fault.message.ends_with(kOptimizedOut) ? add("<{}>", kOptimizedOut)
                                           : add("<error: {}>", fault.message);
  }

  void write_plain(const Datum& datum) {
    const Type& type = reader_.type_of(datum);
    if (datum.wasm_value) return add("{}", typed_text(reader_.store(), *datum.wasm_value));
    switch (type.kind) {
      case Kind::kBool:
      case Kind::kInteger:
        return write_integer(type, reader_.integer(datum));
      case Kind::kFloat:
        return write_float(type, reader_.real(datum));
      case Kind::kEnum:
        return write_enum(type, reader_.integer(datum));
      case Kind::kPointer:
        return write_pointer(type, static_cast<std::uint64_t>(reader_.integer(datum)));
      case Kind::kReference:
        add("@{:#x}: ", reader_.integer(datum));
        return write(reader_.pointee(datum));
      case Kind::kArray:
        return write_array(datum, type);
      case Kind::kStruct:
      case Kind::kUnion:
        return write_struct(datum);
      default:
        if (type.size == 0) return add("{}", type.is_rust ? "()" : "<no value>");
        add("0x");
        for (const char byte :
             reader_.bytes(datum).substr(0, kMostElements) | std::views::reverse) {
          add("{:02x}", static_cast<unsigned char>(byte));
        }
    }
  }

  void write_integer(const Type& type, __int128 number) {
    const auto bits = static_cast<unsigned __int128>(number);
    if (style_.is_hex) return add("{:#x}", type.size == 16 ? bits : low_bits(number, type.size));
    if (type.kind == Kind::kBool && bits <= 1) return add("{}", bits == 1);
    type.is_signed ? add("{}", number) : add("{}", bits);
    if (!type.is_character) return;
    const std::uint64_t point = low_bits(number, type.size);
    if (type.size == 1 && point >= 0x80) return add(" '\\{:03o}'", point);
    add(" {}", escaped(encoded(point), '\''));
  }

  void write_float(const Type& type, long double number) {
    if (type.size == 4) return add("{}", static_cast<float>(number));
    type.size == 8 ? add("{}", static_cast<double>(number)) : add("{}", number);
  }

  void write_enum(const Type& type, __int128 number) {
    if (style_.is_hex) return write_integer(type, number);
    const std::size_t outer = type.name.rfind("::");
    const std::string scope = type.is_scoped
                                  ? type.name + "::"
                                  : type.name.substr(0, outer == type.name.npos ? 0 : outer + 2);
    std::uint64_t rest = low_bits(number, type.size);
    bool are_flags = true;
    for (const auto& [name, value] : type.enumerators) {
      if (low_bits(value, type.size) == rest) return add("{}{}", scope, name);
      are_flags &= value == 0 || std::has_single_bit(value);
    }
    std::string flags;
    for (const auto& [name, value] : type.enumerators) {
      if ((rest & value) == 0) continue;
      flags += fmt::format("{}{}{}", flags.empty() ? "" : " | ", scope, name);
      rest &= ~value;
    }
    if (!are_flags || flags.empty()) return write_integer(type, number);
    rest == 0 ? add("({})", flags) : add("({} | unknown: {:#x})", flags, rest);
  }

  void write_pointer(const Type& type, std::uint64_t address) {
    add("{:#x}", address);
    const Type& target = reader_.types().resolve(*type.target);
    if (address == 0 || style_.is_hex) return;
    if (target.kind == Kind::kFunction) return write_function(address);
    if (!target.is_character || target.size != 1) return;
    const std::uint64_t end = reader_.memory().contents.size();
    if (address >= end) return add(" <error: outside the memory>");
    const std::string_view bytes = reader_.read(address, std::min(kMostElements, end - address));
    add(" {}{}", escaped(bytes.substr(0, bytes.find('\0')), '"'),
        bytes.contains('\0') ? "" : "...");
  }

  // A pointer to a function is an index into the first table.
  void write_function(std::uint64_t index) {
    const interp::Instance* instance = reader_.instance();
    if (instance == nullptr || instance->tables.empty() || index >= instance->tables[0]->size()) {
      return;
    }
    const interp::Reference item = instance->tables[0]->get(index);
    if (item.kind() != interp::Reference::Kind::kFunction) return;
    add(" <{}>", reader_.symbols().name(reader_.store().functions()[item.payload()]));
  }

  void write_text(const Datum& array, bool drops_padding) {
    const Type& type = reader_.type_of(array);
    const std::uint64_t width = reader_.types().size_of(*type.target);
    std::string_view bytes = reader_.bytes(array);
    if (drops_padding) bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
    const std::uint64_t count = width == 1 ? bytes.size() : type.count.value_or(0);
    std::string shown(width == 1 ? bytes.substr(0, kMostElements) : "");
    for (std::uint64_t index = 0; width != 1 && index < std::min(count, kMostElements); ++index) {
      shown += encoded(low_bits(reader_.integer(reader_.element(array, index)), width));
    }
    add("{}{}", escaped(shown, '"'), count > kMostElements ? "..." : "");
  }

  std::uint64_t count_repeats(const Datum& array, std::uint64_t first, std::uint64_t count) const {
    const std::uint64_t size = reader_.types().size_of(*reader_.type_of(array).target);
    if (size == 0) return count - first;
    const auto bytes = catching_faults([&] { return reader_.bytes(array); });
    if (!bytes || bytes->size() / size < count) return 1;
    std::uint64_t end = first + 1;
    while (end < count && (end - first) * size < kMostBytesCompared &&
           bytes->substr(end * size, size) == bytes->substr(first * size, size)) {
      ++end;
    }
    return end - first;
  }

  void write_elements(const Datum& array, std::string_view brackets) {
    const std::uint64_t count = reader_.type_of(array).count.value_or(0);
    text_ += brackets.front();
    for (std::uint64_t index = 0, shown = 0; index < count; ++shown) {
      if (shown == kMostElements || is_full()) {
        add("...");
        break;
      }
      if (index != 0) add(", ");
      write(reader_.element(array, index));
      const std::uint64_t repeats = count_repeats(array, index, count);
      if (repeats >= kLeastRepeats) add(" <repeats {} times>", repeats);
      index += repeats >= kLeastRepeats ? repeats : 1;
    }
    text_ += brackets.back();
  }

  void write_array(const Datum& array, const Type& type) {
    const Type& element = reader_.types().resolve(*type.target);
    if (!type.count && array.address) return write_pointer(type, *array.address);
    const bool is_whole = std::ranges::all_of(array.pieces, &Datum::Piece::is_known);
    if (element.is_character && element.size == 1 && is_whole && !style_.is_hex) {
      return write_text(array, true);
    }
    write_elements(array, type.is_rust ? "[]" : "{}");
  }

  void write_members(const Datum& owner, const std::vector<Member>& members, bool is_tuple) {
    const bool is_rust = reader_.type_of(owner).is_rust;
    for (const Member& member : members) {
      if (&member != &members.front()) add(", ");
      if (is_full()) return add("...");
      if (member.is_base) add("<{}> = ", member.type->name);
      if (!is_tuple && !member.name.empty()) add("{}{}", member.name, is_rust ? ": " : " = ");
      try {
        write(reader_.member(owner, member));
      } catch (const ValueFault& fault) {
        write_fault(fault);
      }
    }
  }

  void write_struct(const Datum& owner) {
    if (reader_.type_of(owner).is_declaration) return add("<incomplete type>");
    const std::optional<Datum> variant = reader_.variant(owner);
    const Datum& datum = variant ? *variant : owner;
    const Type& type = reader_.type_of(datum);
    if (!type.is_aggregate()) return write(datum);
    const std::vector<Member>& members = reader_.types().layout_of(type).members;
    if (members.empty()) return add("{}", type.is_rust ? type.name : "{<No data fields>}");
    const bool is_tuple = type.is_rust && members.front().name == "__0";
    if (type.is_rust && !type.name.starts_with('(')) add("{}{}", type.name, variant ? "" : " ");
    text_ += is_tuple ? '(' : '{';
    write_members(datum, members, is_tuple);
    text_ += is_tuple ? ')' : '}';
  }

  void write_contents(const Contents& contents) {
    using enum Contents::Kind;
    if (contents.kind == kText) return write_text(contents.held, false);
    text_ += contents.label;
    if (contents.kind == kNothing) return;
    if (!contents.label.empty()) add(" = ");
    if (contents.kind == kSequence) return write_elements(contents.held, "{}");
    if (contents.kind == kValue) return write(contents.held);
    const __int128 address = reader_.integer(contents.held);
    add("{:#x}", address);
    const auto target = catching_faults([&] { return reader_.pointee(contents.held); });
    if (address == 0 || !target || pointers_ == kMostPointersFollowed) return;
    add(" -> ");
    ++pointers_;
    write(*target);
    --pointers_;
  }

  const DatumReader& reader_;
  const TextStyle& style_;
  std::string text_;
  int depth_ = 0;
  int pointers_ = 0;
};

}  // namespace

std::string datum_text(const DatumReader& reader, const Datum& datum, const TextStyle& style) {
  Writer writer(reader, style);
  writer.write(datum);
  return writer.take();
}

std::string result_text(const DatumReader& reader, const Datum& datum, const TextStyle& style) {
  const auto bytes = catching_faults([&] { return std::string(reader.bytes(datum)); });
  if (is_wasm_type(*datum.type) && bytes) {
    const interp::Value value =
        to_wasm_value({.type = datum.type, .bytes = *bytes, .wasm_value = datum.wasm_value});
    const bool is_integer = datum.type->kind == Kind::kInteger;
    return typed_text(reader.store(), value) +
           (is_integer && value.bits > 9 ? fmt::format(" ({:#x})", value.bits) : "");
  }
  const std::string text = datum_text(reader, datum, style);
  const bool is_bare_pointer =
      reader.type_of(datum).kind == Kind::kPointer && text.starts_with("0x") && !text.contains('"');
  return is_bare_pointer ? fmt::format("({}) {}", printable(datum.type->full_name()), text) : text;
}

}  // namespace borescope::replay
