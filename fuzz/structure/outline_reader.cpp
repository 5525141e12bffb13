#include <algorithm>

#include "fuzz/structure/outline.h"

namespace borescope::fuzz {

using wasm::Immediates;
using wasm::Opcode;
using wasm::SectionId;

// Once lost, it reads nothing more until the end of the innermost length.
class OutlineReader {
 public:
  explicit OutlineReader(Outline& outline)
      : outline_(outline), parts_(outline.parts_), end_(outline.bytes_.size()) {}

  void module() {
    parts_.reserve(std::min<std::size_t>(end_ * 2, 4096));
    group(kModule, 0, [&] {
      bytes(4);
      bytes(4);
      while (has_more()) section();
      rest();
    });
  }

 private:
  using enum PartKind;

  bool has_more() const { return !is_lost_ && at_ < end_; }
  std::uint8_t peek() const { return has_more() ? outline_.bytes_[at_] : 0; }

  void leaf(PartKind kind, std::uint32_t size, std::uint64_t value, Space space = Space::kNone) {
    is_lost_ = is_lost_ || size > end_ - at_;
    if (is_lost_) return;
    const auto next = static_cast<std::uint32_t>(parts_.size() + 1);
    parts_.push_back({kind, space, section_, at_, at_ + size, parent_, next, value});
    at_ += size;
  }

  template <typename Read>
  void group(PartKind kind, std::uint64_t value, Read read, Space space = Space::kNone) {
    if (is_lost_) return;
    const auto index = static_cast<std::uint32_t>(parts_.size());
    leaf(kind, 0, value, space);
    const std::uint32_t outer = std::exchange(parent_, index);
    read();
    parent_ = outer;
    parts_[index].end = at_;
    parts_[index].next = parts_.size();
  }

  void bytes(std::uint32_t size) { leaf(kBytes, size, 0); }
  void rest() {
    is_lost_ = false;
    if (at_ < end_) bytes(end_ - at_);
  }

  std::uint8_t flags(PartKind kind = kFlags, Space space = Space::kNone) {
    const std::uint8_t value = peek();
    leaf(kind, 1, value, space);
    return value;
  }

  struct Integer {
    std::uint64_t value = 0;
    std::uint32_t size = 0;  // Past the end, if it is cut short.
    bool has_sign = false;
  };
  Integer look(std::uint32_t from) const {
    Integer found;
    for (std::uint8_t next = 0x80; next >= 0x80; ++found.size) {
      if (from + found.size >= end_) return {0, found.size + 1};
      next = outline_.bytes_[from + found.size];
      if (found.size < 10) found.value |= std::uint64_t{next & 0x7fU} << 7 * found.size;
      found.has_sign = (next & 0x40) != 0;
    }
    return found;
  }

  std::uint64_t integer(PartKind kind, Space space = Space::kNone) {
    Integer found = look(at_);
    if (kind == kConstant && found.has_sign && found.size < 10) {
      found.value |= ~std::uint64_t{0} << 7 * found.size;
    }
    leaf(kind, found.size, found.value, space);
    return is_lost_ ? 0 : found.value;
  }
  void index(Space space) { integer(kIndex, space); }

  template <typename Read>
  void sized(Read read) {
    group(kSized, 0, [&] {
      const std::uint64_t size = integer(kLength);
      if (is_lost_) return;
      const std::uint32_t outer =
          std::exchange(end_, at_ + std::min<std::uint64_t>(size, end_ - at_));
      read();
      rest();
      end_ = outer;
    });
  }

  template <typename Read>
  void vector(Read read, Space space = Space::kNone) {
    group(kVector, 0, [&] {
      for (auto left = integer(kCount); left > 0 && has_more(); --left) {
        group(kEntry, define(space), read, space);
      }
    });
  }

  std::uint32_t define(Space space) { return outline_.counts_[static_cast<std::size_t>(space)]++; }
  // For an entry whose space shows only inside it.
  void defines(Space space, std::uint32_t index) {
    parts_[parent_].space = space;
    parts_[parent_].value = index;
  }

  void name() {
    sized([&] { leaf(kName, end_ - at_, 0); });
  }

