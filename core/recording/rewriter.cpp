#include "core/recording/rewriter.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/recording/assembler.h"
#include "core/recording/helpers.h"
#include "core/recording/instrumenter.h"
#include "core/wasm/instruction.h"

namespace borescope::recording {
namespace {

using wasm::Encoder;
using wasm::ExternalKind;
using wasm::SectionId;
using wasm::SegmentMode;

constexpr std::string_view kRecorderModule = "borescope";
constexpr Helper kHelpers[] = {Helper::kCatchUp, Helper::kCatchUpAtLoad, Helper::kGrow};

// The payload of a section that is a list.
class List {
 public:
  List() = default;
  // Starts with the entries of the module's own section.
  List(const wasm::Module& module, SectionId id) {
    const wasm::Section* section = module.find_section(id);
    if (section == nullptr) return;
    wasm::ByteReader reader(module.bytes, section->payload);
    count_ = reader.u32("a count");
    entries_.raw(module.view({reader.offset(), section->payload.end}));
  }

  Encoder& add() {
    ++count_;
    return entries_;
  }
  std::uint64_t count() const { return count_; }
  std::string payload() const {
    return Encoder().unsigned_integer(count_).raw(entries_.bytes()).take();
  }
  void write(Encoder& out, SectionId id) const { out.section(id, payload()); }

 private:
  std::uint64_t count_ = 0;
  Encoder entries_;
};

Encoder& add_named(List& list, std::string_view name, ExternalKind kind) {
  return list.add().sized(name).byte(std::to_underlying(kind));
}

Encoder& add_import(List& list, std::string_view from, std::string_view name, ExternalKind kind) {
  return list.add().sized(from).sized(name).byte(std::to_underlying(kind));
}

List types_of(const wasm::Module& module, const Layout& layout) {
  List types(module, SectionId::kType);
  for (const wasm::DefinedType& type : layout.appended_types()) types.add().defined_type(type);
  return types;
}

// The longest forms of a segment are enough for all, and name their table or memory.
constexpr std::uint8_t kPassiveFlag = 1;
constexpr std::uint8_t kExplicitIndexFlag = 2;
constexpr std::uint8_t kDeclarativeFlags = kPassiveFlag | kExplicitIndexFlag;
constexpr std::uint8_t kExpressionsFlag = 4;
constexpr std::uint8_t kFunctionElements = 0;

struct DataRun {
  wasm::ConstantExpression offset;
  std::string bytes;
};

// Where a segment goes, if that is a constant address in memory 0.
std::optional<std::uint64_t> constant_address(const wasm::Module& module,
                                              const wasm::DataSegment& segment) {
  if (segment.mode != SegmentMode::kActive || segment.memory != 0) return std::nullopt;
  wasm::InstructionReader reader(module, segment.offset);
  const wasm::Instruction first = *reader.next();
  if (first.opcode != wasm::Opcode::kI32Const || reader.next()->opcode != wasm::Opcode::kEnd) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(first.bits);
}

// Go makes as many segments as V8 allows, which leaves no room for the shadow's copies. So segments
// are joined where nobody can tell: no code names them, and they lie apart in a fresh memory 0.
std::optional<std::vector<DataRun>> join_data(const wasm::Module& module) {
  constexpr std::uint64_t kWidestGap = 256;
  if (module.data_count || module.memories.empty() || module.memories[0].is_imported) return {};
  std::multimap<std::uint64_t, const wasm::DataSegment*> by_address;
  for (const wasm::DataSegment& segment : module.data) {
    const std::optional<std::uint64_t> address = constant_address(module, segment);
    if (!address) return {};
    by_address.emplace(*address, &segment);
  }
  std::vector<DataRun> runs;
  std::uint64_t end = 0;
  for (const auto& [start, segment] : by_address) {
    if (start < end) return {};
    if (runs.empty() || start - end > kWidestGap) {
      runs.push_back({segment->offset});
    } else {
      runs.back().bytes.append(start - end, '\0');
    }
    runs.back().bytes.append(module.view(segment->bytes));
    end = start + segment->bytes.size();
  }
  if (end > module.memories[0].limits.minimum * wasm::kPageSize) return {};
  return runs;
}

class Rewriter {
 public:
  Rewriter(const wasm::Module& module, const Layout& layout) : module_(module), layout_(layout) {}

