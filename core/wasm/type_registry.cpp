#include "core/wasm/type_registry.h"

namespace borescope::wasm {
namespace {

// Applies `renumber` to every type index in `type`.
template <typename Renumber>
const DefinedType& renumber_indices(DefinedType& type, Renumber renumber) {
  const auto update = [&](ValueType& value) {
    if (!value.has_type_index()) return;
    value = ValueType::defined(renumber(value.type_index()), value.is_nullable());
  };
  if (type.supertype) type.supertype = renumber(*type.supertype);
  for (ValueType& param : type.params) update(param);
  for (ValueType& result : type.results) update(result);
  for (FieldType& field : type.fields) update(field.type);
  return type;
}

void append_shape(std::string& shape, const DefinedType& type) {
  const auto append = [&](std::size_t number) {
    const auto word = static_cast<std::uint32_t>(number);
    shape.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  shape += static_cast<char>(type.form);
  shape += static_cast<char>(type.is_final);
  append(type.supertype ? *type.supertype + 1 : 0);
  append(type.params.size());
  append(type.results.size());
  append(type.fields.size());
  for (const ValueType param : type.params) append(param.bits());
  for (const ValueType result : type.results) append(result.bits());
  for (const FieldType& field : type.fields) {
    append(field.type.bits());
    shape += static_cast<char>(field.is_mutable);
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
  std::string shape;
  DefinedType scratch;
  for (const DefinedType& type : group)
    append_shape(shape, renumber_indices(scratch = type, relative));

  const auto next_id = static_cast<std::uint32_t>(definitions_.size());
  const auto [entry, is_new] = first_id_by_shape_.try_emplace(std::move(shape), next_id);
  for (std::uint32_t member = 0; member < size; ++member) ids.push_back(entry->second + member);
  if (!is_new) return;

  for (const DefinedType& type : group) {
    DefinedType& definition = definitions_.emplace_back(type);
    renumber_indices(definition, [&](std::uint32_t index) { return ids[index]; });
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
