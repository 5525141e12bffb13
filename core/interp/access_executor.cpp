// The loads and stores that have no handler of their own: atomics, most of SIMD's, and any on a
// memory that is not the first or has 64-bit addresses.

#include "core/interp/handlers.h"
#include "core/interp/other_threads.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

// Each atomic read-modify-write has this many widths, listed together.
constexpr int kAtomicWidthCount = 7;
enum class Modification : std::uint8_t { kAdd, kSub, kAnd, kOr, kXor, kExchange, kCompareExchange };

u64 modified(Opcode opcode, u64 old, const Slot* operands) {
  const int index = static_cast<int>(opcode) - static_cast<int>(Opcode::kI32AtomicRmwAdd);
  const u64 value = operands[1].bits;
  switch (static_cast<Modification>(index / kAtomicWidthCount)) {
    case Modification::kAdd:
      return old + value;
    case Modification::kSub:
      return old - value;
    case Modification::kAnd:
      return old & value;
    case Modification::kOr:
      return old | value;
    case Modification::kXor:
      return old ^ value;
    case Modification::kExchange:
      return value;
    case Modification::kCompareExchange:
      break;
  }
  const u64 mask = UINT64_MAX >> (64 - 8 * info(opcode).width);
  return old == (value & mask) ? operands[2].bits : old;
}

Slot through(Opcode kernel, const Slot& loaded) {
  Slot result;
  vector_kernel(kernel)(result, loaded, loaded, loaded, 0);
  return result;
}

Slot extended(Opcode opcode, const Slot& loaded) {
  switch (opcode) {
    case Opcode::kI32Load8S:
      return {to_bits<i32>(static_cast<i8>(loaded.bits))};
    case Opcode::kI32Load16S:
      return {to_bits<i32>(static_cast<i16>(loaded.bits))};
    case Opcode::kI64Load8S:
      return {to_bits<i64>(static_cast<i8>(loaded.bits))};
    case Opcode::kI64Load16S:
      return {to_bits<i64>(static_cast<i16>(loaded.bits))};
    case Opcode::kI64Load32S:
      return {to_bits<i64>(static_cast<i32>(loaded.bits))};
    case Opcode::kV128Load8x8S:
      return through(Opcode::kI16x8ExtendLowI8x16S, loaded);
    case Opcode::kV128Load8x8U:
      return through(Opcode::kI16x8ExtendLowI8x16U, loaded);
    case Opcode::kV128Load16x4S:
      return through(Opcode::kI32x4ExtendLowI16x8S, loaded);
    case Opcode::kV128Load16x4U:
      return through(Opcode::kI32x4ExtendLowI16x8U, loaded);
    case Opcode::kV128Load32x2S:
      return through(Opcode::kI64x2ExtendLowI32x4S, loaded);
    case Opcode::kV128Load32x2U:
      return through(Opcode::kI64x2ExtendLowI32x4U, loaded);
    case Opcode::kV128Load8Splat:
      return through(Opcode::kI8x16Splat, loaded);
    case Opcode::kV128Load16Splat:
      return through(Opcode::kI16x8Splat, loaded);
    case Opcode::kV128Load32Splat:
      return through(Opcode::kI32x4Splat, loaded);
    case Opcode::kV128Load64Splat:
      return through(Opcode::kI64x2Splat, loaded);
    default:
      return loaded;
  }
}

TrapCode wait(const Memory& memory, u64 found, Slot* operands) {
  constexpr u64 kNotEqual = 1;
  constexpr u64 kTimedOut = 2;
  if (!memory.limits.is_shared) return TrapCode::kUnsharedWait;
  const bool is_equal = found == operands[1].bits;
  if (is_equal && static_cast<i64>(operands[2].bits) < 0) return TrapCode::kEndlessWait;
  operands[0].bits = is_equal ? kTimedOut : kNotEqual;
  return TrapCode::kNone;
}

}  // namespace

TrapCode execute_access(Context& context, Instance& instance, const wasm::Instruction& instruction,
                        Slot* operands) {
  const Opcode opcode = instruction.opcode;
  const wasm::OpcodeInfo& facts = info(opcode);
  Memory& memory = *instance.memories[instruction.memory];
  const u64 address = operands[0].bits + instruction.address_offset;
  let_others_grow(*context.store, memory, {address, facts.width});
  std::optional<u64> logged;
  if (memory.others != nullptr && (facts.is_atomic() || facts.push_count != 0)) {
    // A wait that traps has no result.
    const bool asks_others = opcode >= Opcode::kMemoryAtomicNotify &&
                             opcode <= Opcode::kMemoryAtomicWait64 && address % facts.width == 0 &&
                             memory.contents.contains(address, facts.width);
    const OtherThreads::News news = memory.others->catch_up(*context.store, asks_others);
    if (news.is_last) return TrapCode::kOthersUnknown;
    logged = news.result;
    context.note_write(memory.contents);
  }
  if (logged) {
    operands[0].bits = *logged;
    return TrapCode::kNone;
  }
  if (facts.is_atomic() && address % facts.width != 0) return TrapCode::kUnalignedAtomic;
  if (address < operands[0].bits || !memory.contents.contains(address, facts.width)) {
    return TrapCode::kMemoryBounds;
  }
  const auto write = [&](const void* bytes) {
    std::memcpy(memory.contents.writable(address, facts.width), bytes, facts.width);
    context.note_write(memory.contents);
  };
  const bool has_lane = facts.immediates == wasm::Immediates::kLaneAccess;
  const std::size_t lane_offset = has_lane ? instruction.lane * facts.width : 0;
  if (facts.push_count == 0) {
    write(reinterpret_cast<const std::byte*>(&operands[1]) + lane_offset);
    return TrapCode::kNone;
  }

  Slot loaded = has_lane ? operands[1] : Slot{};
  std::memcpy(reinterpret_cast<std::byte*>(&loaded) + lane_offset, memory.contents.data() + address,
              facts.width);
  if (opcode == Opcode::kMemoryAtomicWait32 || opcode == Opcode::kMemoryAtomicWait64) {
    return wait(memory, loaded.bits, operands);
  }
  if (opcode >= Opcode::kI32AtomicRmwAdd) {
    const u64 value = modified(opcode, loaded.bits, operands);
    write(&value);
  }
  // No other thread can be waiting.
  operands[0] = opcode == Opcode::kMemoryAtomicNotify ? Slot{} : extended(opcode, loaded);
  return TrapCode::kNone;
}

}  // namespace borescope::interp