  void heap_type() {
    const Integer found = look(at_);
    if (found.has_sign) return leaf(kHeapType, found.size, found.value & 0x7f);
    integer(kTypeReference, Space::kType);
  }

  void value_type() {
    group(kValueType, peek(), [&] {
      if (peek() == 0x63 || peek() == 0x64) flags();
      heap_type();
    });
  }

  void block_type() {
    group(kBlockType, peek(), [&] { peek() > 0x40 && peek() < 0x80 ? value_type() : heap_type(); });
  }

  void access() {
    if ((integer(kNumber) & 0x40) != 0) index(Space::kMemory);
    integer(kSize);
  }

  void indices(std::initializer_list<Space> spaces) {
    for (const Space space : spaces) index(space);
  }

  void immediates(Immediates kind) {
    using enum Space;
    switch (kind) {
      case Immediates::kNone:
        return;
      case Immediates::kBlock:
        return block_type();
      case Immediates::kTryTable:
        block_type();
        return vector([&] { flags() < 2 ? indices({kTag, kLabel}) : index(kLabel); });
      case Immediates::kLabelTable:
        vector([&] { index(kLabel); });
        [[fallthrough]];
      case Immediates::kLabel:
        return index(kLabel);
      case Immediates::kBranchCast:
        flags();
        index(kLabel);
        heap_type();
        [[fallthrough]];
      case Immediates::kHeapType:
      case Immediates::kCastType:
        return heap_type();
      case Immediates::kFunction:
        return index(kFunction);
      case Immediates::kLocal:
        return index(kLocal);
      case Immediates::kGlobal:
        return index(kGlobal);
      case Immediates::kTable:
        return index(kTable);
      case Immediates::kTag:
        return index(kTag);
      case Immediates::kType:
        return index(kType);
      case Immediates::kData:
        return index(kData);
      case Immediates::kElement:
        return index(kElement);
      case Immediates::kMemory:
        return index(kMemory);
      case Immediates::kTypeAndTable:
        return indices({kType, kTable});
      case Immediates::kField:
        return indices({kType, kField});
      case Immediates::kTypeAndCount:
        index(kType);
        integer(kNumber);
        return;
      case Immediates::kTypeAndData:
        return indices({kType, kData});
      case Immediates::kTypeAndElement:
        return indices({kType, kElement});
      case Immediates::kElementAndTable:
        return indices({kElement, kTable});
      case Immediates::kTwoTypes:
        return indices({kType, kType});
      case Immediates::kTwoTables:
        return indices({kTable, kTable});
      case Immediates::kTwoMemories:
        return indices({kMemory, kMemory});
      case Immediates::kDataAndMemory:
        return indices({kData, kMemory});
      case Immediates::kAccess:
        return access();
      case Immediates::kLaneAccess:
        access();
        [[fallthrough]];
      case Immediates::kLane:
      case Immediates::kZeroByte:
        flags();
        return;
      case Immediates::kI32:
      case Immediates::kI64:
        integer(kConstant);
        return;
      case Immediates::kF32:
        return bytes(4);
      case Immediates::kF64:
        return bytes(8);
      case Immediates::kV128:
      case Immediates::kShuffle:
        return bytes(16);
      case Immediates::kValueTypes:
        return vector([&] { value_type(); });
    }
  }

  std::optional<Opcode> instruction() {
    const bool has_prefix = peek() >= wasm::kGcPrefix && peek() <= wasm::kAtomicPrefix;
    const Integer code = has_prefix ? look(at_ + 1) : Integer{peek()};
    const std::optional<Opcode> opcode = wasm::find_opcode(has_prefix ? peek() : 0, code.value);
    is_lost_ = is_lost_ || !opcode;
    if (is_lost_) return std::nullopt;
    group(kInstruction, std::to_underlying(*opcode), [&] {
      leaf(kOpcode, 1 + code.size, std::to_underlying(*opcode));
      immediates(info(*opcode).immediates);
    });
    return opcode;
  }

  void code(bool stops_at_end) {
    group(kCode, 0, [&] {
      while (has_more() && (instruction() != Opcode::kEnd || !stops_at_end)) {
      }
    });
  }
  void constant() { code(true); }

  void field() {
    value_type();
    flags();
  }

