#pragma once

// The handlers and executors that lowering chooses from.

#include "core/interp/context.h"

namespace borescope::interp {

// These are null for an opcode of another kind. Only the second operand may be a constant, and at
// most one may be in an accumulator.
Handler unary_handler(wasm::Opcode opcode, Source operand);
Handler binary_handler(wasm::Opcode opcode, Source first, Source second);
// Compares two integers, and jumps if the comparison holds.
Handler comparing_jump_handler(wasm::Opcode opcode, Source first, Source second);
// The integer comparison that holds when this one does not. Any other opcode comes back as it is.
wasm::Opcode opposite(wasm::Opcode opcode);

// For a function's first memory, if its addresses have 32 bits. `constant` is the offset, to which
// a constant address has been added. A constant value is in `small_constant`.
Handler load_handler(wasm::Opcode opcode, Source address);
Handler store_handler(wasm::Opcode opcode, Source address, Source value);

// The object is in `first`, an array's index in `second` and a new value in `third`. `constant` is
// the offset of a struct's field.
Handler field_getter(bool is_array, std::uint32_t size, bool is_signed);
Handler field_setter(bool is_array, std::uint32_t size);

VectorKernel vector_kernel(wasm::Opcode opcode);

TrapCode execute_access(Context&, Instance&, const wasm::Instruction&, Slot* operands);
TrapCode execute_bulk(Context&, Instance&, const wasm::Instruction&, Slot* operands);
TrapCode execute_gc(Context&, Instance&, const wasm::Instruction&, Slot* operands);

namespace handlers {

const Op* tick(HANDLER_PARAMETERS);
const Op* breakpoint(HANDLER_PARAMETERS);
const Op* try_fast_form(HANDLER_PARAMETERS);
const Op* leave(HANDLER_PARAMETERS);

// Zeroes at least `count` slots from `first`.
Handler clear_slots(std::uint32_t count);
const Op* constant(HANDLER_PARAMETERS);
const Op* copy(HANDLER_PARAMETERS);
const Op* copy_vector(HANDLER_PARAMETERS);
const Op* copy_slots(HANDLER_PARAMETERS);  // From `first` up to `second`.
Handler select(Source condition, bool is_vector);
const Op* global_get(HANDLER_PARAMETERS);
const Op* global_get_vector(HANDLER_PARAMETERS);
const Op* global_set(HANDLER_PARAMETERS);
const Op* global_set_vector(HANDLER_PARAMETERS);
const Op* vector(HANDLER_PARAMETERS);
const Op* vector_with_lane(HANDLER_PARAMETERS);
const Op* array_length(HANDLER_PARAMETERS);
const Op* execute(HANDLER_PARAMETERS);

const Op* unreachable(HANDLER_PARAMETERS);
const Op* jump(HANDLER_PARAMETERS);
const Op* jump_by_table(HANDLER_PARAMETERS);  // `count` jumps and the default follow it.
const Op* throw_exception(HANDLER_PARAMETERS);
// The arguments lie from `first` up to `second`, where the table index or the reference is.
Handler call(wasm::Opcode opcode);
const Op* return_from_call(HANDLER_PARAMETERS);
const Op* return_value(HANDLER_PARAMETERS);  // Copies `first` to the frame's base.
const Op* return_to_host(HANDLER_PARAMETERS);

}  // namespace handlers
}  // namespace borescope::interp
