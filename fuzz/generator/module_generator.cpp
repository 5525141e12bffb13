#include "fuzz/generator/module_generator.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/wasm/names.h"
#include "fuzz/generator/code_generator.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;

constexpr std::uint8_t kRecursionGroup = 0x4e;
constexpr int kConstantBudget = 3;

class ModuleGenerator {
 public:
  ModuleGenerator(Random& random, int budget)
      : random_(random), budget_(budget), scope_{module_, random, Features::choose(random)} {}

  std::string generate_surroundings(const Features& features) {
    is_surroundings_ = true;
    scope_.features = features;
    return generate();
  }

  std::string generate() {
    add_types();
    add_functions();
    add_tags();
    for (auto left = some(2) + random_.below(2); left > 0; --left) {
      if (module_.memories.empty() || scope_.features.several_memories) add_memory();
    }
    for (auto left = some(3); left > 0; --left) add_table();
    add_globals();
    for (auto left = some(4); left > 0; --left) add_element_segment();
    add_data_segments();
    add_bodies();
    return encode();
  }

 private:
  struct Vector {
    std::uint32_t count = 0;
    Encoder entries;
  };

  // Up to `most`, or fewer in a small module.
  std::uint32_t some(int most) { return random_.below(std::min(most, budget_ / 8) + 1); }

  Encoder& entry(SectionId id) {
    ++sections_[id].count;
    return sections_[id].entries;
  }

  // Imports come first in each index space.
  Encoder& declare(ExternalKind kind, SectionId id, std::uint32_t index, bool& is_imported) {
    if (random_.one_in(2)) {
      entry(SectionId::kExport)
          .sized(fmt::format("{}{}", to_string(kind).front(), sections_[SectionId::kExport].count))
          .byte(static_cast<std::uint8_t>(kind))
          .unsigned_integer(index);
    }
    is_imported = is_imported && !sections_.contains(id);
    if (!is_imported) return entry(id);
    return entry(SectionId::kImport)
        .sized("m")
        .sized(std::to_string(index))
        .byte(static_cast<std::uint8_t>(kind));
  }

  std::string constant(ValueType type) {
    return CodeGenerator(scope_, kConstantBudget).constant(type);
  }

  std::string offset(const Limits& limits) {
    const Opcode opcode = limits.is_64 ? Opcode::kI64Const : Opcode::kI32Const;
    if (random_.one_in(40)) return constant(limits.address_type());
    const std::uint64_t value = limits.minimum == 0 ? 0 : random_.below(2);
    return Encoder().instruction({.opcode = opcode, .bits = value}).opcode(Opcode::kEnd).take();
  }

  // A subtype may be narrower than its supertype. Any other type becomes the twin of an earlier
  // one, which is the same type unless their groups, finality or mutability differ.
  void vary(DefinedType& type) {
    if (!type.supertype) {
      const DefinedType& twin = random_.pick(module_.types);
      type = {twin.form, type.is_final, {}, 0, 1, twin.params, twin.results, twin.fields};
      if (!type.fields.empty() && random_.one_in(3)) type.fields[0].is_mutable ^= true;
      return;
    }
    for (FieldType& field : type.fields) {
      if (!field.is_mutable && field.type.is_nullable() && !field.type.has_type_index()) {
        const ValueType narrow = ValueType::reference(HeapKind::kNone, true);
        if (module_.is_subtype(narrow, field.type)) field.type = narrow;
      }
    }
    for (ValueType& param : type.params) {
      if (param.is_reference()) param = param.with_nullable(true);
    }
  }

  DefinedType choose_type(std::uint32_t visible_types) {
    const auto field = [&] {
      const ValueType type =
          random_.one_in(4) ? random_.pick({kI8, kI16}) : scope_.storable_type(visible_types);
      return FieldType{type, !random_.one_in(4)};
    };
    DefinedType type;
    const auto super = random_.find(module_.types.size(), [&](std::uint32_t index) {
      return !module_.types[index].is_final && random_.one_in(3);
    });
    if (super) {
      type = module_.types[*super];
      type.supertype = super;
      if (type.form == TypeForm::kStruct && random_.one_in(2)) type.fields.push_back(field());
    } else if (scope_.features.gc && !random_.one_in(3)) {
      type.form = random_.pick({TypeForm::kStruct, TypeForm::kArray});
      type.fields.resize(type.form == TypeForm::kArray ? 1 : random_.below(5));
      std::ranges::generate(type.fields, field);
    } else {
      type.params.resize(some(4));
      type.results.resize(random_.pick({0, 1, 1, 2, 3}));
      for (ValueType& param : type.params) param = scope_.storable_type(visible_types);
      for (ValueType& result : type.results) result = scope_.storable_type(visible_types);
    }
    type.is_final = !scope_.features.gc || random_.one_in(2);
    if (is_surroundings_ && !super && random_.one_in(24)) {
      // Longer than an engine keeps in place.
      constexpr std::size_t kLong = 10;
      if (type.form == TypeForm::kStruct) type.fields.resize(kLong, field());
      if (type.form == TypeForm::kFunction) {
        (random_.one_in(2) ? type.params : type.results).resize(kLong, kI32);
      }
    }
    if (is_surroundings_ && scope_.features.gc && random_.one_in(3)) vary(type);
    return type;
  }

