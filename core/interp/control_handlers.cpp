#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

template <std::uint32_t kCount>
const Op* clear_few_slots(HANDLER_PARAMETERS) {
  std::memset(frame + op->first, 0, kCount * sizeof(Slot));
  CONTINUE();
}

const Op* clear_many_slots(HANDLER_PARAMETERS) {
  std::memset(frame + op->first, 0, op->count * sizeof(Slot));
  CONTINUE();
}

template <Source kCondition>
const Op* select_scalar(HANDLER_PARAMETERS) {
  const u64 if_true = slot_at(frame, op->first).bits;
  const u64 if_false = slot_at(frame, op->second).bits;
  SET_RESULT(OPERAND(u32, kCondition, third) != 0 ? if_true : if_false);
  CONTINUE();
}

const Op* select_vector(HANDLER_PARAMETERS) {
  const bool holds = slot_at(frame, op->third).bits != 0;
  slot_at(frame, op->result) = slot_at(frame, holds ? op->first : op->second);
  CONTINUE();
}

enum class Callee : std::uint8_t { kDirect, kIndirect, kReference };

// The usual case. Null leaves the rest to find_callee.
template <Callee kCallee>
Function* quick_callee(const Op* op, std::byte* frame, const Context& context) {
  if constexpr (kCallee == Callee::kDirect) {
    return op->function;
  } else {
    Reference reference(slot_at(frame, op->second).bits);
    if constexpr (kCallee == Callee::kIndirect) {
      if (reference.bits() >= op->table->size()) return nullptr;
      reference = op->table->get(reference.bits());
    }
    if (reference.is_null()) return nullptr;
    Function& function = context.store->functions()[reference.payload()];
    return kCallee == Callee::kReference || function.type_id == op->type_id ? &function : nullptr;
  }
}

template <Callee kCallee>
TrapCode find_callee(const Op* op, std::byte* frame, Context& context) {
  context.callee = quick_callee<kCallee>(op, frame, context);
  if (context.callee != nullptr) return TrapCode::kNone;
  if (kCallee == Callee::kReference) return TrapCode::kNullFunction;
  const u64 index = slot_at(frame, op->second).bits;
  if (index >= op->table->size()) return TrapCode::kUndefinedElement;
  const Reference reference = op->table->get(index);
  if (reference.is_null()) return TrapCode::kUninitializedElement;
  context.callee = &context.store->functions()[reference.payload()];
  const bool matches = context.store->types().is_subtype(context.callee->type_id, op->type_id);
  return matches ? TrapCode::kNone : TrapCode::kCallTypeMismatch;
}

template <Callee kCallee, bool kIsTail>
[[gnu::noinline]] const Op* call_slowly(HANDLER_PARAMETERS) {
  const TrapCode code = find_callee<kCallee>(op, frame, context);
  if (code != TrapCode::kNone) return trap(code, op, context, credit);
  return give_up(kIsTail ? Exit::kTailCall : Exit::kCall, op, context, credit + op->left);
}

template <Callee kCallee, bool kIsTail>
const Op* call_function(HANDLER_PARAMETERS) {
  Function* callee = quick_callee<kCallee>(op, frame, context);
  Frame* top = context.top;
  const i64 allowed = credit + op->left;
  std::byte* base = kIsTail ? frame : frame + op->first;
  if ((kCallee != Callee::kDirect && callee == nullptr) || allowed < callee->entry_cost ||
      (!kIsTail && top == context.last_frame) || base + callee->frame_bytes > context.stack_end)
      [[unlikely]] {
    CONTINUE_IN((call_slowly<kCallee, kIsTail>));
  }
  if constexpr (kIsTail) {
    std::memmove(frame, frame + op->first, op->second - op->first);
    top->function = callee;
  } else {
    top->op = op;
    top->memory = memory;
    context.top = ++top;
    top->base = base;
    top->function = callee;
    top->first_step = context.step_limit - allowed;
  }
  frame = base;
  memory = callee->memory;
  credit = allowed - callee->entry_cost;
  CONTINUE_AT(callee->entry);
}

}  // namespace

void Context::note_engine_dependence(const Op* op, std::int64_t credit) {
  const Code& code = *top->function->code;
  const u64 step = step_limit - (credit + code.step_count - code.site_of(op).position);
  if (engine_dependence.count++ == 0) engine_dependence.first_step = step;
  engine_dependence.last_step = step;
}

[[gnu::noinline]] const Op* jump_without_credit(HANDLER_PARAMETERS) {
  if (context.top->function->code->fast.contains(op)) {
    return give_up(Exit::kJump, op, context, credit);
  }
  CONTINUE_AT(jump_target(op));
}

