// The part of the disassembler that lists what is outside functions' bodies.

#include <fmt/format.h>

#include "core/wasm/disassembler.h"
#include "core/wasm/text_writer.h"

namespace borescope::wasm {
namespace {

constexpr std::size_t kItemsLineLength = 72;
constexpr std::uint32_t kDataBytesPerLine = 32;

std::string limits_text(const Limits& limits) {
  return fmt::format("{}{}{}{}", limits.is_64 ? "i64 " : "", limits.minimum,
                     limits.maximum ? fmt::format(" {}", *limits.maximum) : "",
                     limits.is_shared ? " shared" : "");
}

class DeclarationListing {
 public:
  DeclarationListing(const Module& module, const TextWriter& writer, const Disassembler::Sink& take)
      : module_(module), writer_(writer), take_(take) {}

  void list(const Section& section) {
    const std::string name =
        section.id == SectionId::kCustom ? " " + string_literal(section.name) : "";
    add(fmt::format(";; {} section{}, {} bytes", to_string(section.id), name,
                    section.payload.size()),
        0, {section.whole.begin, section.payload.begin});
    switch (section.id) {
      case SectionId::kType:
        return list_types();
      case SectionId::kImport:
        for (const Import& entry : module_.imports) {
          add(fmt::format("(import {} {} {})", string_literal(entry.module),
                          string_literal(entry.name), external(entry.kind, entry.index)));
        }
        return;
      case SectionId::kTable:
        return list_defined(ExternalKind::kTable, module_.tables);
      case SectionId::kMemory:
        return list_defined(ExternalKind::kMemory, module_.memories);
      case SectionId::kTag:
        return list_defined(ExternalKind::kTag, module_.tags);
      case SectionId::kGlobal:
        return list_defined(ExternalKind::kGlobal, module_.globals);
      case SectionId::kExport:
        for (const Export& entry : module_.exports) {
          add(fmt::format("(export {} ({} {}))", string_literal(entry.name), to_string(entry.kind),
                          writer_.use(name_kind(entry.kind), entry.index)));
        }
        return;
      case SectionId::kStart:
        if (!module_.start) return;
        return add(fmt::format("(start {})", writer_.use(NameKind::kFunction, *module_.start)));
      case SectionId::kElement:
        for (std::uint32_t index = 0; index < module_.elements.size(); ++index) list_element(index);
        return;
      case SectionId::kData:
        for (std::uint32_t index = 0; index < module_.data.size(); ++index) list_data(index);
        return;
      default:
        return;
    }
  }

 private:
  void add(std::string text, std::uint32_t depth = 0, ByteRange bytes = {}) {
    take_({.bytes = bytes, .depth = depth, .text = std::move(text)});
  }

  std::string composite_type(std::uint32_t index) const {
    const DefinedType& type = module_.types[index];
    if (type.form == TypeForm::kFunction) return "(func" + writer_.signature(type) + ")";
    const auto field_type = [&](const FieldType& field) {
      return writer_.mutable_type(field.type, field.is_mutable);
    };
    if (type.form == TypeForm::kArray) return "(array " + field_type(type.fields.front()) + ")";
    std::string text = "(struct";
    for (std::uint32_t field = 0; field < type.fields.size(); ++field) {
      const std::string_view name = writer_.identifier(NameKind::kField, field, index);
      text += fmt::format(" (field {}{}{})", name, name.empty() ? "" : " ",
                          field_type(type.fields[field]));
    }
    return text + ")";
  }

  void list_types() {
    for (std::uint32_t index = 0; index < module_.types.size(); ++index) {
      const DefinedType& type = module_.types[index];
      const bool is_grouped = type.group_size > 1;
      if (is_grouped && index == type.group_start) add("(rec");
      std::string text = composite_type(index);
      if (type.supertype) text = writer_.use(NameKind::kType, *type.supertype) + ' ' + text;
      if (type.supertype || !type.is_final) {
        text = fmt::format("(sub {}{})", type.is_final ? "final " : "", text);
      }
      add(fmt::format("(type {} {})", writer_.definition(NameKind::kType, index), text),
          is_grouped ? 1 : 0);
      if (is_grouped && index + 1 == type.group_start + type.group_size) add(")");
    }
  }

