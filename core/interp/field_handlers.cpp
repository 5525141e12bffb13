// Reading and writing the fields of structs and the elements of arrays.

#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

// Empty, with Context::trap set, for a null object or an index out of bounds.
template <typename Stored, bool kIsArray>
std::optional<u64> field_offset(const Op* op, std::byte* frame, Context& context) {
  const Reference object(slot_at(frame, op->first).bits);
  if (object.is_null()) [[unlikely]] {
    context.trap = kIsArray ? TrapCode::kNullArray : TrapCode::kNullStruct;
    return std::nullopt;
  }
  if constexpr (!kIsArray) return op->constant;
  const u64 index = slot_at(frame, op->second).bits;
  if (index >= context.store->heap().header(object).length) [[unlikely]] {
    context.trap = TrapCode::kArrayBounds;
    return std::nullopt;
  }
  return index * sizeof(Stored);
}

template <typename Stored, typename Loaded, bool kIsArray>
const Op* get_field(HANDLER_PARAMETERS) {
  const std::optional<u64> offset = field_offset<Stored, kIsArray>(op, frame, context);
  if (!offset) return give_up(Exit::kTrap, op, context, credit);
  const Reference object(slot_at(frame, op->first).bits);
  Stored value;
  std::memcpy(&value, context.store->heap().bytes(object, *offset), sizeof(value));
  if constexpr (std::is_same_v<Stored, Slot>) {
    slot_at(frame, op->result) = value;
  } else {
    SET_RESULT(static_cast<Loaded>(value));
  }
  CONTINUE();
}

template <typename Stored, bool kIsArray>
const Op* set_field(HANDLER_PARAMETERS) {
  const std::optional<u64> offset = field_offset<Stored, kIsArray>(op, frame, context);
  if (!offset) return give_up(Exit::kTrap, op, context, credit);
  const Reference object(slot_at(frame, op->first).bits);
  std::memcpy(context.store->heap().writable(object, *offset, sizeof(Stored)), frame + op->third,
              sizeof(Stored));
  CONTINUE();
}

template <bool kIsArray>
Handler choose_getter(std::uint32_t size, bool is_signed) {
  switch (size) {
    case 1:
      return is_signed ? get_field<i8, i32, kIsArray> : get_field<u8, u32, kIsArray>;
    case 2:
      return is_signed ? get_field<i16, i32, kIsArray> : get_field<u16, u32, kIsArray>;
    case 4:
      return get_field<u32, u32, kIsArray>;
    case 8:
      return get_field<u64, u64, kIsArray>;
    default:
      return get_field<Slot, Slot, kIsArray>;
  }
}

template <bool kIsArray>
Handler choose_setter(std::uint32_t size) {
  switch (size) {
    case 1:
      return set_field<u8, kIsArray>;
    case 2:
      return set_field<u16, kIsArray>;
    case 4:
      return set_field<u32, kIsArray>;
    case 8:
      return set_field<u64, kIsArray>;
    default:
      return set_field<Slot, kIsArray>;
  }
}

}  // namespace

Handler field_getter(bool is_array, std::uint32_t size, bool is_signed) {
  return is_array ? choose_getter<true>(size, is_signed) : choose_getter<false>(size, is_signed);
}

Handler field_setter(bool is_array, std::uint32_t size) {
  return is_array ? choose_setter<true>(size) : choose_setter<false>(size);
}

const Op* handlers::array_length(HANDLER_PARAMETERS) {
  const Reference array(slot_at(frame, op->first).bits);
  if (array.is_null()) [[unlikely]]
    return trap(TrapCode::kNullArray, op, context, credit);
  SET_RESULT(context.store->heap().header(array).length);
  CONTINUE();
}

}  // namespace borescope::interp
