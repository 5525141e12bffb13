#include "core/debug/values/datum_reader.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/base/text.h"
#include "core/debug/values/locator.h"

namespace borescope::replay {
namespace {

using dwarf::Member;
using dwarf::Type;
using Kind = Type::Kind;
using Bits = unsigned __int128;

// Damaged DWARF can make a struct hold itself.
constexpr int kMostStructsSearched = 400;

const dwarf::DebugInfo& types_of(const Symbols& symbols, const interp::Instance* instance) {
  if (instance != nullptr) return symbols.of(*instance->module).debug_info();
  static const wasm::Module kNoModule;
  static const dwarf::DebugInfo kNoTypes(kNoModule);
  return kNoTypes;
}

Bits bits_of(std::string_view bytes) {
  Bits bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return bits;
}

__int128 extended(Bits bits, std::uint64_t width, bool is_signed) {
  if (width == 0) return 0;
  const std::uint64_t unused = 128 - std::min<std::uint64_t>(width, 128);
  bits <<= unused;
  return is_signed ? static_cast<__int128>(bits) >> unused : static_cast<__int128>(bits >> unused);
}

// Wasm's long double is IEEE binary128, which few hosts have.
long double from_binary128(Bits bits) {
  constexpr int kFractionBits = 112;
  constexpr int kBias = 16383;
  const int exponent = static_cast<int>(bits >> kFractionBits) & 0x7fff;
  const Bits fraction = bits & ((Bits{1} << kFractionBits) - 1);
  const Bits significand = fraction | Bits{exponent != 0} << kFractionBits;
  long double size = std::ldexp(static_cast<long double>(significand),
                                std::max(exponent, 1) - kBias - kFractionBits);
  if (exponent == 0x7fff) size = fraction == 0 ? HUGE_VALL : NAN;
  return bits >> 127 != 0 ? -size : size;
}

}  // namespace

std::string wasm_name(std::string_view name, std::string fallback) {
  return name.empty() ? std::move(fallback) : "$" + printable(name);
}

DatumReader::DatumReader(const interp::Store& store, const Symbols& symbols,
                         const interp::Instance* instance, const interp::Memory* memory)
    : store_(&store),
      symbols_(&symbols),
      instance_(instance),
      memory_(memory),
      types_(&types_of(symbols, instance)) {}

const interp::Memory& DatumReader::memory() const {
  if (memory_ == nullptr) throw ValueFault{"the module has no memory"};
  return *memory_;
}

Datum DatumReader::at(const Type& type, std::uint64_t address) const {
  if (types_->pointer_size() == 4 && !memory().limits.is_64) address &= UINT32_MAX;
  const Home home{Home::Kind::kMemory, memory().address, address, types_->size_of(type)};
  return {.type = &type, .address = address, .pieces = {{.home = home}}};
}

std::string_view DatumReader::read(std::uint64_t address, std::uint64_t size) const {
  const std::optional<std::string_view> bytes = memory().read(address, size);
  if (!bytes) throw ValueFault{fmt::format("{:#x} is outside the memory", address)};
  return *bytes;
}

std::string_view DatumReader::bytes(const Datum& datum) const {
  if (!datum.absence.empty()) throw ValueFault{fmt::format("the value is {}", datum.absence)};
  if (datum.address) return read(*datum.address, datum.home().size);
  if (!std::ranges::all_of(datum.pieces, &Datum::Piece::is_known)) {
    throw ValueFault{fmt::format("part of the value is {}", kOptimizedOut)};
  }
  return datum.bytes;
}

__int128 DatumReader::integer(const Datum& datum) const {
  const Type& type = type_of(datum);
  if (type.kind != Kind::kInteger && type.kind != Kind::kBool && type.kind != Kind::kEnum &&
      type.kind != Kind::kPointer && type.kind != Kind::kReference) {
    throw ValueFault{"expected an integer, found " + datum.type->full_name()};
  }
  return extended(bits_of(bytes(datum)), 8 * type.size, type.is_signed);
}

long double DatumReader::real(const Datum& datum) const {
  const Type& type = type_of(datum);
  if (type.kind != Kind::kFloat) {
    return type.is_signed ? static_cast<long double>(integer(datum))
                          : static_cast<long double>(static_cast<Bits>(integer(datum)));
  }
  const Bits bits = bits_of(bytes(datum));
  if (type.size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type.size == 8) return std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  return from_binary128(bits);
}

Datum DatumReader::part(const Datum& whole, const Type& type, std::uint64_t offset,
                        std::uint64_t size) const {
  if (!whole.absence.empty()) return {.type = &type, .absence = whole.absence};
  if (whole.address) {
    Datum inner = at(type, *whole.address + offset);
    inner.pieces.front().home.size = size;
    return inner;
  }
  if (offset > whole.bytes.size() || size > whole.bytes.size() - offset) {
    throw ValueFault{"that lies outside the value"};
  }
  Datum inner{.type = &type, .bytes = whole.bytes.substr(offset, size)};
  for (Datum::Piece piece : whole.pieces) {
    const std::uint64_t begin = std::max(piece.offset, offset);
    const std::uint64_t end = std::min(piece.offset + piece.home.size, offset + size);
    if (begin >= end) continue;
    piece.home.first_byte += begin - piece.offset;
    piece.home.size = end - begin;
    piece.offset = begin - offset;
    inner.pieces.push_back(piece);
  }
  if (!inner.pieces.empty() && std::ranges::none_of(inner.pieces, &Datum::Piece::is_known)) {
    inner.absence = kOptimizedOut;
  }
  return inner;
}

Datum DatumReader::bit_field(const Datum& owner, const Member& member) const {
  const std::uint64_t skipped = member.bit_offset % 8;
  Datum storage =
      part(owner, *member.type, member.bit_offset / 8, (skipped + member.bit_size + 7) / 8);
  if (!storage.absence.empty()) return storage;
  const Type& type = types_->resolve(*member.type);
  Datum field = make_integer(
      type, extended(bits_of(bytes(storage)) >> skipped, member.bit_size, type.is_signed));
  field.type = member.type;
  field.pieces = std::move(storage.pieces);
  return field;
}

Datum DatumReader::member(const Datum& owner, const Member& member) const {
  if (member.bit_size != 0) return bit_field(owner, member);
  if (member.location.empty()) {
    return part(owner, *member.type, member.bit_offset / 8, types_->size_of(*member.type));
  }
  if (!owner.address) return {.type = member.type, .absence = kOptimizedOut};
  return Locator(*this).locate(member.location, *member.type, owner.address);
}

std::optional<Datum> DatumReader::search(const Datum& owner, const Filter& is_wanted,
                                         const Filter& enters, int& budget) const {
  const Type& type = type_of(owner);
  if (!type.is_aggregate() || --budget < 0) return std::nullopt;
  const std::vector<Member>& members = types_->layout_of(type).members;
  const auto own = std::ranges::find_if(members, is_wanted);
  if (own != members.end()) return member(owner, *own);
  for (const Member& each : members) {
    if (!enters(each) || !types_->resolve(*each.type).is_aggregate()) continue;
    if (auto found = search(member(owner, each), is_wanted, enters, budget)) return found;
  }
  return std::nullopt;
}

std::optional<Datum> DatumReader::find_member(const Datum& owner, std::string_view name) const {
  // Rust names the fields of a tuple __0, __1 and so on.
  const auto is_it = [&](const Member& each) {
    return each.name == name || (each.name.starts_with("__") && each.name.substr(2) == name &&
                                 name.find_first_not_of("0123456789") == name.npos);
  };
  const auto is_unnamed = [](const Member& each) { return each.name.empty(); };
  int budget = kMostStructsSearched;
  const std::optional<Datum> held = variant(owner);
  return search(held ? *held : owner, is_it, is_unnamed, budget);
}

std::optional<Datum> DatumReader::find_inside(const Datum& owner, const Filter& is_wanted) const {
  int budget = kMostStructsSearched;
  return search(owner, is_wanted, [](const Member&) { return true; }, budget);
}

std::optional<Datum> DatumReader::variant(const Datum& owner) const {
  const Type& type = type_of(owner);
  if (!type.is_rust || !type.is_aggregate()) return std::nullopt;
  const dwarf::Layout& layout = types_->layout_of(type);
  if (layout.variants.empty()) return std::nullopt;
  if (!layout.discriminant) return member(owner, layout.variants.front());
  const Datum tag = member(owner, *layout.discriminant);
  const std::uint64_t width = std::min<std::uint64_t>(8 * type_of(tag).size, 64);
  const __int128 number = extended(integer(tag), width, false);
  auto found = std::ranges::find_if(layout.variants, [&](const Member& each) {
    return each.discriminant && extended(*each.discriminant, width, false) == number;
  });
  if (found == layout.variants.end()) {
    found =
        std::ranges::find(layout.variants, std::optional<std::uint64_t>(), &Member::discriminant);
  }
  if (found == layout.variants.end()) throw ValueFault{fmt::format("no variant is {}", number)};
  return member(owner, *found);
}

Datum DatumReader::element(const Datum& array, std::int64_t index) const {
  const Type& type = *type_of(array).target;
  const std::uint64_t size = types_->size_of(type);
  return part(array, type, static_cast<std::uint64_t>(index) * size, size);
}

Datum DatumReader::pointee(const Datum& pointer) const {
  const Type& target = *type_of(pointer).target;
  const Kind kind = types_->resolve(target).kind;
  if (kind == Kind::kVoid || kind == Kind::kFunction) {
    throw ValueFault{fmt::format("a {} points to no data: cast it", pointer.type->full_name())};
  }
  return at(target, static_cast<std::uint64_t>(integer(pointer)));
}

Datum DatumReader::referent(Datum datum) const {
  if (type_of(datum).kind != Kind::kReference) return datum;
  if (!datum.absence.empty()) return {.type = type_of(datum).target, .absence = datum.absence};
  return pointee(datum);
}

std::string DatumReader::field_name(interp::Reference object, std::uint32_t index) const {
  const auto [module, type] = store_->origin(store_->heap().header(object).type_id);
  std::string_view name;
  for (const auto& symbols : symbols_->modules()) {
    if (symbols->module.get() == module && module->types[type].form == wasm::TypeForm::kStruct) {
      name = symbols->names.find(wasm::NameKind::kField, index, type);
    }
  }
  return wasm_name(name, std::to_string(index));
}

}  // namespace borescope::replay
