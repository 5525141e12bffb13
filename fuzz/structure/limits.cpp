#include "core/wasm/encoder.h"
#include "core/wasm/module_limits.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/structure/outline.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;
using namespace std::string_literals;

std::string vector_of(std::uint32_t count, std::string_view entry) {
  Encoder entries;
  entries.unsigned_integer(count);
  for (; count > 0; --count) entries.raw(entry);
  return entries.take();
}

std::string number(std::uint32_t value) {
  return Encoder().unsigned_integer(value).take();
}

// One function that does nothing, and these sections in the place of its own.
std::string module_of(std::initializer_list<Sections::Section> replacements) {
  Sections sections("");
  sections.payload(SectionId::kType) = "\1\x60\0\0"s;
  sections.payload(SectionId::kFunction) = "\1\0"s;
  sections.payload(SectionId::kCode) = "\1\2\0\x0b"s;
  for (const auto& [id, payload] : replacements) sections.payload(id) = payload;
  return sections.encode();
}

std::string with_second_type(const std::string& type, const std::string& body = "\0\x0b"s) {
  return module_of(
      {{SectionId::kType, "\2\x60\0\0"s + type}, {SectionId::kCode, join_bodies({body})}});
}

struct Limit {
  std::uint32_t most;
  std::string (*module)(std::uint32_t count);
};

template <SectionId id, char... entry>
std::string with_entries(std::uint32_t count) {
  return module_of({{id, vector_of(count, std::string{entry...})}});
}

constexpr auto kLimits = std::to_array<Limit>({
    {kMaxSubtypeDepth,
     [](std::uint32_t depth) {
       std::string types = number(depth + 1) + "\x50\0\x60\0\0"s;
       for (std::uint32_t above = 0; above < depth; ++above) {
         types += "\x50\1" + number(above) + "\x60\0\0"s;
       }
       return module_of({{SectionId::kType, types}});
     }},
    {kMaxLocals,
     [](std::uint32_t count) {
       // One of them is a parameter.
       return module_of({{SectionId::kType, "\1\x60\1\x7f\0"s},
                         {SectionId::kCode, join_bodies({"\1" + number(count - 1) + "\x7f\x0b"})}});
     }},
    {kMaxFixedArrayLength,
     [](std::uint32_t count) {
       return with_second_type("\x5e\x7f\0"s, "\0\0\xfb\x08\1"s + number(count) + "\0\x0b"s);
     }},
    {kMaxParams,
     [](std::uint32_t count) {
       return with_second_type("\x60" + vector_of(count, "\x7f") + '\0');
     }},
    {kMaxResults,
     [](std::uint32_t count) { return with_second_type("\x60\0"s + vector_of(count, "\x7f")); }},
    {kMaxFields,
     [](std::uint32_t count) { return with_second_type("\x5f" + vector_of(count, "\x7f\1")); }},
    {kMaxMemories, with_entries<SectionId::kMemory, 0, 0>},
    {kMaxDataSegments, with_entries<SectionId::kData, 1, 0>},
    {kMaxTables, with_entries<SectionId::kTable, 0x70, 0, 0>},
    {kMaxDefinitions, with_entries<SectionId::kTag, 0, 0>},
    {kMaxDefinitions, with_entries<SectionId::kImport, 0, 0, 3, 0x7f, 0>},
    {kMaxDefinitions, with_entries<SectionId::kGlobal, 0x7f, 0, 0x41, 0, 0x0b>},
    {kMaxDefinitions,
     [](std::uint32_t groups) {
       const std::string empty = vector_of(groups - 1, "\x4e\0"s).substr(number(groups - 1).size());
       return module_of({{SectionId::kType, number(groups) + "\x60\0\0"s + empty}});
     }},
    {kMaxDefinitions,
     [](std::uint32_t types) {
       return with_second_type("\x4e" + vector_of(types - 1, "\x5f\0"s));
     }},
    {kMaxDefinitions,
     [](std::uint32_t count) {
       return module_of({{SectionId::kFunction, vector_of(count, "\0"s)},
                         {SectionId::kCode, vector_of(count, "\2\0\x0b"s)}});
     }},
    {kMaxDefinitions,
     [](std::uint32_t count) {
       Encoder exports;
       exports.unsigned_integer(count);
       for (; count > 0; --count) {
         exports.byte(3).byte(count >> 14).byte(count >> 7 & 0x7f).byte(count & 0x7f).raw("\0\0"s);
       }
       return module_of({{SectionId::kExport, exports.take()}});
     }},
    {kMaxFunctionSize,
     [](std::uint32_t size) {
       return module_of(
           {{SectionId::kCode, join_bodies({'\0' + std::string(size - 2, '\1') + '\x0b'})}});
     }},
    {kMaxSegmentElements,
     [](std::uint32_t count) {
       return module_of({{SectionId::kElement, "\1\1\0"s + vector_of(count, "\0"s)}});
     }},
});

}  // namespace

std::string shift_types(std::string_view bytes, std::uint32_t count) {
  const Outline outline(bytes);
  std::vector<Edit> edits;
  for (std::uint32_t index = 0; const Part& part : outline.parts()) {
    if (part.space == Space::kType && part.kind != PartKind::kEntry) {
      edits.push_back({index, encode_as(part, part.value + count)});
    }
    ++index;
  }
  Sections sections(outline.rewrite(std::move(edits)));
  Entries types;
  types.add_all(vector_of(count, "\x60\0\0"s));
  types.add_all(sections.payload(SectionId::kType));
  sections.payload(SectionId::kType) = types.encode();
  return sections.encode();
}

std::optional<std::string> limit_module(std::size_t number) {
  if (number / 2 >= kLimits.size()) return std::nullopt;
  const Limit& limit = kLimits[number / 2];
  return limit.module(limit.most + number % 2);
}

}  // namespace borescope::fuzz
