#include <algorithm>

#include "core/wasm/encoder.h"
#include "core/wasm/module_limits.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/structure/outline.h"

namespace borescope::fuzz {
namespace {

using wasm::Encoder;
using wasm::SectionId;

class FieldBreaker {
 public:
  FieldBreaker(const Outline& outline, Random& random)
      : outline_(outline), parts_(outline.parts()), random_(random) {}

  // The kind is chosen before the part, or indices and opcodes would crowd out the rest.
  std::optional<std::uint32_t> choose_part(wasm::ByteRange within) {
    const auto sort_of = [](const Part& part) {
      return static_cast<int>(part.kind) * 16 + (static_cast<int>(part.section) & 15);
    };
    std::array<std::uint32_t, (static_cast<std::size_t>(kBytes) + 1) * 16> counts{};
    std::vector<int> sorts;
    for (const Part& part : parts_) {
      if (within.contains(part.begin) && counts[sort_of(part)]++ == 0)
        sorts.push_back(sort_of(part));
    }
    if (sorts.empty()) return std::nullopt;
    const int sort = random_.pick(sorts);
    std::uint32_t left = random_.below(counts[sort]);
    return std::ranges::find_if(parts_,
                                [&](const Part& part) {
                                  return within.contains(part.begin) && sort_of(part) == sort &&
                                         left-- == 0;
                                }) -
           parts_.begin();
  }

  std::vector<Edit> edits(std::uint32_t index) {
    const Part& part = parts_[index];
    const std::string old(outline_.view(part));
    switch (part.kind) {
      case kModule:
        return {{index, random_.one_in(4) ? old.substr(0, random_.below(old.size()))
                                          : old + custom_section()}};
      case kSection:
        return move_section(index);
      case kSized:
        return {{index, resized(index)}};
      case kEntry:
        if (random_.one_in(2)) return repeat(index);
        return random_.one_in(2) ? outline_.removal(index) : std::vector<Edit>{{index, "", -1}};
      case kVector:
        return {{index, random_.one_in(2) ? std::string(1, '\0') : like(part)}};
      case kCode:
        return {{index, random_.one_in(2) ? any_instruction() + old : like(part)}};
      case kInstruction:
        if (random_.one_in(4)) return repeat(index);
        return {
            {index, random_.pick<std::string>({"", any_instruction(), old + any_instruction()})}};
      case kValueType:
      case kBlockType:
        return {{index, other_type(part)}};
      case kOpcode:
        return {{index, other_opcode(part)}};
      case kName:
        if (random_.one_in(8))
          return {{index, old + std::string(random_.pick({20, 60, 200}), 'n')}};
        return {{index, random_.one_in(3) ? like(part) : old + other_character()}};
      case kBytes:
        return {{index, other_bytes(old)}};
      case kLimitsFlags:
        return other_limits(index);
      default:
        return {{index, random_.one_in(4) ? padded(part) : encode_as(part, other_value(part))}};
    }
  }

 private:
  using enum PartKind;

  // The bytes of another part of its kind.
  std::string like(const Part& part) {
    const auto other = random_.find(parts_.size(), [&](std::uint32_t index) {
      return parts_[index].kind == part.kind && parts_[index].section == part.section;
    });
    return std::string(outline_.view(other ? parts_[*other] : part));
  }

  // Now and then often enough to outgrow an engine's small buffers. Exports get new names.
  std::vector<Edit> repeat(std::uint32_t index) {
    const std::string_view old = outline_.view(parts_[index]);
    const bool renames = parts_[index].section == SectionId::kExport && old.size() > 2;
    Edit edit{index, std::string(old), random_.pick({1, 1, 1, 8, 17, 40})};
    for (int left = edit.added_entries; left > 0; --left) {
      edit.bytes += old;
      if (renames) edit.bytes.end()[1 - std::ssize(old)] = static_cast<char>(random_.below(0x80));
    }
    return {edit};
  }

  std::string resized(std::uint32_t index) {
    const Part& part = parts_[index];
    if (part.next == index + 1) return "";
    std::string contents(outline_.view(part).substr(parts_[index + 1].size()));
    // Mostly between two fields, so that the next one is what is missing.
    const Part& cut = parts_[index + 1 + random_.below(part.next - index - 1)];
    contents.resize(random_.one_in(4)   ? contents.size() + 1
                    : random_.one_in(3) ? random_.below(contents.size())
                                        : cut.end - parts_[index + 1].end);
    return Encoder().sized(contents).take();
  }

