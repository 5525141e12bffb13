#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/wasm/encoder.h"

namespace borescope::recording {

// Writes instructions, in calls that read like the text format.
class Assembler {
  using Opcode = wasm::Opcode;

 public:
  std::size_t size() const { return out_.bytes().size(); }
  std::string take() { return out_.take(); }
  wasm::Encoder& encoder() { return out_; }

  // With immediates that are all indices.
  template <typename... Indices>
  Assembler& op(Opcode opcode, Indices... indices) {
    out_.opcode(opcode);
    (out_.unsigned_integer(indices), ...);
    return *this;
  }
  Assembler& get(std::uint32_t local) { return op(Opcode::kLocalGet, local); }
  Assembler& set(std::uint32_t local) { return op(Opcode::kLocalSet, local); }
  Assembler& tee(std::uint32_t local) { return op(Opcode::kLocalTee, local); }
  Assembler& call(std::uint32_t function) { return op(Opcode::kCall, function); }
  // A block, a loop or an if that takes and leaves nothing.
  Assembler& open(Opcode opcode) { return op(opcode, 0x40); }
  Assembler& end() { return op(Opcode::kEnd); }

  Assembler& i32(std::uint32_t value) {
    out_.opcode(Opcode::kI32Const).signed_integer(static_cast<std::int32_t>(value));
    return *this;
  }
  Assembler& i64(std::uint64_t value) {
    out_.opcode(Opcode::kI64Const).signed_integer(static_cast<std::int64_t>(value));
    return *this;
  }
  // Not for atomics, which must state their alignment.
  Assembler& access(Opcode opcode, std::uint32_t memory, std::uint64_t offset = 0) {
    return memory == 0 ? op(opcode, 0, offset) : op(opcode, 0x40, memory, offset);
  }

  // Between the address type of a memory and i64.
  Assembler& widen(const wasm::Limits& memory) {
    return memory.is_64 ? *this : op(Opcode::kI64ExtendI32U);
  }
  Assembler& narrow(const wasm::Limits& memory) {
    return memory.is_64 ? *this : op(Opcode::kI32WrapI64);
  }

 private:
  wasm::Encoder out_;
};

}  // namespace borescope::recording
