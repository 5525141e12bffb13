#pragma once

#include <functional>

#include "core/debug/values/datum.h"
#include "core/replay/symbols.h"

namespace borescope::replay {

// Takes data apart, as one instance's memory holds them now. Cheap to copy.
class DatumReader {
 public:
  // The instance and the memory may be null.
  DatumReader(const interp::Store& store, const Symbols& symbols, const interp::Instance* instance,
              const interp::Memory* memory);

  const interp::Store& store() const { return *store_; }
  const Symbols& symbols() const { return *symbols_; }
  const interp::Instance* instance() const { return instance_; }
  const interp::Memory& memory() const;
  const dwarf::DebugInfo& types() const { return *types_; }
  // Without its aliases.
  const dwarf::Type& type_of(const Datum& datum) const { return types_->resolve(*datum.type); }

  Datum at(const dwarf::Type& type, std::uint64_t address) const;
  std::string_view read(std::uint64_t address, std::uint64_t size) const;
  // These need it to be known whole.
  std::string_view bytes(const Datum& datum) const;
  __int128 integer(const Datum& datum) const;  // Or a pointer, an enum or a bool.
  long double real(const Datum& datum) const;  // Or an integer.

  Datum member(const Datum& owner, const dwarf::Member& member) const;
  // Among its own, its bases' and its anonymous members'; or those of a Rust enum's variant.
  std::optional<Datum> find_member(const Datum& owner, std::string_view name) const;
  // The first that `is_wanted` takes among all that it holds by value, however deep.
  using Filter = std::function<bool(const dwarf::Member&)>;
  std::optional<Datum> find_inside(const Datum& owner, const Filter& is_wanted) const;
  // The one that a Rust enum holds. Empty for any other type.
  std::optional<Datum> variant(const Datum& owner) const;
  Datum element(const Datum& array, std::int64_t index) const;
  Datum pointee(const Datum& pointer) const;
  // What a C++ reference stands for, or else the datum itself.
  Datum referent(Datum datum) const;

  // "$next" or "0", for a field of a GC object.
  std::string field_name(interp::Reference object, std::uint32_t index) const;

 private:
  Datum part(const Datum& whole, const dwarf::Type& type, std::uint64_t offset,
             std::uint64_t size) const;
  Datum bit_field(const Datum& owner, const dwarf::Member& member) const;
  std::optional<Datum> search(const Datum& owner, const Filter& is_wanted, const Filter& enters,
                              int& budget) const;

  const interp::Store* store_;
  const Symbols* symbols_;
  const interp::Instance* instance_;
  const interp::Memory* memory_;
  const dwarf::DebugInfo* types_;
};

// "$lhs" for a name of the name section, or else `fallback`.
std::string wasm_name(std::string_view name, std::string fallback);

}  // namespace borescope::replay