  std::string run() {
    out_.header();
    types_of(module_, layout_).write(out_, SectionId::kType);
    write_imports();
    write_functions();
    for (const SectionId id :
         {SectionId::kTable, SectionId::kMemory, SectionId::kTag, SectionId::kGlobal}) {
      copy(module_.find_section(id));
    }
    write_exports();
    copy(module_.find_section(SectionId::kStart));
    write_elements();
    const List data = data_segments();
    out_.section(SectionId::kDataCount, Encoder().unsigned_integer(data.count()).bytes());
    write_code();
    data.write(out_, SectionId::kData);
    // V8 takes the names in stack traces from here. Other custom sections are read from the
    // original module, which is the one that the program holds.
    copy(module_.find_custom_section("name"));
    return out_.take();
  }

 private:
  void copy(const wasm::Section* section) {
    if (section != nullptr) out_.raw(module_.view(section->whole));
  }

  void write_imports() {
    List imports(module_, SectionId::kImport);
    for (const wasm::Memory& memory : module_.memories) {
      const wasm::Limits& limits = memory.limits;
      add_import(imports, kRecorderModule, "shadow", ExternalKind::kMemory)
          .limits(limits.is_shared ? wasm::Limits{.is_64 = limits.is_64} : limits);
    }
    add_import(imports, kRecorderModule, "control", ExternalKind::kMemory)
        .limits({.minimum = 1, .maximum = 1});
    add_import(imports, kRecorderModule, "hooks", ExternalKind::kTable)
        .type(wasm::kFuncRef)
        .limits({.minimum = layout_.hook_count()});
    imports.write(out_, SectionId::kImport);
  }

  void write_functions() {
    List functions(module_, SectionId::kFunction);
    for (std::uint32_t memory = 0; memory < module_.memories.size(); ++memory) {
      for (const Helper which : kHelpers) {
        functions.add().unsigned_integer(layout_.helper_type(memory, which));
      }
    }
    functions.write(out_, SectionId::kFunction);
  }

  void write_exports() {
    List exports;
    for (const wasm::Export& each : module_.exports) {
      std::uint32_t index = each.index;
      if (each.kind == ExternalKind::kMemory) index = layout_.memory(index);
      if (each.kind == ExternalKind::kTable) index = layout_.table(index);
      add_named(exports, each.name, each.kind).unsigned_integer(index);
    }
    exports.write(out_, SectionId::kExport);
  }

  void write_elements() {
    List segments;
    for (const wasm::ElementSegment& segment : module_.elements) {
      write_element(segments.add(), segment);
    }
    // Its guard needs a reference to it.
    if (module_.start) {
      write_element(segments.add(),
                    {.mode = SegmentMode::kDeclarative, .functions = {*module_.start}});
    }
    segments.write(out_, SectionId::kElement);
  }

  void write_element(Encoder& out, const wasm::ElementSegment& segment) const {
    const bool has_expressions = segment.functions.empty();
    const std::uint8_t form = has_expressions ? kExpressionsFlag : 0;
    if (segment.mode == SegmentMode::kActive) {
      out.byte(form | kExplicitIndexFlag).unsigned_integer(layout_.table(segment.table));
      out.raw(module_.view(segment.offset));
    } else {
      out.byte(form | (segment.mode == SegmentMode::kPassive ? kPassiveFlag : kDeclarativeFlags));
    }
    has_expressions ? out.type(segment.type) : out.byte(kFunctionElements);
    out.unsigned_integer(segment.size());
    for (const std::uint32_t function : segment.functions) out.unsigned_integer(function);
    for (const wasm::ConstantExpression item : segment.expressions) out.raw(module_.view(item));
  }

