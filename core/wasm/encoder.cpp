#include "core/wasm/encoder.h"

namespace borescope::wasm {

Encoder& Encoder::header() {
  return raw({"\0asm\1\0\0\0", 8});
}

Encoder& Encoder::byte(std::uint8_t value) {
  bytes_ += static_cast<char>(value);
  return *this;
}

Encoder& Encoder::raw(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Encoder& Encoder::fixed(std::uint64_t value, int size) {
  for (int index = 0; index < size; ++index) byte(value >> (8 * index));
  return *this;
}

Encoder& Encoder::unsigned_integer(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) byte(value | 0x80);
  return byte(value);
}

Encoder& Encoder::signed_integer(std::int64_t value) {
  for (; value >= 0x40 || value < -0x40; value >>= 7) byte(value | 0x80);
  return byte(value & 0x7f);
}

Encoder& Encoder::sized(std::string_view bytes) {
  return unsigned_integer(bytes.size()).raw(bytes);
}

Encoder& Encoder::section(SectionId id, std::string_view payload) {
  return byte(static_cast<std::uint8_t>(id)).sized(payload);
}

Encoder& Encoder::type(ValueType type) {
  if (type.is_packed()) return byte(type == kI8 ? 0x78 : 0x77);
  if (!type.is_reference()) return byte(0x80 - static_cast<int>(type.kind()));
  if (type.has_type_index() || !type.is_nullable()) byte(type.is_nullable() ? 0x63 : 0x64);
  return heap_type(type);
}

Encoder& Encoder::heap_type(ValueType reference) {
  if (reference.has_type_index()) return signed_integer(reference.type_index());
  return byte(static_cast<std::uint8_t>(reference.heap()));
}

Encoder& Encoder::types(std::span<const ValueType> types) {
  unsigned_integer(types.size());
  for (const ValueType each : types) type(each);
  return *this;
}

Encoder& Encoder::defined_type(const DefinedType& type) {
  if (type.supertype || !type.is_final) {
    byte(type.is_final ? 0x4f : 0x50).byte(type.supertype ? 1 : 0);
    if (type.supertype) unsigned_integer(*type.supertype);
  }
  if (type.form == TypeForm::kFunction) return byte(0x60).types(type.params).types(type.results);
  if (type.form == TypeForm::kStruct) {
    byte(0x5f).unsigned_integer(type.fields.size());
  } else {
    byte(0x5e);
  }
  for (const FieldType& field : type.fields) this->type(field.type).byte(field.is_mutable);
  return *this;
}

Encoder& Encoder::limits(const Limits& limits) {
  byte((limits.maximum ? 1 : 0) | (limits.is_shared ? 2 : 0) | (limits.is_64 ? 4 : 0));
  unsigned_integer(limits.minimum);
  return limits.maximum ? unsigned_integer(*limits.maximum) : *this;
}

Encoder& Encoder::opcode(Opcode opcode) {
  const OpcodeInfo& entry = info(opcode);
  return entry.prefix == 0 ? byte(entry.code) : byte(entry.prefix).unsigned_integer(entry.code);
}

Encoder& Encoder::block_type(const BlockType& block) {
  if (block.type_index) return signed_integer(*block.type_index);
  return block.result ? type(*block.result) : byte(0x40);
}

Encoder& Encoder::access(const Instruction& instruction) {
  if (instruction.memory == 0) {
    byte(instruction.alignment_log2);
  } else {
    byte(instruction.alignment_log2 | 0x40).unsigned_integer(instruction.memory);
  }
  return unsigned_integer(instruction.address_offset);
}

Encoder& Encoder::instruction(const Instruction& instruction) {
  opcode(instruction.opcode);
  switch (info(instruction.opcode).immediates) {
    case Immediates::kNone:
      break;
    case Immediates::kZeroByte:
      return byte(0);
    case Immediates::kBlock:
      return block_type(instruction.block);
    case Immediates::kTryTable:
      block_type(instruction.block).unsigned_integer(instruction.catches.size());
      for (const CatchClause& clause : instruction.catches) {
        byte(static_cast<std::uint8_t>(clause.kind));
        if (clause.has_tag()) unsigned_integer(clause.tag);
        unsigned_integer(clause.label);
      }
      break;
    case Immediates::kLabelTable:
      unsigned_integer(instruction.labels.size());
      for (const std::uint32_t label : instruction.labels) unsigned_integer(label);
      return unsigned_integer(instruction.index);
    case Immediates::kBranchCast:
      byte((instruction.source_type.is_nullable() ? 1 : 0) |
           (instruction.type.is_nullable() ? 2 : 0));
      unsigned_integer(instruction.index);
      return heap_type(instruction.source_type).heap_type(instruction.type);
    case Immediates::kLabel:
    case Immediates::kFunction:
    case Immediates::kLocal:
    case Immediates::kGlobal:
    case Immediates::kTable:
    case Immediates::kTag:
    case Immediates::kType:
    case Immediates::kData:
    case Immediates::kElement:
      return unsigned_integer(instruction.index);
    case Immediates::kTypeAndTable:
    case Immediates::kField:
    case Immediates::kTypeAndCount:
    case Immediates::kTypeAndData:
    case Immediates::kTypeAndElement:
    case Immediates::kElementAndTable:
    case Immediates::kTwoTypes:
    case Immediates::kTwoTables:
      return unsigned_integer(instruction.index).unsigned_integer(instruction.second_index);
    case Immediates::kTwoMemories:
      return unsigned_integer(instruction.memory).unsigned_integer(instruction.second_index);
    case Immediates::kMemory:
      return unsigned_integer(instruction.memory);
    case Immediates::kDataAndMemory:
      return unsigned_integer(instruction.index).unsigned_integer(instruction.memory);
    case Immediates::kAccess:
      return access(instruction);
    case Immediates::kLaneAccess:
      return access(instruction).byte(instruction.lane);
    case Immediates::kLane:
      return byte(instruction.lane);
    case Immediates::kI32:
      return signed_integer(static_cast<std::int32_t>(instruction.bits));
    case Immediates::kI64:
      return signed_integer(static_cast<std::int64_t>(instruction.bits));
    case Immediates::kF32:
      return fixed(instruction.bits, 4);
    case Immediates::kF64:
      return fixed(instruction.bits, 8);
    case Immediates::kV128:
    case Immediates::kShuffle:
      for (const std::uint8_t each : instruction.vector) byte(each);
      break;
    case Immediates::kHeapType:
    case Immediates::kCastType:
      return heap_type(instruction.type);
    case Immediates::kValueTypes:
      return byte(1).type(instruction.type);
  }
  return *this;
}

}  // namespace borescope::wasm
