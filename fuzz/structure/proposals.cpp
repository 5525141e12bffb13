#include "fuzz/structure/proposals.h"

#include <sstream>

#include "core/wasm/encoder.h"

namespace borescope::fuzz {
namespace {

using wasm::Opcode;
using wasm::SectionId;

struct HexSection {
  SectionId id;
  const char* payload;
};

std::string from_hex(const char* text) {
  std::istringstream words(text);
  std::string bytes;
  for (int byte = 0; words >> std::hex >> byte;) bytes += static_cast<char>(byte);
  return bytes;
}

// With one function, of type 0, whose code is `code`.
std::string probe(const char* code, std::initializer_list<HexSection> sections = {},
                  const char* types = "01 60 00 00") {
  wasm::Encoder module;
  module.header().section(SectionId::kType, from_hex(types));
  module.section(SectionId::kFunction, from_hex("01 00"));
  for (const auto& [id, payload] : sections) module.section(id, from_hex(payload));
  const std::string body = '\0' + from_hex(code) + '\x0b';
  return module.section(SectionId::kCode, wasm::Encoder().byte(1).sized(body).bytes()).take();
}

class ProposalFinder {
 public:
  explicit ProposalFinder(const Outline& outline) : outline_(outline) {}

  Proposals find() {
    for (const Part& part : outline_.parts()) visit(part);
    needs(kMultiMemory, outline_.count(Space::kMemory) > 1);
    needs(kReferenceTypes, outline_.count(Space::kTable) > 1);
    needs(kMixedExceptions, used_[std::to_underlying(kLegacyExceptions)] &&
                                used_[std::to_underlying(kExceptionReferences)]);
    return used_;
  }

 private:
  using enum Proposal;

  void needs(Proposal proposal, bool is_needed = true) {
    if (is_needed) used_.set(std::to_underlying(proposal));
  }
  const Part& parent(const Part& part) const { return outline_.parts()[part.parent]; }