  void defined_type() {
    if (peek() == 0x4f || peek() == 0x50) {
      flags();
      vector([&] { index(Space::kType); });
    }
    const std::uint8_t form = flags();
    if (form == 0x5e) return field();
    if (form == 0x5f) return vector([&] { field(); });
    vector([&] { value_type(); });
    vector([&] { value_type(); });
  }

  void recursion_group() {
    if (peek() != 0x4e) {
      defines(Space::kType, define(Space::kType));
      return defined_type();
    }
    flags();
    vector([&] { defined_type(); }, Space::kType);
  }

  void external_type(Space space) {
    if (space == Space::kGlobal) return field();
    if (space == Space::kTag) flags();
    if (space == Space::kTag || space == Space::kFunction) return index(Space::kType);
    if (space == Space::kTable) value_type();
    const bool has_maximum = (flags(kLimitsFlags, space) & 1) != 0;
    integer(kSize);
    if (has_maximum) integer(kSize);
  }

  Space external_kind() {
    const std::uint8_t kind = flags();
    is_lost_ = is_lost_ || kind > std::to_underlying(Space::kTag);
    return is_lost_ ? Space::kNone : static_cast<Space>(kind);
  }

  void import_entry() {
    name();
    name();
    const Space space = external_kind();
    defines(space, define(space));
    external_type(space);
    next_body_ = outline_.count(Space::kFunction);
  }

  void definition(Space space) {
    const bool is_filled_table = space == Space::kTable && peek() == 0x40;
    if (is_filled_table) {
      flags();
      flags();
    }
    external_type(space);
    if (is_filled_table || space == Space::kGlobal) constant();
  }

  std::uint64_t segment_header(Space target) {
    const std::uint64_t mode = integer(kNumber);
    if ((mode & 3) == 2) index(target);
    if ((mode & 1) == 0) constant();
    return mode;
  }

  void element_segment() {
    const std::uint64_t mode = segment_header(Space::kTable);
    const bool has_expressions = (mode & 4) != 0;
    if ((mode & 3) != 0) has_expressions ? value_type() : static_cast<void>(flags());
    vector([&] { has_expressions ? constant() : index(Space::kFunction); });
  }

  void body() {
    defines(Space::kFunction, next_body_++);
    sized([&] {
      vector([&] {
        integer(kNumber);
        value_type();
      });
      code(false);
    });
  }

  void payload() {
    const auto definitions = [&](Space space) { vector([&] { definition(space); }, space); };
    switch (section_) {
      case SectionId::kCustom:
        return name();
      case SectionId::kType:
        return vector([&] { recursion_group(); });
      case SectionId::kImport:
        return vector([&] { import_entry(); });
      case SectionId::kFunction:
        return definitions(Space::kFunction);
      case SectionId::kTable:
        return definitions(Space::kTable);
      case SectionId::kMemory:
        return definitions(Space::kMemory);
      case SectionId::kGlobal:
        return definitions(Space::kGlobal);
      case SectionId::kTag:
        return definitions(Space::kTag);
      case SectionId::kExport:
        return vector([&] {
          name();
          index(external_kind());
        });
      case SectionId::kStart:
        return index(Space::kFunction);
      case SectionId::kElement:
        return vector([&] { element_segment(); }, Space::kElement);
      case SectionId::kDataCount:
        // As the index after the last, it shrinks when a segment goes.
        return index(Space::kData);
      case SectionId::kCode:
        return vector([&] { body(); });
      case SectionId::kData:
        return vector(
            [&] {
              segment_header(Space::kMemory);
              sized([] {});
            },
            Space::kData);
    }
  }

  void section() {
    section_ = static_cast<SectionId>(peek());
    group(kSection, peek(), [&] {
      flags();
      sized([&] { payload(); });
    });
  }

  Outline& outline_;
  std::vector<Part>& parts_;
  std::uint32_t at_ = 0;
  std::uint32_t end_;
  std::uint32_t parent_ = 0;
  std::uint32_t next_body_ = 0;
  SectionId section_ = SectionId::kCustom;
  bool is_lost_ = false;
};

Outline::Outline(std::string_view bytes) : bytes_(bytes) {
  OutlineReader(*this).module();
}

}  // namespace borescope::fuzz
