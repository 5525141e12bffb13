#include "core/wasm/instruction.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/wasm/module_limits.h"

namespace borescope::wasm {
namespace {

constexpr std::uint8_t kEmptyBlockType = 0x40;
constexpr std::uint32_t kHasMemoryIndex = 0x40;

std::optional<Opcode> read_opcode(ByteReader& reader) {
  const std::uint32_t start = reader.offset();
  const std::uint8_t first = reader.byte("an instruction");
  const bool is_prefix = first >= kGcPrefix && first <= kAtomicPrefix;
  const std::uint32_t code = is_prefix ? reader.u32("an opcode") : first;
  const std::optional<Opcode> opcode = find_opcode(is_prefix ? first : 0, code);
  if (!opcode) {
    reader.fail(Fault::kMalformed, start,
                fmt::format("expected an instruction, found the unknown opcode {}{:#04x}",
                            is_prefix ? fmt::format("{:#04x} ", first) : "", code));
  }
  return opcode;
}

BlockType read_block_type(ByteReader& reader, std::uint32_t type_count) {
  const std::uint32_t start = reader.offset();
  if (reader.peek() == kEmptyBlockType) {
    reader.byte("a block type");
    return {};
  }
  if (reader.peek() > kEmptyBlockType && reader.peek() < 0x80) {
    return {.result = reader.value_type(type_count)};
  }
  const std::int64_t index = reader.signed_integer(33, "a block type");
  if (index < 0) {
    reader.fail(Fault::kMalformed, start, fmt::format("expected a block type, found {}", index));
  }
  return {.type_index = static_cast<std::uint32_t>(index)};
}

void read_catches(ByteReader& reader, std::vector<CatchClause>& catches) {
  catches.clear();
  for (auto left = reader.count("catch clauses", kUnlimited); left > 0 && reader.ok(); --left) {
    CatchClause& clause = catches.emplace_back();
    clause.kind = static_cast<CatchKind>(reader.flags(3, "a kind of catch clause"));
    if (clause.has_tag()) clause.tag = reader.u32("a tag index");
    clause.label = reader.u32("a label");
  }
}

void read_access(ByteReader& reader, Instruction& instruction) {
  const std::uint32_t start = reader.offset();
  const std::uint32_t flags = reader.u32("an alignment");
  if (flags >= 2 * kHasMemoryIndex) {
    reader.fail(Fault::kMalformed, start,
                fmt::format("expected alignment flags below 0x80, found {:#x}", flags));
  }
  instruction.alignment_log2 = flags % kHasMemoryIndex;
  instruction.memory = (flags & kHasMemoryIndex) != 0 ? reader.u32("a memory index") : 0;
  instruction.address_offset = reader.u64("an address offset");
}

void read_immediates(ByteReader& reader, std::uint32_t type_count, Instruction& instruction) {
  switch (info(instruction.opcode).immediates) {
    case Immediates::kNone:
      break;
    case Immediates::kZeroByte:
      reader.flags(0, "a zero byte");
      break;
    case Immediates::kBlock:
      instruction.block = read_block_type(reader, type_count);
      break;
    case Immediates::kTryTable:
      instruction.block = read_block_type(reader, type_count);
      read_catches(reader, instruction.catches);
      break;
    case Immediates::kLabelTable:
      instruction.labels.resize(reader.count("labels", kUnlimited));
      for (std::uint32_t& label : instruction.labels) label = reader.u32("a label");
      [[fallthrough]];
    case Immediates::kLabel:
      instruction.index = reader.u32("a label");
      break;
    case Immediates::kBranchCast: {
      const std::uint8_t nullable = reader.flags(3, "cast flags");
      instruction.index = reader.u32("a label");
      instruction.source_type = reader.heap_type(type_count, (nullable & 1) != 0);
      instruction.type = reader.heap_type(type_count, (nullable & 2) != 0);
      break;
    }
    case Immediates::kFunction:
    case Immediates::kLocal:
    case Immediates::kGlobal:
    case Immediates::kTable:
    case Immediates::kTag:
    case Immediates::kType:
    case Immediates::kData:
    case Immediates::kElement:
      instruction.index = reader.u32("an index");
      break;
    case Immediates::kTypeAndTable:
    case Immediates::kField:
    case Immediates::kTypeAndCount:
    case Immediates::kTypeAndData:
    case Immediates::kTypeAndElement:
    case Immediates::kElementAndTable:
    case Immediates::kTwoTypes:
    case Immediates::kTwoTables:
      instruction.index = reader.u32("an index");
      instruction.second_index = reader.u32("a second index");
      break;
    case Immediates::kTwoMemories:
      instruction.memory = reader.u32("a memory index");
      instruction.second_index = reader.u32("a memory index");
      break;
    case Immediates::kDataAndMemory:
      instruction.index = reader.u32("a data index");
      [[fallthrough]];
    case Immediates::kMemory:
      instruction.memory = reader.u32("a memory index");
      break;
    case Immediates::kAccess:
      read_access(reader, instruction);
      break;
    case Immediates::kLaneAccess:
      read_access(reader, instruction);
      [[fallthrough]];
    case Immediates::kLane:
      instruction.lane = reader.byte("a lane");
      break;
    case Immediates::kI32:
      instruction.bits = static_cast<std::uint32_t>(reader.signed_integer(32, "an i32"));
      break;
    case Immediates::kI64:
      instruction.bits = reader.signed_integer(64, "an i64");
      break;
    case Immediates::kF32:
      instruction.bits = reader.fixed(4, "an f32");
      break;
    case Immediates::kF64:
      instruction.bits = reader.fixed(8, "an f64");
      break;
    case Immediates::kV128:
    case Immediates::kShuffle:
      std::ranges::copy(reader.bytes(16, "a vector"), instruction.vector.begin());
      break;
    case Immediates::kHeapType:
      instruction.type = reader.heap_type(type_count, true);
      break;
    case Immediates::kCastType:
      instruction.type =
          reader.heap_type(type_count, instruction.opcode == Opcode::kRefTestNull ||
                                           instruction.opcode == Opcode::kRefCastNull);
      break;
    case Immediates::kValueTypes:
      instruction.index = reader.count("types", kUnlimited);
      for (std::uint32_t left = instruction.index; left > 0 && reader.ok(); --left) {
        instruction.type = reader.value_type(type_count);
      }
      break;
  }
}

}  // namespace

void read_instruction(ByteReader& reader, std::uint32_t type_count, Instruction& instruction) {
  instruction.offset = reader.offset();
  instruction.opcode = read_opcode(reader).value_or(Opcode::kNop);
  read_immediates(reader, type_count, instruction);
  instruction.size = reader.offset() - instruction.offset;
}

std::vector<LocalGroup> read_local_groups(ByteReader& reader, std::uint32_t type_count) {
  std::vector<LocalGroup> groups;
  std::uint64_t total = 0;
  for (auto left = reader.count("groups of locals", kUnlimited); left > 0; --left) {
    const std::uint32_t start = reader.offset();
    const std::uint32_t count = reader.u32("a count of locals");
    const ValueType type = reader.value_type(type_count);
    total += count;
    if (total > kMaxLocals) {
      reader.fail(Fault::kOverLimit, start,
                  fmt::format("expected at most {} locals, found {}", kMaxLocals, total));
    }
    if (!reader.ok()) break;
    groups.push_back({count, type});
  }
  return groups;
}

InstructionReader::InstructionReader(const Module& module, ByteRange instructions)
    : reader_(module.bytes, instructions),
      type_count_(static_cast<std::uint32_t>(module.types.size())) {}

InstructionReader::InstructionReader(const Module& module, const Function& function)
    : InstructionReader(module, function.body) {
  local_groups_ = read_local_groups(reader_, type_count_);
}

const Instruction* InstructionReader::next() {
  if (reader_.at_end()) return nullptr;
  read_instruction(reader_, type_count_, instruction_);
  return reader_.ok() ? &instruction_ : nullptr;
}

}  // namespace borescope::wasm
