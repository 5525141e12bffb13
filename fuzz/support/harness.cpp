#include "fuzz/support/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/wasm/encoder.h"
#include "fuzz/generator/scope.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;
using enum Opcode;

constexpr std::uint64_t kMostPages = 4;
constexpr std::uint64_t kMostElements = 2000;
constexpr std::uint64_t kArrayLengthMask = 0x3fff;
constexpr std::size_t kMostOfAKind = 48;  // Keeps the state's results under kMaxResults.
constexpr std::size_t kMostCalls = 3;
constexpr std::uint64_t kShownElements = 5;

Limits capped(Limits limits, std::uint64_t most) {
  limits.maximum = std::min(limits.maximum.value_or(most), most);
  return limits;
}

std::string instruction(Opcode opcode, std::uint32_t index = 0) {
  return Encoder().instruction({.opcode = opcode, .index = index}).take();
}

std::string integer(ValueType type, std::uint64_t value) {
  return Encoder()
      .instruction({.opcode = type == kI32 ? kI32Const : kI64Const, .bits = value})
      .take();
}

bool is_suitable(const Module& module) {
  const auto is_large = [](std::uint64_t most) {
    return [most](const auto& each) { return each.limits.minimum > most; };
  };
  const auto lacks_default = [](const auto& each) {
    return each.is_imported && !each.type.is_defaultable();
  };
  const auto has_many_values = [](const DefinedType& type) {
    return type.params.size() + type.results.size() > kMostOfAKind;
  };
  return std::max({module.memories.size(), module.tables.size(), module.globals.size()}) <=
             kMostOfAKind &&
         std::ranges::none_of(module.types, has_many_values) &&
         std::ranges::none_of(module.memories, is_large(kMostPages)) &&
         std::ranges::none_of(module.tables, is_large(kMostElements)) &&
         std::ranges::none_of(module.tables, lacks_default) &&
         std::ranges::none_of(module.globals, lacks_default);
}

// A constant expression cannot mask a length, so a large one rules the module out.
bool makes_large_array(const Module& module, ConstantExpression expression) {
  InstructionReader reader(module, expression);
  bool follows_small_number = false;
  while (const Instruction* next = reader.next()) {
    const bool makes_array = next->opcode == kArrayNew || next->opcode == kArrayNewDefault;
    if (makes_array && !follows_small_number) return true;
    follows_small_number = next->opcode == kI32Const && next->bits <= kArrayLengthMask;
  }
  return false;
}

bool makes_large_array(const Module& module) {
  const auto in = [&](ConstantExpression each) { return makes_large_array(module, each); };
  return std::ranges::any_of(module.globals, in, &Global::initializer) ||
         std::ranges::any_of(module.tables, in, &Table::initializer) ||
         std::ranges::any_of(module.elements, [&](const ElementSegment& segment) {
           return std::ranges::any_of(segment.expressions, in);
         });
}

// Code that pushes i64s.
struct Observation {
  void add(const std::string& value_code) {
    code += value_code;
    ++count;
  }

  std::string code;
  std::uint32_t count = 0;
};

class HarnessBuilder {
 public:
  HarnessBuilder(const Module& module, Imports imports)
      : module_(module), imports_(imports), sections_(module.bytes), random_(module.bytes) {}

  Harness build() {
    entries_[SectionId::kType].add_all(sections_.payload(SectionId::kType));
    add_functions();
    add_tables_and_memories();
    add_globals_and_tags();

    Harness harness;
    const std::size_t count = module_.functions.size();
    const std::uint32_t first = random_.below(count);
    for (std::size_t made = 0; made < std::min(count, kMostCalls); ++made) {
      // Generated functions call those before them, so the last reaches furthest.
      const std::uint32_t function = made == 0 ? count - 1 : (first + made) % (count - 1);
      harness.calls.push_back(fmt::format("call{}.{}", made, function));
      add_call(harness.calls.back(), function);
    }
    add_state();

    for (const SectionId id : {SectionId::kCustom, SectionId::kImport, SectionId::kStart}) {
      sections_.erase(id);
    }
    for (const auto& [id, entries] : entries_) sections_.payload(id) = entries.encode();
    harness.bytes = sections_.encode();
    return harness;
  }

