#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/wasm/instruction.h"
#include "core/wasm/module.h"

namespace borescope::wasm {

// Appends the pieces of the binary format to a string, in their shortest encoding.
class Encoder {
 public:
  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

  Encoder& header();
  Encoder& byte(std::uint8_t value);
  Encoder& raw(std::string_view bytes);
  Encoder& unsigned_integer(std::uint64_t value);
  Encoder& signed_integer(std::int64_t value);
  // A length and the bytes: a name, a body or a data segment's contents.
  Encoder& sized(std::string_view bytes);
  Encoder& section(SectionId id, std::string_view payload);

  Encoder& type(ValueType type);
  Encoder& heap_type(ValueType reference);
  Encoder& types(std::span<const ValueType> types);
  // Without the header of its recursion group.
  Encoder& defined_type(const DefinedType& type);
  Encoder& limits(const Limits& limits);

  // Without immediates.
  Encoder& opcode(Opcode opcode);
  Encoder& instruction(const Instruction& instruction);

 private:
  Encoder& fixed(std::uint64_t value, int size);
  Encoder& block_type(const BlockType& block);
  Encoder& access(const Instruction& instruction);

  std::string bytes_;
};

}  // namespace borescope::wasm
