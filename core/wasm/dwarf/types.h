#pragma once

#include <map>
#include <unordered_map>

#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {

// Makes each type once. A struct's members are read only when they are asked for, so one variable
// does not bring in every type that its pointers can reach.
class Types {
 public:
  Types(Reader& reader, std::uint32_t pointer_size)
      : reader_(reader), pointer_size_(pointer_size) {}

  // Of an entry that is a type. An empty one is void.
  const Type& at(const Entry& entry, int depth = 0);
  const Type& of(const Entry& owner) { return at(owner.reference(DW_AT_type)); }
  const Layout& layout_of(const Type& type);
  const Type& pointer_to(const Type& type);
  const Type& array_of(const Type& element, std::optional<std::uint64_t> count);

 private:
  Type read(const Entry& entry, int depth);
  Type make_pointer(const Type& target, std::string_view symbol) const;
  Type read_array(const Entry& entry, const Type& element);
  Type read_function(const Entry& entry, const Type& result, int depth);
  std::optional<Member> read_member(const Entry& entry);
  void read_variants(const Entry& part, Layout& layout);

  Reader& reader_;
  const std::uint32_t pointer_size_;
  const Type void_{.name = "void"};
  const Type damaged_{.kind = Type::Kind::kOpaque, .name = "<damaged type>"};
  std::unordered_map<std::uint32_t, Type> by_offset_;
  std::unordered_map<const Type*, Layout> layouts_;
  std::unordered_map<const Type*, Type> pointers_;
  std::map<std::pair<const Type*, std::optional<std::uint64_t>>, Type> arrays_;
};

}  // namespace borescope::dwarf