namespace handlers {

const Op* tick(HANDLER_PARAMETERS) {
  if (credit + op->left <= 0) [[unlikely]]
    return give_up(Exit::kPause, op, context, credit);
  CONTINUE();
}

const Op* breakpoint(HANDLER_PARAMETERS) {
  return give_up(Exit::kBreakpoint, op, context, credit);
}

const Op* try_fast_form(HANDLER_PARAMETERS) {
  const bool may = credit > 0 && !context.top->function->code->has_breakpoints;
  CONTINUE_AT(may ? op->fast_twin : op + 1);
}

const Op* leave(HANDLER_PARAMETERS) {
  if (context.is_observing) return give_up(Exit::kLeave, op, context, credit);
  CONTINUE();
}

Handler clear_slots(std::uint32_t count) {
  if (count <= 2) return clear_few_slots<2>;
  if (count <= 4) return clear_few_slots<4>;
  return count <= 8 ? clear_few_slots<8> : clear_many_slots;
}

const Op* constant(HANDLER_PARAMETERS) {
  std::memcpy(frame + op->result, &op->constant, sizeof(op->constant));
  CONTINUE();
}

const Op* copy(HANDLER_PARAMETERS) {
  slot_at(frame, op->result).bits = slot_at(frame, op->first).bits;
  CONTINUE();
}

const Op* copy_vector(HANDLER_PARAMETERS) {
  slot_at(frame, op->result) = slot_at(frame, op->first);
  CONTINUE();
}

const Op* copy_slots(HANDLER_PARAMETERS) {
  std::memmove(frame + op->result, frame + op->first, op->second - op->first);
  CONTINUE();
}

Handler select(Source condition, bool is_vector) {
  if (is_vector) return select_vector;
  return condition == Source::kSlot ? select_scalar<Source::kSlot>
                                    : select_scalar<Source::kAccumulator>;
}

const Op* global_get(HANDLER_PARAMETERS) {
  SET_RESULT(op->global->slot.bits);
  CONTINUE();
}

const Op* global_get_vector(HANDLER_PARAMETERS) {
  slot_at(frame, op->result) = op->global->slot;
  CONTINUE();
}

const Op* global_set(HANDLER_PARAMETERS) {
  op->global->slot.bits = slot_at(frame, op->first).bits;
  if (op->global->is_watched) [[unlikely]] {
    op->global->has_watch_hit = true;
    return give_up(Exit::kNotice, op, context, credit);
  }
  CONTINUE();
}

const Op* global_set_vector(HANDLER_PARAMETERS) {
  op->global->slot.high = slot_at(frame, op->first).high;
  CONTINUE_IN(global_set);
}

const Op* vector(HANDLER_PARAMETERS) {
  if (op->kernel(slot_at(frame, op->result), slot_at(frame, op->first), slot_at(frame, op->second),
                 slot_at(frame, op->third), 0)) [[unlikely]] {
    context.note_engine_dependence(op, credit);
  }
  CONTINUE();
}

const Op* vector_with_lane(HANDLER_PARAMETERS) {
  const Slot& first = slot_at(frame, op->first);
  op->kernel(slot_at(frame, op->result), first, slot_at(frame, op->second), first, op->third);
  CONTINUE();
}

const Op* execute(HANDLER_PARAMETERS) {
  const Detail& detail = *op->detail;
  const TrapCode code =
      detail.executor(context, *detail.instance, detail.instruction, &slot_at(frame, op->first));
  if (code != TrapCode::kNone) [[unlikely]]
    return trap(code, op, context, credit);
  if (context.wants_notice) [[unlikely]]
    return give_up(Exit::kNotice, op, context, credit);
  CONTINUE();
}

const Op* unreachable(HANDLER_PARAMETERS) {
  return trap(TrapCode::kUnreachable, op, context, credit);
}

const Op* jump(HANDLER_PARAMETERS) {
  TAKE_JUMP();
}

const Op* jump_by_table(HANDLER_PARAMETERS) {
  op += 1 + std::min<u64>(slot_at(frame, op->first).bits, op->count);
  TAKE_JUMP();
}

const Op* throw_exception(HANDLER_PARAMETERS) {
  return give_up(Exit::kThrow, op, context, credit);
}

Handler call(wasm::Opcode opcode) {
  switch (opcode) {
    case wasm::Opcode::kCall:
      return call_function<Callee::kDirect, false>;
    case wasm::Opcode::kCallIndirect:
      return call_function<Callee::kIndirect, false>;
    case wasm::Opcode::kCallRef:
      return call_function<Callee::kReference, false>;
    case wasm::Opcode::kReturnCall:
      return call_function<Callee::kDirect, true>;
    case wasm::Opcode::kReturnCallIndirect:
      return call_function<Callee::kIndirect, true>;
    default:
      return call_function<Callee::kReference, true>;
  }
}

const Op* return_from_call(HANDLER_PARAMETERS) {
  const i64 allowed = credit + op->left;
  const Frame* top = --context.top;
  op = top->op;
  credit = allowed - op->left;
  if (credit < 0 || top < context.floor) [[unlikely]] {
    return give_up(Exit::kReturn, op, context, allowed);
  }
  frame = top->base;
  memory = top->memory;
  CONTINUE();
}

const Op* return_value(HANDLER_PARAMETERS) {
  slot_at(frame, 0).bits = slot_at(frame, op->first).bits;
  CONTINUE_IN(return_from_call);
}

const Op* return_to_host(HANDLER_PARAMETERS) {
  return give_up(Exit::kReturn, op, context, credit);
}

}  // namespace handlers
}  // namespace borescope::interp