  // The branch hints keep V8 from spilling registers around each load for the sake of a rare call.
  void write_code() {
    List bodies;
    List hints;
    for (std::uint32_t function = module_.imported_function_count;
         function < module_.functions.size(); ++function) {
      const InstrumentedBody body = instrument(module_, layout_, function);
      bodies.add().sized(body.bytes);
      if (body.unlikely_branches.empty()) continue;
      Encoder& entry = hints.add().unsigned_integer(function);
      entry.unsigned_integer(body.unlikely_branches.size());
      for (const std::uint32_t offset : body.unlikely_branches) {
        entry.unsigned_integer(offset).byte(1).byte(0);
      }
    }
    for (std::uint32_t memory = 0; memory < module_.memories.size(); ++memory) {
      for (const Helper which : kHelpers) {
        bodies.add().sized(helper_body(module_, layout_, memory, which));
      }
    }
    out_.section(SectionId::kCustom,
                 Encoder().sized("metadata.code.branch_hint").raw(hints.payload()).bytes());
    bodies.write(out_, SectionId::kCode);
  }

  // The shadows' copies come last, so that the module's segments keep their indices.
  List data_segments() const {
    List segments;
    const auto add_active = [&](std::uint32_t memory, wasm::ConstantExpression offset,
                                std::string_view bytes) {
      segments.add()
          .byte(kExplicitIndexFlag)
          .unsigned_integer(memory)
          .raw(module_.view(offset))
          .sized(bytes);
    };
    if (const std::optional<std::vector<DataRun>> runs = join_data(module_)) {
      for (const std::uint32_t memory : {layout_.memory(0), layout_.shadow(0)}) {
        for (const DataRun& run : *runs) add_active(memory, run.offset, run.bytes);
      }
      return segments;
    }
    for (const wasm::DataSegment& segment : module_.data) {
      if (segment.mode == SegmentMode::kActive) {
        add_active(layout_.memory(segment.memory), segment.offset, module_.view(segment.bytes));
      } else {
        segments.add().byte(kPassiveFlag).sized(module_.view(segment.bytes));
      }
    }
    for (const wasm::DataSegment& segment : module_.data) {
      if (segment.mode != SegmentMode::kActive) continue;
      add_active(layout_.shadow(segment.memory), segment.offset, module_.view(segment.bytes));
    }
    return segments;
  }

  const wasm::Module& module_;
  const Layout& layout_;
  Encoder out_;
};

}  // namespace

std::string rewrite(const wasm::Module& module, const Layout& layout) {
  return Rewriter(module, layout).run();
}

std::string make_bridge(const wasm::Module& module, const Layout& layout) {
  List imports;
  List exports;
  std::uint32_t builtin_count = 0;
  for (const wasm::Import& each : module.imports) {
    if (each.module != kStringBuiltins || each.kind != ExternalKind::kFunction) continue;
    add_import(imports, each.module, each.name, each.kind)
        .unsigned_integer(module.functions[each.index].type_index);
    add_named(exports, std::to_string(each.index), each.kind).unsigned_integer(builtin_count++);
  }
  add_named(exports, "hooks", ExternalKind::kTable).byte(0);

  List tables;
  tables.add().type(wasm::kFuncRef).limits({.minimum = layout.hook_count()});
  List elements;
  Encoder& segment = elements.add().byte(0).raw(Assembler().i32(0).end().take());
  segment.unsigned_integer(layout.hook_count());
  for (std::uint32_t hook = 0; hook < layout.hook_count(); ++hook) {
    add_import(imports, kRecorderModule, "hook", ExternalKind::kFunction)
        .unsigned_integer(layout.hook_type(hook));
    segment.unsigned_integer(builtin_count + hook);
  }

  Encoder out;
  types_of(module, layout).write(out.header(), SectionId::kType);
  imports.write(out, SectionId::kImport);
  tables.write(out, SectionId::kTable);
  exports.write(out, SectionId::kExport);
  elements.write(out, SectionId::kElement);
  return out.take();
}

}  // namespace borescope::recording