  template <typename Choose>
  std::uint32_t add_group(std::uint32_t size, Choose choose) {
    const auto start = static_cast<std::uint32_t>(module_.types.size());
    Encoder& group = entry(SectionId::kType);
    if (size > 1) group.byte(kRecursionGroup).unsigned_integer(size);
    while (module_.types.size() < start + size) {
      DefinedType type = choose(start + size);
      type.group_start = start;
      type.group_size = size;
      group.defined_type(type);
      module_.types.push_back(std::move(type));
    }
    module_.registry.add_group(module_.types, module_.type_ids);
    return start;
  }

  std::uint32_t add_function_type(std::vector<ValueType> params, std::vector<ValueType> results) {
    return add_group(1, [&](auto) { return DefinedType{.params = params, .results = results}; });
  }

  void add_types() {
    add_function_type({}, {});
    for (auto left = some(4) + (scope_.features.gc ? 1 + some(1) : 1); left > 0; --left) {
      add_group(scope_.features.gc && random_.one_in(4) ? 2 + some(1) : 1,
                [&](std::uint32_t visible_types) { return choose_type(visible_types); });
    }
    // From 64 on, the index of a type takes two bytes, and one byte means something else.
    constexpr std::size_t kManyTypes = 0x70;
    if (!is_surroundings_ || !random_.one_in(64)) return;
    while (module_.types.size() < kManyTypes) add_function_type({}, {});
  }

  void add_functions() {
    const std::uint32_t count = 1 + some(4);
    Encoder& declarations = entry(SectionId::kElement).byte(3).byte(0).byte(count);
    module_.elements.push_back({SegmentMode::kDeclarative, kFuncRef.with_nullable(false)});
    for (std::uint32_t index = 0; index < count; ++index) {
      Function function{.type_index = *scope_.find_type(TypeForm::kFunction),
                        .is_imported = index + 1 < count && random_.one_in(3),
                        .is_declared = !is_surroundings_ || index == 0 || random_.one_in(2)};
      // Functions of one type can call each other through tables, and in tail position.
      if (index != 0 && random_.one_in(2)) function.type_index = module_.functions[0].type_index;
      declare(ExternalKind::kFunction, SectionId::kFunction, index, function.is_imported)
          .unsigned_integer(function.type_index);
      declarations.byte(function.is_declared ? index : 0);
      if (function.type_index == 0 && random_.one_in(4)) module_.start = index;
      module_.functions.push_back(function);
    }
  }

  void add_tags() {
    if (!scope_.features.legacy_exceptions && !scope_.features.exception_references) return;
    for (std::uint32_t count = 1 + some(1); module_.tags.size() < count;) {
      std::vector<ValueType> carried(random_.below(3));
      for (ValueType& type : carried) type = scope_.storable_type();
      Tag tag{add_function_type(carried, {}), random_.one_in(6)};
      declare(ExternalKind::kTag, SectionId::kTag, module_.tags.size(), tag.is_imported)
          .byte(0)
          .unsigned_integer(tag.type_index);
      module_.tags.push_back(tag);
      // For the blocks that try_table branches to.
      if (carried.size() > 1) add_function_type({}, carried);
      carried.push_back(kExnRef);
      if (carried.size() > 1) add_function_type({}, carried);
    }
  }

  Limits choose_limits(std::uint64_t minimum) {
    Limits limits{.minimum = random_.one_in(40) ? 0 : minimum,
                  .is_64 = random_.one_in(4) && scope_.features.wide_addresses};
    if (random_.one_in(2)) limits.maximum = limits.minimum + random_.below(3);
    return limits;
  }

  void add_memory() {
    Memory memory{choose_limits(1), random_.one_in(6)};
    memory.limits.is_shared = scope_.features.atomics && memory.limits.maximum;
    declare(ExternalKind::kMemory, SectionId::kMemory, module_.memories.size(), memory.is_imported)
        .limits(memory.limits);
    module_.memories.push_back(memory);
  }

  void add_table() {
    const ValueType type =
        random_.one_in(2) ? kFuncRef : scope_.storable_reference(module_.types.size());
    Table table{type, choose_limits(5), type.is_nullable() && random_.one_in(6)};
    Encoder& declaration =
        declare(ExternalKind::kTable, SectionId::kTable, module_.tables.size(), table.is_imported);
    const bool has_initializer = !table.is_imported && (!type.is_nullable() || random_.one_in(2));
    if (has_initializer) declaration.byte(0x40).byte(0);
    declaration.type(type).limits(table.limits);
    if (has_initializer) declaration.raw(constant(type));
    module_.tables.push_back(table);
  }

