#include "core/wasm/type_registry.h"

namespace borescope::wasm {
namespace {

template <typename Renumber>
ValueType renumbered(ValueType type, Renumber renumber) {
  if (!type.has_type_index()) return type;
  return ValueType::defined(renumber(type.type_index()), type.is_nullable());
}

void replace_indices(DefinedType& type, std::span<const std::uint32_t> ids) {
  if (type.supertype) type.supertype = ids[*type.supertype];
  for (ValueType& param : type.params) param = canonical(param, ids);
  for (ValueType& result : type.results) result = canonical(result, ids);
  for (FieldType& field : type.fields) field.type = canonical(field.type, ids);
}

// Words that are equal only for equal types, once `renumber` has been applied to their indices.
template <typename Renumber>
void append_shape(std::u32string& shape, const DefinedType& type, Renumber renumber) {
  shape += static_cast<char32_t>(type.form) << 1 | static_cast<char32_t>(type.is_final);
  shape += type.supertype ? renumber(*type.supertype) + 1 : 0;
  for (const std::size_t count : {type.params.size(), type.results.size(), type.fields.size()}) {
    shape += static_cast<char32_t>(count);
  }
  for (const ValueType param : type.params) shape += renumbered(param, renumber).bits();
  for (const ValueType result : type.results) shape += renumbered(result, renumber).bits();
  for (const FieldType& field : type.fields) {
    shape += renumbered(field.type, renumber).bits();
    shape += static_cast<char32_t>(field.is_mutable);
  }
}

HeapKind abstract_kind(TypeForm form) {
  if (form == TypeForm::kFunction) return HeapKind::kFunc;
  return form == TypeForm::kStruct ? HeapKind::kStruct : HeapKind::kArray;
}

bool is_bottom(HeapKind heap) {
  return heap >= HeapKind::kNone;
}

}  // namespace

std::vector<std::uint32_t> TypeRegistry::add(std::span<const DefinedType> types) {
  std::vector<std::uint32_t> ids;
  while (ids.size() < types.size()) add_group(types, ids);
  return ids;
}

void TypeRegistry::add_group(std::span<const DefinedType> types, std::vector<std::uint32_t>& ids) {
  const auto start = static_cast<std::uint32_t>(ids.size());
  const std::uint32_t size = types[start].group_size;
  const auto group = types.subspan(start, size);

  // In a shape, the group's own types count from 0 and all others follow them.
  const auto relative = [&](std::uint32_t index) {
    return index >= start ? index - start : ids[index] + size;
  };
  shape_.clear();
  for (const DefinedType& type : group) append_shape(shape_, type, relative);

  const auto next_id = static_cast<std::uint32_t>(definitions_.size());
  const auto [entry, is_new] = first_id_by_shape_.try_emplace(shape_, next_id);
  for (std::uint32_t member = 0; member < size; ++member) ids.push_back(entry->second + member);
  if (!is_new) return;

  for (const DefinedType& type : group) {
    DefinedType& definition = definitions_.emplace_back(type);
    replace_indices(definition, ids);
    definition.group_start = next_id;
    depths_.push_back(definition.supertype ? depths_[*definition.supertype] + 1 : 0);
  }
}

bool TypeRegistry::is_subtype(std::uint32_t sub, std::uint32_t super) const {
  while (depths_[sub] > depths_[super]) sub = *definitions_[sub].supertype;
  return sub == super;
}

bool TypeRegistry::is_subtype(ValueType sub, ValueType super) const {
  if (sub == super || sub == kBottom) return true;
  if (!sub.is_reference() || !super.is_reference()) return false;
  if (sub.is_nullable() && !super.is_nullable()) return false;
  if (sub.heap() == HeapKind::kBottom) return true;
  if (is_bottom(sub.heap())) return top(sub) == top(super);
  if (super.has_type_index()) {
    return sub.has_type_index() && is_subtype(sub.type_index(), super.type_index());
  }
  const HeapKind heap =
      sub.has_type_index() ? abstract_kind(definitions_[sub.type_index()].form) : sub.heap();
  if (heap == super.heap() || top(sub) == super.heap()) return true;
  return super.heap() == HeapKind::kEq &&
         (heap == HeapKind::kI31 || heap == HeapKind::kStruct || heap == HeapKind::kArray);
}

HeapKind TypeRegistry::top(ValueType reference) const {
  const HeapKind heap = reference.has_type_index()
                            ? abstract_kind(definitions_[reference.type_index()].form)
                            : reference.heap();
  switch (heap) {
    case HeapKind::kFunc:
    case HeapKind::kNoFunc:
      return HeapKind::kFunc;
    case HeapKind::kExtern:
    case HeapKind::kNoExtern:
      return HeapKind::kExtern;
    case HeapKind::kExn:
    case HeapKind::kNoExn:
      return HeapKind::kExn;
    default:
      return HeapKind::kAny;
  }
}

}  // namespace borescope::wasm