  void visit_opcode(Opcode opcode, bool is_constant) {
    const wasm::OpcodeInfo& entry = info(opcode);
    const auto is_in = [&](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
    needs(kSignExtension, is_in(Opcode::kI32Extend8S, Opcode::kI64Extend32S));
    needs(kSimd, entry.prefix == wasm::kSimdPrefix);
    needs(kRelaxedSimd, entry.is_relaxed());
    needs(kThreads, entry.is_atomic());
    needs(kGc, entry.prefix == wasm::kGcPrefix || opcode == Opcode::kRefEq);
    if (entry.prefix == wasm::kMiscPrefix) {
      needs(entry.code < 8 ? kSaturation : entry.code < 15 ? kBulkMemory : kReferenceTypes);
    }
    needs(kReferenceTypes, opcode == Opcode::kSelectTyped ||
                               is_in(Opcode::kTableGet, Opcode::kTableSet) ||
                               is_in(Opcode::kRefNull, Opcode::kRefFunc));
    needs(kTailCalls, entry.text.starts_with("return_call"));
    needs(kFunctionReferences, is_in(Opcode::kCallRef, Opcode::kReturnCallRef) ||
                                   is_in(Opcode::kRefAsNonNull, Opcode::kBrOnNonNull));
    needs(kLegacyExceptions, opcode == Opcode::kTry);
    needs(kExceptionReferences, opcode == Opcode::kTryTable || opcode == Opcode::kThrowRef);
    needs(kExtendedConstants, is_constant && entry.pop_count == 2);
  }

  void visit_heap_type(const Part& part) {
    const auto heap = static_cast<wasm::HeapKind>(part.value);
    needs(kSimd, part.value == 0x7b);
    if (heap < wasm::HeapKind::kExn || heap > wasm::HeapKind::kNoExn) return;
    if (heap == wasm::HeapKind::kExn || heap == wasm::HeapKind::kNoExn) {
      needs(kExceptionReferences);
      needs(kGc, heap == wasm::HeapKind::kNoExn);
    } else if (heap == wasm::HeapKind::kFunc) {
      needs(kReferenceTypes, parent(parent(part)).space != Space::kTable);
    } else {
      needs(heap == wasm::HeapKind::kExtern ? kReferenceTypes : kGc);
    }
  }

  void visit_index(const Part& part) {
    const bool is_one_zero = part.value == 0 && part.size() == 1;
    const bool is_immediate = parent(part).kind == PartKind::kInstruction;
    if (part.space == Space::kMemory && is_immediate) {
      needs(kMultiMemory,
            !is_one_zero || info(static_cast<Opcode>(parent(part).value)).is_access());
    }
    needs(kReferenceTypes, part.space == Space::kTable && is_immediate && !is_one_zero);
    // Before, a constant could read only an imported global.
    needs(kGc, part.space == Space::kGlobal && is_immediate && part.section != SectionId::kCode &&
                   part.value >= imported_globals_);
  }

  void visit(const Part& part) {
    const bool is_in_types = part.section == SectionId::kType;
    switch (part.kind) {
      case PartKind::kSection:
        needs(kTags, part.section == SectionId::kTag);
        return needs(kBulkMemory, part.section == SectionId::kDataCount);
      case PartKind::kEntry:
        if (part.space == Space::kType) current_type_ = part.value;
        if (part.space == Space::kGlobal && part.section == SectionId::kImport) ++imported_globals_;
        needs(kTags, part.space == Space::kTag);
        return needs(kFunctionReferences,
                     part.section == SectionId::kTable && outline_.view(part).starts_with('\x40'));
      case PartKind::kVector:
        // The results are what ends a function's type.
        return needs(kMultiValue, is_in_types && part.next == parent(part).next &&
                                      part.size() > 2 && parent(part).kind == PartKind::kEntry);
      case PartKind::kInstruction:
        return visit_opcode(static_cast<Opcode>(part.value), part.section != SectionId::kCode);
      case PartKind::kValueType:
        return needs(kFunctionReferences, part.value == 0x63 || part.value == 0x64);
      case PartKind::kHeapType:
        return visit_heap_type(part);
      case PartKind::kTypeReference:
        needs(kGc, is_in_types && part.value >= current_type_);
        return needs(parent(part).kind == PartKind::kBlockType ? kMultiValue : kFunctionReferences);
      case PartKind::kFlags:
        return needs(kGc,
                     is_in_types && parent(part).kind == PartKind::kEntry && part.value != 0x60);
      case PartKind::kLimitsFlags:
        needs(kThreads, (part.value & 2) != 0);
        return needs(part.space == Space::kTable ? kTable64 : kMemory64, (part.value & 4) != 0);
      case PartKind::kSize:
        return needs(parent(part).space == Space::kTable ? kTable64 : kMemory64, part.size() > 5);
      case PartKind::kNumber:
        return needs(kBulkMemory, part.section != SectionId::kCode && part.value != 0);
      case PartKind::kIndex:
        return visit_index(part);
      default:
        return;
    }
  }

  const Outline& outline_;
  Proposals used_;
  std::uint64_t current_type_ = 0;
  std::uint64_t imported_globals_ = 0;
};

}  // namespace

const std::vector<FeatureProbe>& proposal_probes() {
  using enum SectionId;
  static const std::vector<FeatureProbe> probes = {
      {"sign-extension", probe("41 00 c0 1a")},
      {"saturating-conversions", probe("00 fc 00 1a")},
      {"multi-value", probe("00", {}, "01 60 00 02 7f 7f")},
      {"bulk-memory", probe("00 fc 0b 00", {{kMemory, "01 00 00"}})},
      {"reference-types", probe("d0 6f d1 1a")},
      {"simd", probe("41 00 fd 0f 1a")},
      {"relaxed-simd", probe("41 00 fd 0f fd 81 02 1a")},
      {"threads", probe("41 00 fe 10 02 00 1a", {{kMemory, "01 03 01 01"}})},
      {"tail-calls", probe("12 00")},
      {"extended-constants", probe("", {{kGlobal, "01 7f 00 41 00 41 00 6a 0b"}})},
      {"multi-memory", probe("3f 01 1a", {{kMemory, "02 00 00 00 00"}})},
      {"memory64", probe("3f 00 50 1a", {{kMemory, "01 04 00"}})},
      {"table64", probe("fc 10 00 50 1a", {{kTable, "01 70 04 00"}})},
      {"tags", probe("08 00", {{kTag, "01 00 00"}})},
      {"legacy-exceptions", probe("06 40 19 0b")},
      {"exception-references", probe("02 69 1f 40 01 03 00 0b 00 0b 0a")},
      {"mixed-exceptions", probe("06 40 19 0b 1f 40 00 0b")},
      {"function-references", probe("d0 00 d4 14 00")},
      {"gc", probe("fb 01 01 41 00 fb 1c d3 1a", {}, "02 60 00 00 4e 01 5f 00")},
  };
  return probes;
}

const std::vector<FeatureProbe>& later_proposal_probes() {
  using enum SectionId;
  static const std::vector<FeatureProbe> probes = {
      {"wide-arithmetic",
       probe("00 fc 15 1a 1a"),
       {"opcode 0xfc 0x13", "opcode 0xfc 0x14", "opcode 0xfc 0x15", "opcode 0xfc 0x16"}},
      {"custom-page-sizes", probe("", {{kMemory, "01 08 00 00"}}), {"flags of limits, found 0x0"}},
      {"half-precision",
       probe("00 fd a0 02 1a"),
       {"opcode 0xfd 0x12", "opcode 0xfd 0x13", "opcode 0xfd 0x14", "opcode 0xfc 0x3"}},
      {"stack-switching",
       probe("", {}, "02 60 00 00 5d 00"),
       {"found 0x5d", "found 0x68", "found 0x75", "opcode 0xe", "type to have no results"}},
      {"string-references",
       probe("d0 67 1a"),
       {"opcode 0xfb 0x8", "opcode 0xfb 0x9", "opcode 0xfb 0xa", "opcode 0xfb 0xb",
        "type, found 0x6", "id, found 0x0e"}},
      {"shared-everything",
       probe("", {}, "02 60 00 00 65 5f 00"),
       {"found 0x65", "opcode 0xfe", "mutability of 0 or 1, found 0x0", "not shared"}},
      {"custom-descriptors",
       probe("d0 62 00 1a"),
       {"found 0x62", "found 0x4c", "found 0x4d", "opcode 0xfb 0x2", "import, found 0x20"}},
      {"compact-imports",
       from_hex("00 61 73 6d 01 00 00 00 02 05 01 00 00 7f 00"),
       {"import, found 0x7e", "import, found 0x7f"}},
  };
  return probes;
}

std::string dead_code_probe() {
  return probe("00 42 00 45 1a");
}

Proposals proposals_used(const Outline& outline) {
  return ProposalFinder(outline).find();
}

}  // namespace borescope::fuzz
