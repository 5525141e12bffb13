#include "core/wasm/dwarf/blocks.h"

#include <algorithm>

namespace borescope::dwarf {
namespace {

constexpr auto kByBeginning = [](const auto& item) { return item.first.begin; };

template <typename T>
T find_at(const std::vector<std::pair<wasm::ByteRange, T>>& items, std::uint32_t offset) {
  const auto after = std::ranges::upper_bound(items, offset, {}, kByBeginning);
  if (after == items.begin() || !std::prev(after)->first.contains(offset)) return {};
  return std::prev(after)->second;
}

bool is_variable(const Entry& entry) {
  return (entry.tag() == DW_TAG_variable || entry.tag() == DW_TAG_formal_parameter) &&
         !entry.name().empty();
}

Location constant_location(const Attribute& value) {
  using enum Operation::Code;
  if (value.form > Attribute::Form::kSigned) return {{kBytes, 0, value.bytes}};
  return {{kConstant, value.number}, {kIsValue}};
}

}  // namespace

const Location* Variable::location_at(std::uint32_t offset) const {
  const auto found = std::ranges::find_if(
      locations, [&](const auto& located) { return located.first.contains(offset); });
  return found == locations.end() ? nullptr : &found->second;
}

bool Block::contains(std::uint32_t offset) const {
  return std::ranges::any_of(ranges, [&](wasm::ByteRange range) { return range.contains(offset); });
}

Blocks::Blocks(Reader& reader, Types& types, const wasm::Module& module)
    : reader_(reader), types_(types), reused_(module) {
  for (Unit& unit : reader.units()) {
    for (const wasm::ByteRange range : reader.ranges_of(unit, unit.attributes)) {
      units_.emplace_back(range, &unit);
    }
  }
  std::ranges::stable_sort(units_, {}, kByBeginning);
}

Unit* Blocks::unit_at(std::uint32_t offset) const {
  return find_at(units_, offset);
}

const Blocks::ByRange<Entry>& Blocks::functions_of(Unit& unit) {
  const auto [known, is_new] = functions_.try_emplace(&unit);
  if (!is_new) return known->second;
  reader_.root_of(unit);
  for (std::uint32_t index = 0; index < unit.nodes.size(); ++index) {
    const Unit::Node& node = unit.nodes[index];
    // Most of a C++ unit is the declarations of methods, whose code is described outside.
    const std::uint16_t outer = unit.nodes[node.parent].tag;
    const bool is_declared_method =
        !unit.is_rust && (outer == DW_TAG_class_type || outer == DW_TAG_structure_type);
    if (node.tag != DW_TAG_subprogram || is_declared_method) continue;
    const Entry entry(reader_, unit, index);
    for (const wasm::ByteRange range : reader_.ranges_of(unit, entry.attributes())) {
      known->second.emplace_back(range, entry);
    }
  }
  std::ranges::stable_sort(known->second, {}, kByBeginning);
  return known->second;
}

const Block* Blocks::innermost_at(std::uint32_t offset) {
  Unit* unit = unit_at(offset);
  const Block* block = unit != nullptr ? block_of(find_at(functions_of(*unit), offset)) : nullptr;
  while (block != nullptr) {
    const auto inner = std::ranges::find_if(
        block->children, [&](const Block* child) { return child->contains(offset); });
    if (inner == block->children.end()) break;
    block = *inner;
  }
  return block;
}

const Block* Blocks::block_of(const Entry& entry) {
  Entry function = entry;
  while (function && function.tag() != DW_TAG_subprogram) function = function.parent();
  if (!function) return nullptr;
  if (!blocks_.contains(function.offset())) read(function, nullptr);
  const auto found = blocks_.find(entry.offset());
  return found != blocks_.end() ? &found->second : nullptr;
}

const Block* Blocks::read(const Entry& entry, const Block* parent) {
  Unit& unit = entry.unit();
  std::vector<wasm::ByteRange> ranges = reader_.ranges_of(unit, entry.attributes());
  if (ranges.empty()) return nullptr;
  Block& block = blocks_[entry.offset()];
  block = {.kind = parent == nullptr                     ? Block::Kind::kFunction
                   : entry.tag() == DW_TAG_lexical_block ? Block::Kind::kLexical
                                                         : Block::Kind::kInlined,
           .is_rust = unit.is_rust,
           .ranges = std::move(ranges),
           .parent = parent,
           .entry = entry.offset()};
  if (block.kind != Block::Kind::kLexical) block.name = entry.qualified_name();
  if (const Attribute* base = entry.own(DW_AT_frame_base)) {
    block.frame_base = reader_.decode(unit, base->bytes).value_or(Location());
  }
  if (block.kind == Block::Kind::kInlined) {
    const std::vector<std::string>& files = reader_.files_of(unit);
    const std::uint64_t file = entry.number(DW_AT_call_file).value_or(0);
    if (file < files.size()) {
      block.call_file = files[file];
      block.call_line = entry.number(DW_AT_call_line).value_or(0);
      block.call_column = entry.number(DW_AT_call_column).value_or(0);
    }
  }
  for (const Entry& child : entry.children()) {
    if (child.tag() != DW_TAG_lexical_block && child.tag() != DW_TAG_inlined_subroutine) continue;
    if (const Block* inner = read(child, &block)) block.children.push_back(inner);
  }
  return &block;
}

const std::vector<const Variable*>& Blocks::variables_of(const Block& block) {
  const auto [known, is_new] = lists_.try_emplace(&block);
  if (is_new) add_variables(reader_.entry_at(block.entry), block, known->second);
  return known->second;
}

void Blocks::add_variables(const Entry& scope, const Block& block,
                           std::vector<const Variable*>& all) {
  std::map<std::uint32_t, Entry> by_origin;
  std::vector<Entry> own;
  for (const Entry& child : scope.children()) {
    if (!is_variable(child)) continue;
    if (const Entry origin = child.origin()) by_origin.emplace(origin.offset(), child);
    own.push_back(child);
  }
  // An inlined call leaves out the variables that were optimised away. They still hide others of
  // their name, and the abstract function has them in the source's order.
  std::set<std::uint32_t> listed;
  if (scope.own(DW_AT_abstract_origin) != nullptr) {
    for (const Entry& declared : scope.origin().children()) {
      if (!is_variable(declared)) continue;
      const auto instance = by_origin.find(declared.offset());
      const Entry& entry = instance != by_origin.end() ? instance->second : declared;
      listed.insert(entry.offset());
      all.push_back(&variable(entry, &block));
    }
  }
  for (const Entry& entry : own) {
    if (!listed.contains(entry.offset())) all.push_back(&variable(entry, &block));
  }
}

const Variable& Blocks::variable(const Entry& entry, const Block* block) {
  const auto [known, is_new] = variables_.try_emplace({entry.offset(), block});
  Variable& variable = known->second;
  if (!is_new) return variable;
  variable = {.name = block != nullptr ? std::string(entry.name()) : entry.qualified_name(),
              .type = &types_.of(entry),
              .block = block,
              .is_parameter = entry.tag() == DW_TAG_formal_parameter,
              .line = static_cast<std::uint32_t>(entry.number(DW_AT_decl_line).value_or(0))};
  if (const Attribute* location = entry.own(DW_AT_location)) {
    auto locations = reader_.locations_of(entry.unit(), *location);
    variable.is_damaged = !locations;
    if (locations) {
      variable.locations =
          block != nullptr ? reused_.without_doubts(*locations, *block) : std::move(*locations);
    }
  } else if (const Attribute* value = entry.find(DW_AT_const_value)) {
    variable.locations = {{{0, UINT32_MAX}, constant_location(*value)}};
  }
  return variable;
}

}  // namespace borescope::dwarf