 private:
  void add_export(std::string_view name, ExternalKind kind, std::uint32_t index) {
    entries_[SectionId::kExport].add(Encoder()
                                         .sized(name)
                                         .byte(static_cast<std::uint8_t>(kind))
                                         .unsigned_integer(index)
                                         .bytes());
  }

  // Returns true if it is now a definition, which must end in `initializer`.
  bool declare(SectionId id, ExternalKind kind, bool is_imported, const Encoder& type,
               std::string_view initializer = "") {
    if (!is_imported || imports_ == Imports::kDefine) {
      entries_[id].add(type.bytes() + std::string(initializer));
      return true;
    }
    entries_[SectionId::kImport].add(Encoder()
                                         .sized("m")
                                         .sized("i")
                                         .byte(static_cast<std::uint8_t>(kind))
                                         .raw(type.bytes())
                                         .bytes());
    return false;
  }

  std::string some_value(ValueType type) {
    if (type.is_reference()) {
      const bool takes_i31 = module_.is_subtype(ValueType::reference(HeapKind::kI31, false), type);
      if (takes_i31) return some_value(kI32) + instruction(kRefI31);
      const std::string null = Encoder().instruction({.opcode = kRefNull, .type = type}).take();
      return type.is_nullable() ? null : null + instruction(kRefAsNonNull);
    }
    constexpr std::array kConstants = {kI32Const, kI64Const, kF32Const, kF64Const, kV128Const};
    return Encoder()
        .instruction({.opcode = kConstants.at(static_cast<std::size_t>(type.kind()) - 1),
                      .bits = interesting_bits(random_, type),
                      .vector = interesting_vector(random_)})
        .take();
  }

  std::string tamed_body(const Function& function) const {
    InstructionReader reader(module_, function);
    std::string body(module_.view({function.body.begin, reader.offset()}));
    while (const Instruction* next = reader.next()) {
      if (next->opcode == kArrayNew || next->opcode == kArrayNewDefault) {
        body += integer(kI32, kArrayLengthMask) + instruction(kI32And);
      } else if (next->opcode == kMemoryAtomicWait32 || next->opcode == kMemoryAtomicWait64) {
        body += instruction(kDrop) + integer(kI64, 0);
      }
      body += module_.view({next->offset, next->offset + next->size});
    }
    return body;
  }

  std::string stand_in_body(const DefinedType& type) {
    std::string body(1, '\0');
    for (const ValueType result : type.results) body += some_value(result);
    return body + instruction(kEnd);
  }

  void add_functions() {
    for (const Function& function : module_.functions) {
      // An export declares a function for ref.func, as the old exports may have.
      if (function.is_declared) {
        add_export(fmt::format("f{}", function_count_), ExternalKind::kFunction, function_count_);
      }
      ++function_count_;
      if (declare(SectionId::kFunction, ExternalKind::kFunction, function.is_imported,
                  Encoder().unsigned_integer(function.type_index))) {
        add_body(function.is_imported ? stand_in_body(module_.types[function.type_index])
                                      : tamed_body(function));
      }
    }
  }

  void add_body(std::string_view body) {
    entries_[SectionId::kCode].add(Encoder().sized(body).bytes());
  }

  void add_tables_and_memories() {
    for (const Table& table : module_.tables) {
      Encoder type;
      if (!table.initializer.empty()) type.byte(0x40).byte(0);
      type.type(table.type).limits(capped(table.limits, kMostElements));
      declare(SectionId::kTable, ExternalKind::kTable, table.is_imported, type,
              module_.view(table.initializer));
    }
    for (std::uint32_t index = 0; index < module_.memories.size(); ++index) {
      const Memory& memory = module_.memories[index];
      declare(SectionId::kMemory, ExternalKind::kMemory, memory.is_imported,
              Encoder().limits(capped(memory.limits, kMostPages)));
      add_export(fmt::format("memory{}", index), ExternalKind::kMemory, index);
    }
  }

  void add_globals_and_tags() {
    for (const Global& global : module_.globals) {
      declare(SectionId::kGlobal, ExternalKind::kGlobal, global.is_imported,
              Encoder().type(global.type).byte(global.is_mutable),
              global.is_imported ? some_value(global.type) + instruction(kEnd)
                                 : std::string(module_.view(global.initializer)));
    }
    for (const Tag& tag : module_.tags) {
      declare(SectionId::kTag, ExternalKind::kTag, tag.is_imported,
              Encoder().byte(0).unsigned_integer(tag.type_index));
    }
  }