  std::vector<Edit> move_section(std::uint32_t index) {
    const std::string old(outline_.view(parts_[index]));
    const std::uint32_t other = random_.pick(outline_.children(0));
    const std::string others(outline_.view(parts_[other]));
    const auto id = static_cast<SectionId>(random_.below(18));
    switch (random_.below(6)) {
      case 0:
        return {{index}};
      case 1:
        return {{other, others + old}};
      case 2:
        return {{index}, {other, others + old}};
      case 3:
        return {{index, Encoder().section(id, {"\0", 1}).raw(old).take()}};
      default:
        const std::string custom = custom_section();
        return {{index, custom + old + (random_.one_in(4) ? custom : "")}};
    }
  }

  // Engines read these, but no fault in one may make a module invalid.
  std::string custom_section() {
    const std::string_view name =
        random_.pick({"name", "name", "sourceMappingURL", "external_debug_info", ".debug_info",
                      "build_id", "metadata.code.branch_hint", "metadata.code.branch_hint",
                      "metadata.code.trace_inst", "metadata.code.compilation_priority",
                      "metadata.code.instr_freq", "metadata.code.call_targets", "producers"});
    Encoder payload;
    if (name.starts_with("metadata")) {
      const int spread = random_.pick({0, 0, 7});
      // For each function, items of an offset and a payload.
      const std::uint32_t functions = random_.below(random_.pick({3, 3, 20}));
      payload.byte(functions);
      for (std::uint32_t function = 0; function < functions; ++function) {
        const std::uint32_t items = random_.below(random_.pick({4, 4, 20}));
        payload.unsigned_integer(function * (random_.one_in(20) ? 0 : 1) << spread).byte(items);
        for (std::uint32_t item = 0; item < items; ++item) {
          payload.unsigned_integer((random_.one_in(30) ? 0 : item + 1) << spread)
              .byte(1)
              .byte(random_.below(random_.one_in(30) ? 3 : 2));
        }
      }
    } else if (name == "name") {
      for (auto left = random_.below(4); left > 0; --left) {
        payload.byte(random_.pick({0, 0, 1, 2, 0x80}))
            .sized(Encoder().sized(other_character()).bytes());
      }
    } else {
      payload.sized(other_character());
    }
    std::string bytes = payload.take();
    if (random_.one_in(3)) bytes = other_bytes(bytes);
    if (random_.one_in(8)) bytes.insert(random_.below(bytes.size()), random_.pick({1, 5}), '\x80');
    if (random_.one_in(4)) bytes.resize(random_.below(bytes.size() + 2));
    return Encoder().section(SectionId::kCustom, Encoder().sized(name).raw(bytes).bytes()).take();
  }

  std::string any_instruction() {
    const auto opcode = static_cast<wasm::Opcode>(random_.below(
        random_.one_in(2) ? wasm::kOpcodeCount : std::to_underlying(wasm::Opcode::kI32Load)));
    return Encoder()
        .instruction({.opcode = opcode,
                      .index = random_.below(3),
                      .type = wasm::kAnyRef,
                      .source_type = wasm::kAnyRef})
        .take();
  }

  std::string other_opcode(const Part& part) {
    const wasm::OpcodeInfo& old = info(static_cast<wasm::Opcode>(part.value));
    if (random_.one_in(2)) {
      const bool keeps_types = random_.one_in(2);
      std::size_t index = random_.below(wasm::kOpcodeCount);
      while (wasm::kOpcodeTable[index].immediates != old.immediates ||
             (keeps_types && wasm::kOpcodeTable[index].pops != old.pops)) {
        index = (index + 1) % wasm::kOpcodeCount;
      }
      return Encoder().opcode(static_cast<wasm::Opcode>(index)).take();
    }
    if (old.prefix != 0 && random_.one_in(2)) {
      const Part code{.kind = kNumber, .value = old.code};
      return static_cast<char>(old.prefix) +
             (random_.one_in(2) ? padded(code) : encode_as(code, other_value(code)));
    }
    if (random_.one_in(2)) return Encoder().byte(random_.bits()).take();
    return Encoder()
        .byte(wasm::kGcPrefix + random_.below(4))
        .unsigned_integer(random_.below(random_.pick({0x80, 0x160})))
        .take();
  }

  std::string other_type(const Part& part) {
    const std::uint32_t type_count = outline_.count(Space::kType);
    if (part.kind == kBlockType && random_.one_in(2)) {
      return Encoder().signed_integer(random_.below(type_count + 1)).take();
    }
    if (random_.one_in(8)) return Encoder().byte(0x5c + random_.below(0x24)).take();
    if (random_.one_in(12)) return "\x63" + std::string(outline_.view(part));
    wasm::ByteReader reader(outline_.bytes(), {part.begin, part.end});
    return Encoder().type(near_type(reader.storage_type(type_count), type_count, random_)).take();
  }

