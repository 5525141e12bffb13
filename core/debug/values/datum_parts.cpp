// What a datum unfolds into, and what its type is made of.

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/debug/values/contents.h"
#include "core/debug/values/datum_text.h"

namespace borescope::replay {
namespace {

using dwarf::Member;
using dwarf::Type;
using Kind = Type::Kind;

constexpr int kMostWrappers = 8;
constexpr std::string_view kUnreadable = "unreadable";

Parts members_of(const DatumReader& reader, const Datum& owner) {
  const std::vector<Member>& members = reader.types().layout_of(reader.type_of(owner)).members;
  return {members.size(), [reader, owner, &members](std::uint64_t index) {
            const Member& member = members[index];
            const Datum unreadable{.type = member.type, .absence = kUnreadable};
            return NamedDatum{
                printable(member.name.empty() ? "<" + member.type->name + ">" : member.name),
                catching_faults([&] { return reader.member(owner, member); }).value_or(unreadable)};
          }};
}

Parts elements_of(const DatumReader& reader, const Datum& array) {
  const Type& type = reader.type_of(array);
  return {type.count.value_or(0), [reader, array, &type](std::uint64_t index) {
            const Datum unreadable{.type = type.target, .absence = kUnreadable};
            return NamedDatum{fmt::format("[{}]", index), catching_faults([&] {
                                                            return reader.element(array, index);
                                                          }).value_or(unreadable)};
          }};
}

Parts fields_of(const DatumReader& reader, const interp::Value& value) {
  const interp::Heap& heap = reader.store().heap();
  const interp::Reference object = value.reference();
  if (!value.type.is_reference() || object.kind() != interp::Reference::Kind::kObject ||
      !heap.is_live(object)) {
    return {};
  }
  const bool is_array = heap.header(object).kind == interp::ObjectKind::kArray;
  return {heap.field_count(object), [reader, object, is_array, &heap](std::uint64_t index) {
            return NamedDatum{
                is_array ? fmt::format("[{}]", index) : reader.field_name(object, index),
                to_datum(heap.get(object, index))};
          }};
}

Parts unfold(const DatumReader& reader, Datum datum) {
  if (datum.wasm_value) return fields_of(reader, *datum.wasm_value);
  for (int count = 0; count < kMostWrappers && datum.absence.empty(); ++count) {
    bool is_inside = false;
    if (std::optional<Contents> contents = contents_of(reader, datum)) {
      if (contents->kind == Contents::Kind::kNothing) return {};
      datum = std::move(contents->held);
      is_inside = contents->kind == Contents::Kind::kValue;
    } else if (std::optional<Datum> variant = reader.variant(datum)) {
      datum = std::move(*variant);
    }
    if (is_inside) continue;
    const Type& type = reader.type_of(datum);
    if (type.is_aggregate()) return members_of(reader, datum);
    if (type.kind == Kind::kArray) return elements_of(reader, datum);
    if (type.target == nullptr || type.kind == Kind::kFunction || reader.integer(datum) == 0) break;
    datum = reader.pointee(datum);
    if (reader.type_of(datum).is_aggregate()) continue;
    return {1, [datum](std::uint64_t) { return NamedDatum{"*", datum}; }};
  }
  return {};
}

std::string declaration(const Member& member, bool is_rust) {
  if (is_rust) return fmt::format("{}: {},", member.name, member.type->full_name());
  const std::string& type = member.type->name;
  const bool is_joined = type.ends_with('*') || type.ends_with('&') || member.name.empty();
  return fmt::format("{}{}{}{}{};", type, is_joined ? "" : " ", member.name, member.type->suffix,
                     member.bit_size != 0 ? fmt::format(" : {}", member.bit_size) : "");
}

std::string struct_text(const dwarf::DebugInfo& types, const Type& type) {
  const dwarf::Layout& layout = types.layout_of(type);
  const std::string_view keyword = !layout.variants.empty()    ? "enum "
                                   : type.kind == Kind::kUnion ? "union "
                                                               : "struct ";
  std::string head = type.name.starts_with(keyword) ? type.name : std::string(keyword) + type.name;
  if (head.ends_with(" {...}")) head.resize(head.rfind(' '));
  std::string body;
  const char* separator = " : ";
  for (const Member& member : layout.members) {
    if (member.is_base) head += std::exchange(separator, ", ") + member.type->name;
    if (!member.is_base) body += "    " + printable(declaration(member, type.is_rust)) + "\n";
  }
  for (const Member& variant : layout.variants) {
    std::string fields;
    const Type& inner = types.resolve(*variant.type);
    for (const Member& field :
         inner.is_aggregate() ? types.layout_of(inner).members : std::vector<Member>()) {
      fields += (fields.empty() ? "(" : ", ") + field.type->full_name();
    }
    body += printable(fmt::format("    {}{}{},", variant.name, fields, fields.empty() ? "" : ")")) +
            "\n";
  }
  if (type.is_declaration) body = "    <incomplete type>\n";
  return fmt::format("{} {{\n{}}}", printable(head), body);
}

std::string enum_text(const Type& type) {
  std::string names;
  std::uint64_t next = 0;
  for (const auto& [name, value] : type.enumerators) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
    if (value != next) names += fmt::format(" = {}", static_cast<std::int64_t>(value));
    next = value + 1;
  }
  const std::string head = type.name.starts_with("enum ") ? type.name : "enum " + type.name;
  return printable(fmt::format("{} {{{}}}", head.substr(0, head.find(" {")), names));
}

}  // namespace

Parts parts_of(const DatumReader& reader, const Datum& datum) {
  return catching_faults([&] { return unfold(reader, datum); }).value_or(Parts());
}

std::string definition_text(const dwarf::DebugInfo& types, const Type& type) {
  const Type* plain = &types.resolve(type);
  std::string stars;
  while (plain->kind == Kind::kPointer || plain->kind == Kind::kReference) {
    stars.insert(0, plain->kind == Kind::kPointer ? "*" : "&");
    plain = &types.resolve(*plain->target);
  }
  if (plain->kind != Kind::kEnum && !plain->is_aggregate()) {
    return printable(types.resolve(type).full_name());
  }
  return (plain->is_aggregate() ? struct_text(types, *plain) : enum_text(*plain)) +
         (stars.empty() ? "" : " " + stars);
}

}  // namespace borescope::replay
