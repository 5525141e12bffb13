#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

// Cannot overflow: both terms have at most 33 bits.
template <Source kAddress>
u64 effective_address(const Op* op, std::byte* frame, u64 accumulator) {
  if constexpr (kAddress == Source::kConstant) {
    return op->constant;
  } else {
    return read_operand<u32, kAddress>(frame, op->first, 0, accumulator, 0) + op->constant;
  }
}

template <typename Stored, typename Loaded, Source kAddress>
const Op* load(HANDLER_PARAMETERS) {
  const u64 address = effective_address<kAddress>(op, frame, accumulator);
  if (address + sizeof(Stored) > memory->size()) [[unlikely]] {
    return trap(TrapCode::kMemoryBounds, op, context, credit);
  }
  Stored value;
  std::memcpy(&value, memory->data() + address, sizeof(value));
  if constexpr (std::is_same_v<Stored, Slot>) {
    slot_at(frame, op->result) = value;
  } else {
    SET_RESULT(static_cast<Loaded>(value));
  }
  CONTINUE();
}

template <typename Stored, Source kValue>
Stored value_to_store(const Op* op, std::byte* frame, u64 accumulator, double float_accumulator) {
  if constexpr (std::is_same_v<Stored, Slot>) {
    return slot_at(frame, op->second);
  } else {
    return read_operand<Stored, kValue>(frame, op->second, static_cast<i64>(op->small_constant),
                                        accumulator, float_accumulator);
  }
}

// The first write to a page since a checkpoint, or a write to a watched page.
template <typename Stored, Source kAddress, Source kValue>
[[gnu::noinline, gnu::cold]] const Op* store_with_bookkeeping(HANDLER_PARAMETERS) {
  const u64 address = effective_address<kAddress>(op, frame, accumulator);
  const auto value = value_to_store<Stored, kValue>(op, frame, accumulator, float_accumulator);
  std::memcpy(memory->writable(address, sizeof(value)), &value, sizeof(value));
  if (memory->has_watch_hit()) return give_up(Exit::kNotice, op, context, credit);
  CONTINUE();
}

template <typename Stored, Source kAddress, Source kValue>
const Op* store(HANDLER_PARAMETERS) {
  const u64 address = effective_address<kAddress>(op, frame, accumulator);
  if (address + sizeof(Stored) > memory->size()) [[unlikely]] {
    return trap(TrapCode::kMemoryBounds, op, context, credit);
  }
  if (!memory->is_open(address, sizeof(Stored))) [[unlikely]] {
    CONTINUE_IN((store_with_bookkeeping<Stored, kAddress, kValue>));
  }
  const auto value = value_to_store<Stored, kValue>(op, frame, accumulator, float_accumulator);
  std::memcpy(memory->open_bytes() + address, &value, sizeof(value));
  CONTINUE();
}

template <typename Stored, typename Loaded>
Handler choose_load(Source address) {
  static constexpr Handler kVariants[] = {load<Stored, Loaded, Source::kSlot>,
                                          load<Stored, Loaded, Source::kAccumulator>,
                                          load<Stored, Loaded, Source::kConstant>};
  return kVariants[static_cast<int>(address)];
}

template <typename Stored, Source kValue>
Handler choose_store(Source address) {
  static constexpr Handler kVariants[] = {store<Stored, Source::kSlot, kValue>,
                                          store<Stored, Source::kAccumulator, kValue>,
                                          store<Stored, Source::kConstant, kValue>};
  return kVariants[static_cast<int>(address)];
}

template <typename Stored>
Handler choose_store(Source address, Source value) {
  if (value == Source::kSlot) return choose_store<Stored, Source::kSlot>(address);
  if (value == Source::kConstant) return choose_store<Stored, Source::kConstant>(address);
  return choose_store<Stored, Source::kAccumulator>(address);
}

}  // namespace

Handler load_handler(Opcode opcode, Source address) {
  switch (opcode) {
    case Opcode::kI32Load8U:
    case Opcode::kI64Load8U:
      return choose_load<u8, u32>(address);
    case Opcode::kI32Load16U:
    case Opcode::kI64Load16U:
      return choose_load<u16, u32>(address);
    case Opcode::kI32Load:
    case Opcode::kF32Load:
    case Opcode::kI64Load32U:
      return choose_load<u32, u32>(address);
    case Opcode::kI64Load:
      return choose_load<u64, u64>(address);
    case Opcode::kF64Load:
      return choose_load<f64, f64>(address);
    case Opcode::kI32Load8S:
      return choose_load<i8, i32>(address);
    case Opcode::kI32Load16S:
      return choose_load<i16, i32>(address);
    case Opcode::kI64Load8S:
      return choose_load<i8, i64>(address);
    case Opcode::kI64Load16S:
      return choose_load<i16, i64>(address);
    case Opcode::kI64Load32S:
      return choose_load<i32, i64>(address);
    case Opcode::kV128Load:
      return choose_load<Slot, Slot>(address);
    default:
      return nullptr;
  }
}

Handler store_handler(Opcode opcode, Source address, Source value) {
  switch (opcode) {
    case Opcode::kI32Store8:
    case Opcode::kI64Store8:
      return choose_store<u8>(address, value);
    case Opcode::kI32Store16:
    case Opcode::kI64Store16:
      return choose_store<u16>(address, value);
    case Opcode::kI32Store:
    case Opcode::kF32Store:
    case Opcode::kI64Store32:
      return choose_store<u32>(address, value);
    case Opcode::kI64Store:
      return choose_store<u64>(address, value);
    case Opcode::kF64Store:
      return choose_store<f64>(address, value);
    case Opcode::kV128Store:
      return choose_store<Slot, Source::kSlot>(address);
    default:
      return nullptr;
  }
}

}  // namespace borescope::interp