  // Both sides of each rule of UTF-8.
  std::string other_character() {
    return random_.pick({"a",
                         "\x7f",
                         "\x80",
                         "\xbf\x80",
                         "\xc1\xbf",
                         "\xc2\x80",
                         "\xc2",
                         "\xc2\x41",
                         "\xe0\x9f\xbf",
                         "\xe0\xa0\x80",
                         "\xe1\x80",
                         "\xed\x9f\xbf",
                         "\xed\xa0\x80",
                         "\xed\xbf\xbf",
                         "\xee\x80\x80",
                         "\xef\xbb\xbf",
                         "\xf0\x8f\xbf\xbf",
                         "\xf0\x90\x80\x80",
                         "\xf4\x8f\xbf\xbf",
                         "\xf4\x90\x80\x80",
                         "\xf5\x80\x80\x80",
                         "\xf9\x80\x80\x80"});
  }

  std::string other_bytes(std::string bytes) {
    if (bytes.empty()) return bytes;
    bytes[random_.below(bytes.size())] = random_.pick<char>({0, 1, 2, 31, 32, '\x80', '\xff'});
    return bytes;
  }

  std::vector<Edit> other_limits(std::uint32_t index) {
    const Part& flags = parts_[index];
    const std::uint64_t value =
        random_.one_in(2) ? flags.value ^ 1 << random_.below(4) : other_value(flags);
    std::vector<Edit> edits = {{index, encode_as(flags, value)}};
    if (((value ^ flags.value) & 1) == 0 || index + 2 >= parts_.size()) return edits;
    // The maximum comes or goes with its flag.
    const std::string minimum(outline_.view(parts_[index + 1]));
    edits.push_back((value & 1) != 0 ? Edit{index + 1, minimum + minimum} : Edit{index + 2});
    return edits;
  }

  // At greater length, up to the longest that 32 or 64 bits allow and past it.
  std::string padded(const Part& part) {
    std::string bytes = encode_as(part, part.value);
    const bool has_sign = part.kind == kHeapType || part.kind == kConstant;
    const bool is_negative = has_sign && (bytes.back() & 0x40) != 0;
    const std::size_t length = random_.pick({2, 2, 3, 4, 5, 5, 5, 6, 10, 10, 11});
    while (bytes.size() < length) {
      bytes.back() |= '\x80';
      bytes += is_negative ? '\x7f' : '\0';
    }
    if (length % 5 == 0 && random_.one_in(2)) {
      bytes.back() ^= static_cast<char>(1 << random_.below(7));
    }
    return bytes;
  }

  std::uint64_t other_value(const Part& part) {
    if (part.kind == kHeapType)
      return random_.one_in(4) ? random_.below(8) : 0x60 + random_.below(32);
    if (random_.one_in(3)) return part.value + (part.value == 0 || random_.one_in(2) ? 1 : -1);
    if (part.kind == kFlags || part.kind == kLimitsFlags) {
      return random_.one_in(2) ? part.value ^ 1 << random_.below(8) : random_.below(17);
    }
    // A decoder that keeps too few bits takes these for the value itself.
    if (random_.one_in(4)) {
      const std::uint64_t lost = 1ULL << random_.pick({6, 7, 8, 8, 14, 16, 21, 21, 28, 31, 32, 32});
      return part.kind == kTypeReference && random_.one_in(2) ? part.value - lost
                                                              : part.value + lost;
    }
    if (part.kind == kIndex || part.kind == kTypeReference) {
      const std::uint32_t count = part.space < Space::kLocal ? outline_.count(part.space) : 6;
      return random_.one_in(3) ? count : random_.below(count);
    }
    if (random_.one_in(2)) return random_.below(9);
    const std::uint64_t limit = random_.pick<std::uint64_t>(
        {wasm::kMaxFixedArrayLength, wasm::kMaxLocals, wasm::kPageSize, wasm::kMaxSegmentElements,
         INT32_MAX, UINT32_MAX, 1ULL << 48, INT64_MAX, UINT64_MAX});
    return limit + random_.below(2);
  }

  const Outline& outline_;
  const std::vector<Part>& parts_;
  Random& random_;
};

}  // namespace

std::string put_field_off(std::string_view bytes, Random& random, wasm::ByteRange within) {
  const Outline outline(bytes);
  FieldBreaker breaker(outline, random);
  const std::optional<std::uint32_t> part = breaker.choose_part(within);
  return outline.rewrite(part ? breaker.edits(*part) : std::vector<Edit>());
}

}  // namespace borescope::fuzz
