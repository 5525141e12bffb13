#include <fmt/format.h>

#include <algorithm>

#include "core/wasm/module_limits.h"
#include "core/wasm/section_decoder.h"

namespace borescope::wasm {
namespace {

constexpr std::uint8_t kRecursionGroup = 0x4e;
constexpr std::uint8_t kFinalSubtype = 0x4f;
constexpr std::uint8_t kOpenSubtype = 0x50;
constexpr std::uint8_t kArrayType = 0x5e;
constexpr std::uint8_t kStructType = 0x5f;
constexpr std::uint8_t kFunctionType = 0x60;

bool extends(const Module& module, const DefinedType& sub, const DefinedType& super) {
  const auto is_subtype = [&](ValueType narrow, ValueType wide) {
    return module.is_subtype(narrow, wide);
  };
  const auto field_matches = [&](const FieldType& narrow, const FieldType& wide) {
    return narrow.is_mutable == wide.is_mutable && is_subtype(narrow.type, wide.type) &&
           (!wide.is_mutable || is_subtype(wide.type, narrow.type));
  };
  return sub.form == super.form && sub.fields.size() >= super.fields.size() &&
         std::ranges::equal(super.params, sub.params, is_subtype) &&
         std::ranges::equal(sub.results, super.results, is_subtype) &&
         std::ranges::equal(std::span(sub.fields).first(super.fields.size()), super.fields,
                            field_matches);
}

}  // namespace

DefinedType SectionDecoder::read_defined_type(std::uint32_t visible_types) {
  DefinedType type;
  if (reader_.peek() == kFinalSubtype || reader_.peek() == kOpenSubtype) {
    type.is_final = reader_.byte("a type") == kFinalSubtype;
    const std::uint32_t start = reader_.offset();
    const std::uint32_t count = reader_.count("supertypes", kUnlimited);
    if (count > 1) {
      reader_.fail(Fault::kInvalid, start,
                   fmt::format("expected at most one supertype, found {}", count));
    }
    if (count == 1) type.supertype = read_index(type_count(), "a supertype");
  }

  // These counts are within their small limits, and within the bytes that remain.
  const auto read_values = [&](std::vector<ValueType>& values, std::uint32_t count) {
    values.reserve(count);
    for (; count > 0 && reader_.ok(); --count) values.push_back(reader_.value_type(visible_types));
  };
  const auto read_fields = [&](std::uint32_t count) {
    type.fields.reserve(count);
    for (; count > 0 && reader_.ok(); --count) {
      const ValueType storage = reader_.storage_type(visible_types);
      type.fields.push_back({storage, reader_.flags(1, "a mutability of 0 or 1") == 1});
    }
  };
  const std::uint32_t start = reader_.offset();
  const std::uint8_t form = reader_.byte("a type");
  if (form == kFunctionType) {
    read_values(type.params, reader_.count("parameters", kMaxParams));
    read_values(type.results, reader_.count("results", kMaxResults));
  } else if (form == kStructType) {
    type.form = TypeForm::kStruct;
    read_fields(reader_.count("fields", kMaxFields));
  } else if (form == kArrayType) {
    type.form = TypeForm::kArray;
    read_fields(1);
  } else {
    reader_.fail(Fault::kMalformed, start,
                 fmt::format("expected a function, struct or array type, found {:#04x}", form));
  }
  return type;
}

void SectionDecoder::check_supertype(std::uint32_t index, std::uint32_t offset) {
  const DefinedType& type = module_.types[index];
  if (!type.supertype) return;
  const DefinedType& super = module_.types[*type.supertype];
  if (super.is_final || !extends(module_, type, super)) {
    reader_.fail(Fault::kInvalid, offset,
                 fmt::format("expected type {} to be able to extend type {}, which {}", index,
                             *type.supertype, super.is_final ? "is final" : "it does not match"));
  }
}

void SectionDecoder::read_recursion_group() {
  const std::uint32_t first = type_count();
  std::uint32_t size = 1;
  if (reader_.peek() == kRecursionGroup) {
    reader_.byte("a recursion group");
    size = reader_.count("types", kMaxDefinitions);
  }
  if (first + size > kMaxDefinitions) {
    reader_.fail(Fault::kOverLimit, reader_.offset(),
                 fmt::format("expected at most {} types, found {}", kMaxDefinitions, first + size));
  }

  std::vector<std::uint32_t>& offsets = group_offsets_;
  offsets.clear();
  while (offsets.size() < size && reader_.ok()) {
    offsets.push_back(reader_.offset());
    DefinedType type = read_defined_type(first + size);
    type.group_start = first;
    type.group_size = size;
    // Before any test of subtyping, which walks these chains.
    std::uint32_t depth = 0;
    for (auto above = type.supertype; above && reader_.ok(); ++depth) {
      above = module_.types[*above].supertype;
    }
    if (depth > kMaxSubtypeDepth) {
      reader_.fail(Fault::kOverLimit, offsets.back(),
                   fmt::format("expected at most {} supertypes above a type", kMaxSubtypeDepth));
    }
    module_.types.push_back(std::move(type));
  }
  if (!reader_.ok() || size == 0) {
    module_.types.resize(first);
    return;
  }
  module_.registry.add_group(module_.types, module_.type_ids);
  for (std::uint32_t member = 0; member < size && reader_.ok(); ++member) {
    check_supertype(first + member, offsets[member]);
  }
}

}  // namespace borescope::wasm
