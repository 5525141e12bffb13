#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/wasm/module.h"
#include "core/wasm/opcode.h"

namespace borescope::fuzz {

enum class PartKind : std::uint8_t {
  // These hold other parts.
  kModule,
  kSection,      // Its id, and a kSized.
  kSized,        // A kLength, and what it spans.
  kVector,       // A kCount, and entries.
  kEntry,        // With a space, it defines the index that is its value.
  kCode,         // Instructions.
  kInstruction,  // Its value is the Opcode.
  kValueType,    // Its value is the first byte.
  kBlockType,
  // These do not.
  kLength,
  kCount,
  kOpcode,
  kFlags,        // One byte.
  kLimitsFlags,  // The same, with the space of the memory or table.
  kIndex,
  kTypeReference,  // An index of a type, written with a sign.
  kHeapType,       // An abstract one, whose value is its byte.
  kNumber,         // An alignment, a segment's flags or a count of locals or operands.
  kSize,           // A limit or an offset, of up to 64 bits.
  kConstant,
  kName,
  kBytes,  // Also whatever could not be understood.
};

enum class Space : std::uint8_t {
  kFunction,  // The first five are as in wasm::ExternalKind.
  kTable,
  kMemory,
  kGlobal,
  kTag,
  kType,
  kElement,
  kData,
  kLocal,
  kLabel,
  kField,
  kNone,
};

struct Part {
  PartKind kind = PartKind::kBytes;
  Space space = Space::kNone;
  wasm::SectionId section = wasm::SectionId::kCustom;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t parent = 0;
  std::uint32_t next = 0;  // The first part that is not inside it.
  std::uint64_t value = 0;

  std::uint32_t size() const { return end - begin; }
};

struct Edit {
  std::uint32_t part = 0;
  std::string bytes;      // In its place.
  int added_entries = 0;  // To the vector that holds it.
};

// Every field of a module, in order, with what it means. Unlike the decoder it judges nothing, so
// it also sees into a module that is malformed. It must not outlive the bytes.
class Outline {
 public:
  explicit Outline(std::string_view bytes);

  const std::vector<Part>& parts() const { return parts_; }
  std::string_view bytes() const { return bytes_; }
  std::string_view view(const Part& part) const { return bytes_.substr(part.begin, part.size()); }
  std::uint32_t count(Space space) const { return counts_[static_cast<std::size_t>(space)]; }
  std::vector<std::uint32_t> children(std::uint32_t part) const;

  // The module with these edits, and with the lengths and counts around them written anew.
  std::string rewrite(std::vector<Edit> edits) const;
  // The edits that take out an entry or a section, and renumber what follows it.
  std::vector<Edit> removal(std::uint32_t part) const;

 private:
  friend class OutlineReader;

  void write(std::uint32_t index, std::span<const Edit>& edits, std::string& out) const;

  std::string_view bytes_;
  std::vector<Part> parts_;
  std::array<std::uint32_t, static_cast<std::size_t>(Space::kNone) + 1> counts_{};
};

// A value for an integer part, in its shortest form.
std::string encode_as(const Part& part, std::uint64_t value);

}  // namespace borescope::fuzz