  // With a space before it. `keyword` encloses several instructions where only one may stand.
  std::string constant(ConstantExpression expression, std::string_view keyword = "") const {
    std::string text;
    int count = 0;
    InstructionReader reader(module_, expression);
    while (const Instruction* instruction = reader.next()) {
      if (instruction->opcode == Opcode::kEnd) break;
      text += " (" + writer_.instruction(*instruction, {}) + ")";
      ++count;
    }
    return count > 1 && !keyword.empty() ? fmt::format(" ({}{})", keyword, text) : text;
  }

  std::string external_type(ExternalKind kind, std::uint32_t index) const {
    switch (kind) {
      case ExternalKind::kFunction:
        return writer_.type_use(module_.functions[index].type_index, index);
      case ExternalKind::kTable: {
        const Table& table = module_.tables[index];
        return limits_text(table.limits) + ' ' + writer_.type(table.type) +
               constant(table.initializer);
      }
      case ExternalKind::kMemory:
        return limits_text(module_.memories[index].limits);
      case ExternalKind::kGlobal: {
        const Global& global = module_.globals[index];
        return writer_.mutable_type(global.type, global.is_mutable) + constant(global.initializer);
      }
      default:
        return writer_.type_use(module_.tags[index].type_index);
    }
  }

  std::string external(ExternalKind kind, std::uint32_t index) const {
    return fmt::format("({} {} {})", to_string(kind), writer_.definition(name_kind(kind), index),
                       external_type(kind, index));
  }

  template <typename T>
  void list_defined(ExternalKind kind, const std::vector<T>& entries) {
    for (std::uint32_t index = 0; index < entries.size(); ++index) {
      if (!entries[index].is_imported) add(external(kind, index));
    }
  }

  std::string placement(ExternalKind kind, std::uint32_t index, ConstantExpression offset) const {
    if (index == 0) return constant(offset, "offset");
    return fmt::format(" ({} {}){}", to_string(kind), writer_.use(name_kind(kind), index),
                       constant(offset, "offset"));
  }

  void list_element(std::uint32_t index) {
    const ElementSegment& segment = module_.elements[index];
    std::string text = "(elem " + writer_.definition(NameKind::kElement, index);
    if (segment.mode == SegmentMode::kDeclarative) text += " declare";
    if (segment.mode == SegmentMode::kActive) {
      text += placement(ExternalKind::kTable, segment.table, segment.offset);
    }
    const bool lists_functions =
        segment.expressions.empty() && segment.type == kFuncRef.with_nullable(false);
    text += lists_functions ? " func" : ' ' + writer_.type(segment.type);

    std::uint32_t depth = 0;
    const auto append = [&](const std::string& item) {
      if (text.size() < kItemsLineLength) {
        text += item;
        return;
      }
      add(std::exchange(text, item.substr(1)), depth);
      depth = 1;
    };
    for (const auto item : segment.functions) append(' ' + writer_.use(NameKind::kFunction, item));
    for (const ConstantExpression item : segment.expressions) append(constant(item, "item"));
    add(text + ")", depth);
  }

  void list_data(std::uint32_t index) {
    const DataSegment& segment = module_.data[index];
    std::string text = "(data " + writer_.definition(NameKind::kData, index);
    if (segment.mode == SegmentMode::kActive) {
      text += placement(ExternalKind::kMemory, segment.memory, segment.offset);
    }
    if (segment.bytes.size() <= kDataBytesPerLine) {
      return add(text + ' ' + string_literal(module_.view(segment.bytes)) + ")", 0, segment.bytes);
    }
    add(text);
    for (auto begin = segment.bytes.begin; begin < segment.bytes.end; begin += kDataBytesPerLine) {
      const ByteRange part{begin, std::min(begin + kDataBytesPerLine, segment.bytes.end)};
      add(string_literal(module_.view(part)) + (part.end == segment.bytes.end ? ")" : ""), 1, part);
    }
  }

  const Module& module_;
  const TextWriter& writer_;
  const Disassembler::Sink& take_;
};

}  // namespace

void Disassembler::list(const Sink& take) const {
  const std::string_view name = writer_->identifier(NameKind::kModule, 0);
  take({.text = name.empty() ? "(module" : fmt::format("(module {}", name)});
  DeclarationListing declarations(module_, *writer_, take);
  for (const Section& section : module_.sections) {
    declarations.list(section);
    if (section.id != SectionId::kCode) continue;
    for (auto index = module_.imported_function_count; index < module_.functions.size(); ++index) {
      // A damaged code section may stop before this function.
      if (module_.functions[index].body.end != 0) list_function(index, take);
    }
  }
  take({.text = ")"});
}

}  // namespace borescope::wasm