  void add_global(ValueType type, bool is_mutable) {
    Global global{type, is_mutable, type.is_defaultable() && random_.one_in(6)};
    Encoder& declaration = declare(ExternalKind::kGlobal, SectionId::kGlobal,
                                   module_.globals.size(), global.is_imported);
    declaration.type(type).byte(is_mutable);
    if (!global.is_imported) declaration.raw(constant(type));
    module_.globals.push_back(global);
  }

  void add_globals() {
    for (auto left = some(4); left > 0; --left) {
      const ValueType type = scope_.storable_type();
      add_global(type, random_.one_in(2));
    }
    // Where the results of a larger module's statements go.
    constexpr int kLeastBudget = 40;
    if (budget_ < kLeastBudget) return;
    for (const ValueType type : {kI32, kI64, kF32, kF64, kV128}) add_global(type, true);
  }

  void add_element_segment() {
    const std::uint32_t table = random_.below(module_.tables.size());
    const bool is_active = !module_.tables.empty() && random_.one_in(2);
    ValueType type = module_.tables.empty() ? kFuncRef : module_.tables[table].type;
    if (!is_active && random_.one_in(2)) type = scope_.storable_reference(module_.types.size());
    const bool lists_functions = type == kFuncRef && random_.one_in(2);
    const bool is_short = is_active && table == 0 && type == kFuncRef;

    Encoder& segment = entry(SectionId::kElement);
    segment.byte((lists_functions ? 0 : 4) | (is_short ? 0 : is_active ? 2 : 1));
    if (is_active && !is_short) segment.byte(table);
    if (is_active) segment.raw(offset(module_.tables[table].limits));
    if (!is_short) lists_functions ? segment.byte(0) : segment.type(type);
    const std::uint32_t count = 2 + random_.below(3);
    segment.byte(count);
    for (std::uint32_t item = 0; item < count; ++item) {
      lists_functions ? segment.byte(random_.below(module_.functions.size()))
                      : segment.raw(constant(type));
    }
    module_.elements.push_back({.type = type});
  }

  void add_data_segments() {
    for (auto left = some(3); left > 0; --left) {
      Encoder& segment = entry(SectionId::kData);
      const std::uint32_t memory = random_.below(module_.memories.size());
      if (module_.memories.empty() || random_.one_in(2)) {
        segment.byte(1);
      } else {
        memory == 0 ? segment.byte(0) : segment.byte(2).byte(memory);
        segment.raw(offset(module_.memories[memory].limits));
      }
      std::string bytes(random_.pick({3, 20, 40}), '\0');
      for (char& byte : bytes) byte = static_cast<char>(random_.bits());
      segment.sized(bytes);
      module_.data_count = sections_[SectionId::kData].count;
    }
  }

  void add_bodies() {
    const int each = budget_ / static_cast<int>(sections_[SectionId::kFunction].count);
    for (scope_.function = 0; scope_.function < module_.functions.size(); ++scope_.function) {
      if (module_.functions[scope_.function].is_imported) continue;
      entry(SectionId::kCode)
          .sized(is_surroundings_ ? std::string("\0\0\x0b", 3)
                                  : CodeGenerator(scope_, each).body());
    }
  }

  std::string name_section() {
    Encoder section;
    section.sized("name");
    for (int id = 0; id <= static_cast<int>(NameKind::kTag); ++id) {
      if (!random_.one_in(3)) continue;
      const auto kind = static_cast<NameKind>(id);
      Encoder names;
      if (kind == NameKind::kLocal || kind == NameKind::kLabel || kind == NameKind::kField) {
        names.byte(1).byte(random_.below(3));
      }
      if (kind != NameKind::kModule) names.byte(1).byte(random_.below(3));
      names.sized(
          random_.pick({"x", "x", "a b", "é\n", "_Z1fi", "_ZN1a5$LT$b17h0123456789abcdefE"}));
      section.byte(id).sized(names.bytes());
    }
    return section.take();
  }

  std::string encode() {
    using enum SectionId;
    Encoder bytes;
    bytes.header();
    for (const SectionId id : {kType, kImport, kFunction, kTable, kMemory, kTag, kGlobal, kExport,
                               kStart, kElement, kDataCount, kCode, kData}) {
      const auto number = id == kStart ? module_.start : module_.data_count;
      if ((id == kStart || id == kDataCount) && number) {
        bytes.section(id, Encoder().unsigned_integer(*number).bytes());
      } else if (sections_.contains(id)) {
        const auto& [count, entries] = sections_[id];
        bytes.section(id, Encoder().unsigned_integer(count).raw(entries.bytes()).bytes());
      }
    }
    if (random_.one_in(6)) bytes.section(kCustom, name_section());
    return bytes.take();
  }

  Random& random_;
  const int budget_;
  bool is_surroundings_ = false;
  Module module_;  // As much of it as the code generator looks at.
  Scope scope_;
  std::map<SectionId, Vector> sections_;
};

}  // namespace

std::string generate_module(Random& random, int budget) {
  return ModuleGenerator(random, budget).generate();
}

std::string generate_surroundings(Random& random, const Features& features) {
  return ModuleGenerator(random, random.pick({16, 32, 39})).generate_surroundings(features);
}

}  // namespace borescope::fuzz
