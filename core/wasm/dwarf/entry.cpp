#include <algorithm>

#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {
namespace {

// An inlined call names an abstract function, which names its declaration. More is a cycle.
constexpr int kMostOrigins = 4;

bool is_namespace(std::uint16_t tag) {
  constexpr std::uint16_t kTags[] = {DW_TAG_namespace, DW_TAG_structure_type, DW_TAG_class_type,
                                     DW_TAG_union_type, DW_TAG_enumeration_type};
  return std::ranges::contains(kTags, tag);
}

}  // namespace

const Attribute* find_attribute(std::span<const Attribute> attributes, std::uint16_t name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

Entry Entry::parent() const {
  return *this && index_ != 0 ? Entry(*reader_, *unit_, node().parent) : Entry();
}

std::vector<Entry> Entry::children() const {
  std::vector<Entry> children;
  for (std::uint32_t at = index_ + 1; *this && at < node().end; at = unit_->nodes[at].end) {
    children.emplace_back(*reader_, *unit_, at);
  }
  return children;
}

std::span<const Attribute> Entry::attributes() const {
  if (!*this) return {};
  if (!node().attributes) {
    node().attributes =
        std::make_unique<std::vector<Attribute>>(reader_->read_attributes(*unit_, offset()));
  }
  return *node().attributes;
}

const Attribute* Entry::own(std::uint16_t name) const {
  return find_attribute(attributes(), name);
}

Entry Entry::origin() const {
  const Attribute* link = own(DW_AT_abstract_origin);
  if (link == nullptr) link = own(DW_AT_specification);
  const bool is_link = link != nullptr && link->form == Attribute::Form::kReference;
  return is_link ? reader_->entry_at(link->number) : Entry();
}

const Attribute* Entry::find(std::uint16_t name) const {
  Entry entry = *this;
  for (int count = 0; entry && count < kMostOrigins; ++count, entry = entry.origin()) {
    if (const Attribute* found = entry.own(name)) return found;
  }
  return nullptr;
}

std::optional<std::uint64_t> Entry::number(std::uint16_t name) const {
  const Attribute* found = find(name);
  if (found == nullptr || found->form > Attribute::Form::kSigned) return std::nullopt;
  return found->number;
}

Entry Entry::reference(std::uint16_t name) const {
  const Attribute* found = find(name);
  const bool is_link = found != nullptr && found->form == Attribute::Form::kReference;
  return is_link ? reader_->entry_at(found->number) : Entry();
}

std::string_view Entry::name() const {
  const Attribute* found = find(DW_AT_name);
  return found != nullptr ? found->bytes : std::string_view();
}

std::string Entry::qualified_name() const {
  Entry declared = *this;
  for (int count = 0; count < kMostOrigins && declared.origin(); ++count) {
    declared = declared.origin();
  }
  std::string qualified(name());
  for (Entry outer = declared.parent(); is_namespace(outer.tag()) && !unit_->is_c;
       outer = outer.parent()) {
    const bool is_open =
        outer.tag() == DW_TAG_enumeration_type && outer.own(DW_AT_enum_class) == nullptr;
    if (!outer.name().empty() && !is_open) qualified.insert(0, std::string(outer.name()) + "::");
  }
  return qualified;
}

}  // namespace borescope::dwarf
