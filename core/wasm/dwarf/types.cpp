#include "core/wasm/dwarf/types.h"

#include <fmt/format.h>

#include <ranges>

namespace borescope::dwarf {
namespace {

using Kind = Type::Kind;

constexpr int kMostDepth = 64;
constexpr std::size_t kMostDimensions = 32;
// The name of a function type repeats those of its parameters, so nesting can double it each time.
constexpr std::size_t kLongestParameters = 2000;

Type read_base_type(const Entry& entry) {
  Type type{.kind = Kind::kInteger, .name = std::string(entry.name())};
  const std::uint64_t encoding = entry.number(DW_AT_encoding).value_or(0);
  const std::uint64_t size = entry.number(DW_AT_byte_size).value_or(0);
  type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  type.is_character =
      encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF;
  if (encoding == DW_ATE_boolean) type.kind = Kind::kBool;
  if (encoding == DW_ATE_float) type.kind = Kind::kFloat;
  const bool is_known = type.kind != Kind::kInteger || type.is_signed || type.is_character ||
                        encoding == DW_ATE_unsigned;
  if (!is_known || !std::has_single_bit(size) || size > 16 ||
      (type.kind == Kind::kFloat && size < 4)) {
    type.kind = Kind::kOpaque;
  }
  return type;
}

std::string tagged_name(const Entry& entry, std::string_view keyword) {
  if (entry.name().empty()) return fmt::format("{} {{...}}", keyword);
  return entry.unit().is_c ? fmt::format("{} {}", keyword, entry.name()) : entry.qualified_name();
}

Type read_enum(const Entry& entry, const Type& underlying) {
  Type type{.kind = Kind::kEnum,
            .name = tagged_name(entry, "enum"),
            .is_scoped = entry.own(DW_AT_enum_class) != nullptr};
  const Type* plain = &underlying;
  while (plain->kind == Kind::kAlias) plain = plain->target;
  type.is_signed = plain->is_signed;
  for (const Entry& child : entry.children()) {
    const Attribute* value = child.own(DW_AT_const_value);
    if (child.tag() != DW_TAG_enumerator || value == nullptr) continue;
    type.enumerators.push_back({child.name(), value->number});
    if (plain->kind == Kind::kVoid && value->form == Attribute::Form::kSigned)
      type.is_signed = true;
  }
  return type;
}

Type qualified(const Type& target, std::string_view word) {
  return {.kind = Kind::kAlias,
          .name = target.name.ends_with('*') ? fmt::format("{} {}", target.name, word)
                                             : fmt::format("{} {}", word, target.name),
          .suffix = target.suffix,
          .target = &target};
}

}  // namespace

const Type& Types::at(const Entry& entry, int depth) {
  if (!entry) return void_;
  if (const auto known = by_offset_.find(entry.offset()); known != by_offset_.end()) {
    return known->second;
  }
  if (depth > kMostDepth) {
    reader_.warn(&entry.unit(), "a type contains itself");
    return by_offset_.emplace(entry.offset(), damaged_).first->second;
  }
  Type type = read(entry, depth);
  type.entry = entry.offset();
  type.is_rust = entry.unit().is_rust;
  type.size = entry.number(DW_AT_byte_size).value_or(type.size);
  const bool is_word =
      type.kind == Kind::kEnum || type.kind == Kind::kPointer || type.kind == Kind::kReference;
  if (is_word && (type.size == 0 || type.size > 8)) type.kind = Kind::kOpaque;
  return by_offset_.emplace(entry.offset(), std::move(type)).first->second;
}

Type Types::read(const Entry& entry, int depth) {
  const Type& target = at(entry.reference(DW_AT_type), depth + 1);
  switch (entry.tag()) {
    case DW_TAG_base_type:
      return read_base_type(entry);
    case DW_TAG_enumeration_type:
      return read_enum(entry, target);
    case DW_TAG_pointer_type: {
      Type type = make_pointer(target, "*");
      if (!entry.name().empty()) type.name = entry.name(), type.suffix.clear();
      return type;
    }
    case DW_TAG_reference_type:
      return make_pointer(target, "&");
    case DW_TAG_rvalue_reference_type:
      return make_pointer(target, "&&");
    case DW_TAG_array_type:
      return read_array(entry, target);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: {
      const bool is_union = entry.tag() == DW_TAG_union_type;
      return {.kind = is_union ? Kind::kUnion : Kind::kStruct,
              .name = tagged_name(entry, is_union ? "union" : "struct"),
              .is_declaration = entry.own(DW_AT_declaration) != nullptr};
    }
    case DW_TAG_typedef:
      return {.kind = Kind::kAlias, .name = entry.qualified_name(), .target = &target};
    case DW_TAG_const_type:
      return qualified(target, "const");
    case DW_TAG_volatile_type:
      return qualified(target, "volatile");
    case DW_TAG_atomic_type:
      return qualified(target, "_Atomic");
    case DW_TAG_restrict_type:
      return qualified(target, "restrict");
    case DW_TAG_subroutine_type:
      return read_function(entry, target, depth);
    case DW_TAG_unspecified_type: {
      Type type = make_pointer(void_, "*");
      type.name = entry.name();
      return type;
    }
    case DW_TAG_ptr_to_member_type:
      return {.kind = Kind::kOpaque,
              .name = "pointer to member",
              .size = (target.kind == Kind::kFunction ? 2U : 1U) * std::uint64_t{pointer_size_}};
    default:
      reader_.warn(&entry.unit(), "a variable's type is no type");
      return damaged_;
  }
}

Type Types::make_pointer(const Type& target, std::string_view symbol) const {
  Type type{.kind = symbol == "*" ? Kind::kPointer : Kind::kReference,
            .size = pointer_size_,
            .target = &target,
            .is_rust = target.is_rust};
  if (target.is_rust) {
    type.name = "*mut " + target.full_name();
    return type;
  }
  const bool needs_brackets = !target.suffix.empty() && !target.suffix.starts_with(')');
  type.name = fmt::format("{}{}{}{}", target.name, target.name.ends_with('*') ? "" : " ",
                          needs_brackets ? "(" : "", symbol);
  type.suffix = (needs_brackets ? ")" : "") + target.suffix;
  return type;
}

const Type& Types::pointer_to(const Type& type) {
  if (const auto known = pointers_.find(&type); known != pointers_.end()) return known->second;
  return pointers_.emplace(&type, make_pointer(type, "*")).first->second;
}

const Type& Types::array_of(const Type& element, std::optional<std::uint64_t> count) {
  const auto [known, is_new] = arrays_.try_emplace({&element, count});
  if (!is_new) return known->second;
  const std::string length = count ? fmt::to_string(*count) : "";
  return known->second = {
             .kind = Kind::kArray,
             .name = element.is_rust ? fmt::format("[{}; {}]", element.name, length) : element.name,
             .suffix = element.is_rust ? "" : fmt::format("[{}]{}", length, element.suffix),
             .target = &element,
             .count = count,
             .is_rust = element.is_rust};
}

Type Types::read_array(const Entry& entry, const Type& element) {
  const Type* type = &element;
  const std::vector<Entry> dimensions = entry.children();
  if (dimensions.size() > kMostDimensions) return damaged_;
  for (const Entry& dimension : dimensions | std::views::reverse) {
    const auto last = dimension.number(DW_AT_upper_bound);
    type = &array_of(*type, last ? *last + 1 : dimension.number(DW_AT_count));
  }
  return type == &element ? array_of(element, std::nullopt) : *type;
}

Type Types::read_function(const Entry& entry, const Type& result, int depth) {
  std::string parameters;
  for (const Entry& child : entry.children()) {
    if (parameters.size() > kLongestParameters) break;
    if (!parameters.empty()) parameters += ", ";
    parameters += child.tag() == DW_TAG_unspecified_parameters
                      ? "..."
                      : at(child.reference(DW_AT_type), depth + 1).full_name();
  }
  parameters.resize(std::min(parameters.size(), kLongestParameters));
  return {.kind = Kind::kFunction,
          .name = result.name,
          .suffix = fmt::format("({}){}", parameters.empty() ? "void" : parameters, result.suffix),
          .target = &result};
}

const Layout& Types::layout_of(const Type& type) {
  const auto [known, is_new] = layouts_.try_emplace(&type);
  Layout& layout = known->second;
  if (!is_new) return layout;
  for (const Entry& child : reader_.entry_at(type.entry).children()) {
    if (child.tag() == DW_TAG_variant_part) read_variants(child, layout);
    if (child.tag() == DW_TAG_template_type_parameter) {
      layout.template_arguments.push_back(&of(child));
    }
    if (std::optional<Member> member = read_member(child)) {
      layout.members.push_back(std::move(*member));
    }
  }
  return layout;
}

std::optional<Member> Types::read_member(const Entry& entry) {
  if (entry.tag() != DW_TAG_member && entry.tag() != DW_TAG_inheritance) return std::nullopt;
  // A static member, before version 5.
  if (entry.own(DW_AT_declaration) != nullptr) return std::nullopt;
  Member member{.name = entry.name(),
                .type = &of(entry),
                .bit_offset = 8 * entry.number(DW_AT_data_member_location).value_or(0) +
                              entry.number(DW_AT_data_bit_offset).value_or(0),
                .bit_size = static_cast<std::uint32_t>(
                    std::min<std::uint64_t>(entry.number(DW_AT_bit_size).value_or(0), 64)),
                .is_base = entry.tag() == DW_TAG_inheritance};
  // The older way counts from the most significant bit of a storage unit.
  if (const auto from_top = entry.number(DW_AT_bit_offset)) {
    member.bit_offset +=
        8 * entry.number(DW_AT_byte_size).value_or(0) - *from_top - member.bit_size;
  }
  const Attribute* place = entry.own(DW_AT_data_member_location);
  if (place != nullptr && place->form == Attribute::Form::kBlock) {
    member.location = reader_.decode(entry.unit(), place->bytes).value_or(Location(1));
  }
  return member;
}

void Types::read_variants(const Entry& part, Layout& layout) {
  layout.discriminant = read_member(part.reference(DW_AT_discr));
  for (const Entry& variant : part.children()) {
    if (variant.tag() != DW_TAG_variant) continue;
    for (const Entry& child : variant.children()) {
      std::optional<Member> member = read_member(child);
      if (!member) continue;
      if (const Attribute* value = variant.own(DW_AT_discr_value)) {
        // One of 128 bits is a block, and its low half is enough to tell it by.
        member->discriminant = value->number;
        value->bytes.copy(reinterpret_cast<char*>(&*member->discriminant), sizeof(std::uint64_t));
      }
      layout.variants.push_back(std::move(*member));
    }
  }
}

}  // namespace borescope::dwarf
