#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/wasm/byte_reader.h"
#include "core/wasm/module.h"
#include "core/wasm/opcode.h"

namespace borescope::wasm {

// With neither member, the block takes and leaves nothing.
struct BlockType {
  std::optional<ValueType> result;
  std::optional<std::uint32_t> type_index;
};

enum class CatchKind : std::uint8_t { kCatch, kCatchRef, kCatchAll, kCatchAllRef };

struct CatchClause {
  CatchKind kind = CatchKind::kCatch;
  std::uint32_t tag = 0;
  std::uint32_t label = 0;  // Counted from outside the try_table.

  bool has_tag() const { return kind == CatchKind::kCatch || kind == CatchKind::kCatchRef; }
  bool has_reference() const {
    return kind == CatchKind::kCatchRef || kind == CatchKind::kCatchAllRef;
  }
};

// `Immediates` says which members an opcode sets. The others keep earlier values.
struct Instruction {
  Opcode opcode = Opcode::kNop;
  std::uint32_t offset = 0;  // In the module.
  std::uint32_t size = 0;
  std::uint32_t index = 0;
  std::uint32_t second_index = 0;
  std::uint32_t memory = 0;
  std::uint8_t alignment_log2 = 0;
  std::uint8_t lane = 0;
  std::uint64_t address_offset = 0;
  std::uint64_t bits = 0;
  std::array<std::uint8_t, 16> vector{};
  ValueType type;
  ValueType source_type;
  BlockType block;
  std::vector<std::uint32_t> labels;
  std::vector<CatchClause> catches;
};

// Reads one instruction. Checks its encoding and the indices inside value types, and no more.
void read_instruction(ByteReader& reader, std::uint32_t type_count, Instruction& instruction);

struct LocalGroup {
  std::uint32_t count = 0;
  ValueType type;
};

// Reads the declarations that start a function's body.
std::vector<LocalGroup> read_local_groups(ByteReader& reader, std::uint32_t type_count);

// Walks instructions without type checking: `while (const Instruction* next = reader.next())`.
class InstructionReader {
 public:
  // Over a constant expression, or any other run of whole instructions.
  InstructionReader(const Module& module, ByteRange instructions);
  // Over the body of a function that is not imported.
  InstructionReader(const Module& module, const Function& function);

  // Null at the end of the range or after an error. The next call overwrites the instruction.
  const Instruction* next();

  std::uint32_t offset() const { return reader_.offset(); }
  const std::vector<LocalGroup>& local_groups() const { return local_groups_; }
  const std::optional<ModuleError>& error() const { return reader_.error(); }

 private:
  ByteReader reader_;
  std::uint32_t type_count_;
  std::vector<LocalGroup> local_groups_;
  Instruction instruction_;
};

}  // namespace borescope::wasm
