#pragma once

// Modules with GC types and typed references, which WABT cannot assemble.

#include <string>
#include <vector>

#include "core/wasm/encoder.h"

namespace borescope::wasm {

// The indices of its types.
enum GcType : std::uint8_t { kNode, kLabelledNode, kBytes, kNodes, kEntry };

inline Instruction op(Opcode opcode, std::uint32_t index = 0, std::uint32_t second_index = 0) {
  return {.opcode = opcode, .index = index, .second_index = second_index};
}
inline Instruction number(std::int32_t value) {
  return {.opcode = Opcode::kI32Const, .bits = static_cast<std::uint32_t>(value)};
}
inline Instruction typed(Opcode opcode, ValueType type) {
  return {.opcode = opcode, .type = type, .source_type = kAnyRef, .block = {.result = type}};
}

constexpr ValueType kNodeRef = ValueType::defined(kNode, true);

// Function 0 has `body`, gives an i32, and has an i32 and a node as its locals. Function 1 gives 9.
// A node has a number and a next node; data segment 0 is the bytes 1, 2 and 255.
inline std::string gc_module(const std::vector<Instruction>& body) {
  const std::vector<FieldType> node = {{kI32, true}, {kNodeRef, true}};
  Encoder types;
  types.byte(5)
      .defined_type({.form = TypeForm::kStruct, .is_final = false, .fields = node})
      .defined_type({.form = TypeForm::kStruct,
                     .supertype = kNode,
                     .fields = {node[0], node[1], {kI8, true}}})
      .defined_type({.form = TypeForm::kArray, .fields = {{kI8, true}}})
      .defined_type({.form = TypeForm::kArray, .fields = {{kNodeRef, true}}})
      .defined_type({.results = {kI32}});
  Encoder first;
  first.byte(2).byte(1).type(kI32).byte(1).type(kNodeRef);
  for (const Instruction& instruction : body) first.instruction(instruction);
  first.opcode(Opcode::kEnd);
  const std::string second = Encoder().byte(0).instruction(number(9)).opcode(Opcode::kEnd).take();
  return Encoder()
      .header()
      .section(SectionId::kType, types.bytes())
      .section(SectionId::kFunction, Encoder().byte(2).byte(kEntry).byte(kEntry).bytes())
      .section(SectionId::kExport, Encoder().byte(1).sized("nine").byte(0).byte(1).bytes())
      .section(SectionId::kDataCount, Encoder().byte(1).bytes())
      .section(SectionId::kCode, Encoder().byte(2).sized(first.bytes()).sized(second).bytes())
      .section(SectionId::kData, Encoder().byte(1).byte(1).sized("\x01\x02\xff").bytes())
      .take();
}

// Builds a list of the numbers from `count` down to 1, making `garbage` bytes for each, and sums
// it. The newest node is only on the operand stack while the garbage is made.
inline std::string list_with_garbage(std::int32_t count, std::int32_t garbage) {
  using enum Opcode;
  return gc_module({number(count),
                    op(kLocalSet, 0),
                    op(kLoop),
                    op(kLocalGet, 0),
                    op(kLocalGet, 1),
                    op(kStructNew, kNode),
                    number(1),
                    number(garbage),
                    op(kArrayNew, kBytes),
                    op(kDrop),
                    op(kLocalSet, 1),
                    op(kLocalGet, 0),
                    number(1),
                    op(kI32Sub),
                    op(kLocalTee, 0),
                    op(kBrIf, 0),
                    op(kEnd),
                    op(kLoop),
                    op(kLocalGet, 0),
                    op(kLocalGet, 1),
                    op(kStructGet, kNode, 0),
                    op(kI32Add),
                    op(kLocalSet, 0),
                    op(kLocalGet, 0),
                    op(kLocalGet, 1),
                    op(kStructGet, kNode, 1),
                    op(kBrOnNull, 1),
                    op(kLocalSet, 1),
                    op(kDrop),
                    op(kBr, 0),
                    op(kEnd),
                    op(kUnreachable)});
}

}  // namespace borescope::wasm
