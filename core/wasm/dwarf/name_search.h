#pragma once

#include <functional>

#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {

// Finds entries by name, and reads as few units as it can to do so.
class NameSearch {
 public:
  explicit NameSearch(Reader& reader) : reader_(reader) {}

  // The entries with one of `tags` that `name` names, in the first unit that has any which `accept`
  // takes. It starts with `first`, if that is not null.
  std::vector<Entry> nearest(std::string_view name, std::span<const std::uint16_t> tags,
                             Unit* first, const std::function<bool(const Entry&)>& accept);
  // Those of every unit.
  std::vector<Entry> all(std::string_view name, std::span<const std::uint16_t> tags);

 private:
  std::vector<Unit*> units_mentioning(std::string_view word);
  std::vector<Entry> in_unit(Unit& unit, std::string_view name,
                             std::span<const std::uint16_t> tags);

  Reader& reader_;
};

}  // namespace borescope::dwarf
