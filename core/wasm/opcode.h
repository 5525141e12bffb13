#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace borescope::wasm {

// Dense, in the order of opcodes.def, so that it can index a table.
enum class Opcode : std::uint16_t {
#define OPCODE(name, ...) k##name,
#include "core/wasm/opcodes.def"
#undef OPCODE
};

constexpr std::size_t kOpcodeCount = static_cast<std::size_t>(Opcode::kI64AtomicRmw32CmpxchgU) + 1;

constexpr std::uint8_t kGcPrefix = 0xfb;
constexpr std::uint8_t kMiscPrefix = 0xfc;
constexpr std::uint8_t kSimdPrefix = 0xfd;
constexpr std::uint8_t kAtomicPrefix = 0xfe;

// What follows an opcode, and the members of Instruction that receive it.
enum class Immediates : std::uint8_t {
  kNone,
  kZeroByte,
  kBlock,            // block
  kTryTable,         // block, catches
  kLabel,            // index
  kLabelTable,       // labels, and the default in index
  kBranchCast,       // index (label), source_type, type
  kFunction,         // index
  kLocal,            // index
  kGlobal,           // index
  kTable,            // index
  kTag,              // index
  kType,             // index
  kData,             // index
  kElement,          // index
  kTypeAndTable,     // index, second_index
  kField,            // index (type), second_index (field)
  kTypeAndCount,     // index, second_index
  kTypeAndData,      // index, second_index
  kTypeAndElement,   // index, second_index
  kElementAndTable,  // index, second_index
  kTwoTypes,         // index (destination), second_index (source)
  kTwoTables,        // index (destination), second_index (source)
  kTwoMemories,      // memory (destination), second_index (source)
  kMemory,           // memory
  kDataAndMemory,    // index, memory
  kAccess,           // memory, alignment_log2, address_offset
  kLaneAccess,       // as kAccess, and lane
  kLane,             // lane
  kI32,              // bits, zero-extended
  kI64,              // bits
  kF32,              // bits
  kF64,              // bits
  kV128,             // vector
  kShuffle,          // vector
  kHeapType,         // type, nullable
  kCastType,         // type, nullable if the opcode says so
  kValueTypes,       // type, and in index how many were listed
};

// The letters of opcodes.def.
enum class Operand : char {
  kI32 = 'i',
  kI64 = 'l',
  kF32 = 'f',
  kF64 = 'd',
  kV128 = 'v',
  kAddress = 'a',
};

struct OpcodeInfo {
  std::string_view text;
  std::uint8_t prefix = 0;  // 0 for an opcode of one byte.
  std::uint16_t code = 0;
  Immediates immediates = Immediates::kNone;
  std::uint8_t width = 0;      // In bytes: of the memory access, or else of the lane.
  bool has_signature = false;  // False when only the validator knows the operands.
  std::uint8_t pop_count = 0;
  std::uint8_t push_count = 0;
  std::array<Operand, 3> pops{};  // Bottom first.
  Operand push{};

  constexpr bool is_atomic() const { return prefix == kAtomicPrefix; }
  constexpr bool is_relaxed() const { return prefix == kSimdPrefix && code >= 0x100; }
  constexpr bool is_access() const {
    return immediates == Immediates::kAccess || immediates == Immediates::kLaneAccess;
  }
  // These two are about accesses; bulk instructions are neither. A read-modify-write is both.
  constexpr bool reads_memory() const {
    return is_access() && push_count == 1 && !text.ends_with("notify");
  }
  constexpr bool writes_memory() const {
    return is_access() && (push_count == 0 || text.contains(".rmw"));
  }
};

extern const std::array<OpcodeInfo, kOpcodeCount> kOpcodeTable;

inline const OpcodeInfo& info(Opcode opcode) {
  return kOpcodeTable[static_cast<std::size_t>(opcode)];
}

constexpr std::size_t page_of(std::uint8_t prefix) {
  return prefix == 0 ? 0 : 0x100 - prefix;
}
using OpcodePages = std::array<std::array<std::optional<Opcode>, 0x120>, page_of(kGcPrefix) + 1>;
extern const OpcodePages kOpcodeByCode;

inline std::optional<Opcode> find_opcode(std::uint8_t prefix, std::uint32_t code) {
  const std::size_t page = page_of(prefix);
  if (page >= kOpcodeByCode.size() || code >= kOpcodeByCode[page].size()) return std::nullopt;
  return kOpcodeByCode[page][code];
}

// Whether a constant expression may hold it.
constexpr bool is_constant(Opcode opcode) {
  switch (opcode) {
    case Opcode::kEnd:
    case Opcode::kI32Const:
    case Opcode::kI64Const:
    case Opcode::kF32Const:
    case Opcode::kF64Const:
    case Opcode::kV128Const:
    case Opcode::kI32Add:
    case Opcode::kI32Sub:
    case Opcode::kI32Mul:
    case Opcode::kI64Add:
    case Opcode::kI64Sub:
    case Opcode::kI64Mul:
    case Opcode::kGlobalGet:
    case Opcode::kRefNull:
    case Opcode::kRefFunc:
    case Opcode::kRefI31:
    case Opcode::kStructNew:
    case Opcode::kStructNewDefault:
    case Opcode::kArrayNew:
    case Opcode::kArrayNewDefault:
    case Opcode::kArrayNewFixed:
    case Opcode::kAnyConvertExtern:
    case Opcode::kExternConvertAny:
      return true;
    default:
      return false;
  }
}

// False for the markers that do no work: block, loop, else, end and those of try blocks.
constexpr bool is_step(Opcode opcode) {
  switch (opcode) {
    case Opcode::kBlock:
    case Opcode::kLoop:
    case Opcode::kElse:
    case Opcode::kEnd:
    case Opcode::kTry:
    case Opcode::kTryTable:
    case Opcode::kCatch:
    case Opcode::kCatchAll:
    case Opcode::kDelegate:
      return false;
    default:
      return true;
  }
}

}  // namespace borescope::wasm
