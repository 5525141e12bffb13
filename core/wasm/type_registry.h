#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/wasm/types.h"

namespace borescope::wasm {

// Gives equal ids to types that are iso-recursively equivalent, whichever module they come from.
// Every type that it takes or returns, other than those being added, holds ids as its indices.
class TypeRegistry {
 public:
  // Adds the types of a valid module, and returns the id of each.
  std::vector<std::uint32_t> add(std::span<const DefinedType> types);
  // Adds the recursion group that starts at types[ids.size()], and appends its ids.
  void add_group(std::span<const DefinedType> types, std::vector<std::uint32_t>& ids);

  // The reference lasts until the next addition.
  const DefinedType& definition(std::uint32_t id) const { return definitions_[id]; }
  // How many supertypes lie above it. That bounds the cost of the tests below.
  std::uint32_t depth(std::uint32_t id) const { return depths_[id]; }

  bool is_subtype(std::uint32_t sub, std::uint32_t super) const;
  bool is_subtype(ValueType sub, ValueType super) const;
  // The top of a reference's hierarchy: kAny, kFunc, kExtern or kExn.
  HeapKind top(ValueType reference) const;

 private:
  std::vector<DefinedType> definitions_;
  std::vector<std::uint32_t> depths_;
  std::unordered_map<std::u32string, std::uint32_t> first_id_by_shape_;
  std::u32string shape_;  // Of the group being added. It is a member to save allocations.
};

// A module's type in terms of the ids that TypeRegistry::add returned for that module.
inline ValueType canonical(ValueType type, std::span<const std::uint32_t> ids) {
  return type.has_type_index() ? ValueType::defined(ids[type.type_index()], type.is_nullable())
                               : type;
}

}  // namespace borescope::wasm