  // An i32 that is 1 for null, 2 for an i31, 3 for a struct, 4 for an array and 0 for the rest.
  std::string classify(std::string get, ValueType type) const {
    std::string code = get + instruction(kRefIsNull);
    const HeapKind top = module_.top(type);
    if (top == HeapKind::kFunc || top == HeapKind::kExn) return code;
    if (top == HeapKind::kExtern) get += instruction(kAnyConvertExtern);
    int weight = 1;
    for (const HeapKind heap : {HeapKind::kI31, HeapKind::kStruct, HeapKind::kArray}) {
      const Instruction test{.opcode = kRefTest, .type = ValueType::reference(heap, false)};
      code += get + Encoder().instruction(test).take() + integer(kI32, ++weight) +
              instruction(kI32Mul) + instruction(kI32Add);
    }
    return code;
  }

  void observe(Observation& observation, const std::string& get, ValueType type) const {
    const std::string widen = instruction(kI64ExtendI32U);
    if (type == kI32) observation.add(get + widen);
    if (type == kI64) observation.add(get);
    if (type == kF32) observation.add(get + instruction(kI32ReinterpretF32) + widen);
    if (type == kF64) observation.add(get + instruction(kI64ReinterpretF64));
    if (type.is_reference()) observation.add(classify(get, type) + widen);
    if (type != kV128) return;
    for (const std::uint8_t lane : {0, 1}) {
      observation.add(get +
                      Encoder().instruction({.opcode = kI64x2ExtractLane, .lane = lane}).take());
    }
  }

  void add_function(std::string_view name, const std::string& start, const Observation& results) {
    const DefinedType type{.results = std::vector(results.count, kI64)};
    entries_[SectionId::kType].add(Encoder().defined_type(type).bytes());
    entries_[SectionId::kFunction].add(Encoder().unsigned_integer(type_count_++).bytes());
    add_body(start + results.code + instruction(kEnd));
    add_export(name, ExternalKind::kFunction, function_count_++);
  }

  void add_call(std::string_view name, std::uint32_t function) {
    const DefinedType& type = module_.function_type(function);
    Encoder start;
    start.unsigned_integer(type.results.size());
    for (const ValueType result : type.results) start.byte(1).type(result);
    if (module_.start) start.raw(instruction(kCall, *module_.start));
    for (const ValueType param : type.params) start.raw(some_value(param));
    start.raw(instruction(kCall, function));
    Observation results;
    for (std::uint32_t local = 0; local < type.results.size(); ++local) {
      start.raw(instruction(kLocalSet, type.results.size() - 1 - local));
      observe(results, instruction(kLocalGet, local), type.results[local]);
    }
    add_function(name, start.bytes(), results);
  }

  void add_state() {
    Observation state;
    for (std::uint32_t index = 0; index < module_.globals.size(); ++index) {
      observe(state, instruction(kGlobalGet, index), module_.globals[index].type);
    }
    for (std::uint32_t index = 0; index < module_.tables.size(); ++index) {
      const Table& table = module_.tables[index];
      const ValueType address = table.limits.address_type();
      observe(state, instruction(kTableSize, index), address);
      for (std::uint64_t at = 0; at < std::min(table.limits.minimum, kShownElements); ++at) {
        observe(state, integer(address, at) + instruction(kTableGet, index), table.type);
      }
    }
    add_function(Harness::kState, std::string(1, '\0'), state);
  }

  const Module& module_;
  const Imports imports_;
  Sections sections_;
  Random random_;
  std::map<SectionId, Entries> entries_;
  std::uint32_t type_count_ = module_.types.size();
  std::uint32_t function_count_ = 0;
};

// Once an imported global is a definition, a table's initializer may no longer read it.
bool has_table_from_global(const Module& module) {
  return std::ranges::any_of(module.tables, [&](const Table& table) {
    InstructionReader reader(module, table.initializer);
    while (const Instruction* next = reader.next()) {
      if (next->opcode == kGlobalGet) return true;
    }
    return false;
  });
}

}  // namespace

std::optional<Harness> make_harness(const Module& module, Imports imports) {
  if (!is_suitable(module) || makes_large_array(module)) return std::nullopt;
  if (imports == Imports::kDefine && has_table_from_global(module)) return std::nullopt;
  return HarnessBuilder(module, imports).build();
}

}  // namespace borescope::fuzz
