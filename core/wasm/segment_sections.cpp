#include <fmt/format.h>

#include "core/wasm/module_limits.h"
#include "core/wasm/section_decoder.h"

namespace borescope::wasm {
namespace {

constexpr std::uint32_t kIsNotActive = 1;
constexpr std::uint32_t kHasIndexOrIsDeclarative = 2;
constexpr std::uint32_t kHasExpressions = 4;

std::uint32_t read_segment_flags(ByteReader& reader, std::uint32_t highest) {
  const std::uint32_t start = reader.offset();
  const std::uint32_t flags = reader.u32("a segment's flags");
  if (flags > highest) {
    reader.fail(Fault::kMalformed, start,
                fmt::format("expected segment flags of at most {}, found {}", highest, flags));
  }
  return flags;
}

// Reads the table or memory of an active segment into `index`, and returns its address type.
template <typename Target>
ValueType read_target(ByteReader& reader, std::uint32_t flags, const std::vector<Target>& targets,
                      const char* what, std::uint32_t& index) {
  const std::uint32_t start = reader.offset();
  index = (flags & kHasIndexOrIsDeclarative) != 0 ? reader.u32(what) : 0;
  if (index < targets.size()) return targets[index].limits.address_type();
  reader.fail(Fault::kInvalid, start,
              fmt::format("expected {} below {}, found {}", what, targets.size(), index));
  return kI32;
}

}  // namespace

void SectionDecoder::read_element_segment() {
  const std::uint32_t start = reader_.offset();
  const std::uint32_t flags = read_segment_flags(reader_, 7);
  ElementSegment segment;
  if ((flags & kIsNotActive) == 0) {
    segment.offset =
        read_constant(read_target(reader_, flags, module_.tables, "a table index", segment.table));
  } else {
    const bool is_declarative = (flags & kHasIndexOrIsDeclarative) != 0;
    segment.mode = is_declarative ? SegmentMode::kDeclarative : SegmentMode::kPassive;
  }

  const bool has_expressions = (flags & kHasExpressions) != 0;
  segment.type = kFuncRef.with_nullable(has_expressions);
  if ((flags & (kIsNotActive | kHasIndexOrIsDeclarative)) != 0) {
    if (has_expressions) {
      segment.type = reader_.reference_type(type_count());
    } else {
      reader_.flags(0, "an element kind of 0");
    }
  }
  if (reader_.ok() && segment.mode == SegmentMode::kActive &&
      !module_.is_subtype(segment.type, module_.tables[segment.table].type)) {
    reader_.fail(
        Fault::kInvalid, start,
        fmt::format("expected elements of the table's type {}, found {}",
                    to_string(module_.tables[segment.table].type), to_string(segment.type)));
  }

  for (auto left = reader_.count("elements", kMaxSegmentElements); left > 0; --left) {
    if (has_expressions) {
      segment.expressions.push_back(read_constant(segment.type));
    } else {
      segment.functions.push_back(read_index(module_.functions.size(), "a function index"));
    }
    if (!reader_.ok()) return;
  }
  for (const std::uint32_t index : segment.functions) module_.functions[index].is_declared = true;
  keep(module_.elements, std::move(segment));
}

void SectionDecoder::read_data_segment() {
  const std::uint32_t flags = read_segment_flags(reader_, 2);
  DataSegment segment;
  if ((flags & kIsNotActive) == 0) {
    segment.offset = read_constant(
        read_target(reader_, flags, module_.memories, "a memory index", segment.memory));
  } else {
    segment.mode = SegmentMode::kPassive;
  }
  segment.bytes = reader_.range(reader_.u32("a segment's size"), "a data segment");
  keep(module_.data, segment);
}

}  // namespace borescope::wasm
