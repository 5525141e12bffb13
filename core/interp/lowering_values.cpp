// Lowers the instructions that do not change the flow of control.

#include "core/interp/handlers.h"
#include "core/interp/lowering.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

Accumulator accumulator_for(wasm::Operand type) {
  if (type == wasm::Operand::kV128) return Accumulator::kNeither;
  return type == wasm::Operand::kF64 ? Accumulator::kFloat : Accumulator::kInteger;
}

bool is_commutative(Opcode opcode) {
  using enum Opcode;
  static constexpr Opcode kOpcodes[] = {kI32Add, kI32Mul, kI32And, kI32Or, kI32Xor, kI32Eq, kI32Ne,
                                        kI64Add, kI64Mul, kI64And, kI64Or, kI64Xor, kI64Eq, kI64Ne};
  return std::ranges::contains(kOpcodes, opcode);
}

}  // namespace

void Lowering::lower_value(const wasm::Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kNop:
    case Opcode::kAtomicFence:
    case Opcode::kI64ExtendI32U:
    case Opcode::kI32ReinterpretF32:
    case Opcode::kI64ReinterpretF64:
    case Opcode::kF32ReinterpretI32:
    case Opcode::kF64ReinterpretI64:
    case Opcode::kAnyConvertExtern:
    case Opcode::kExternConvertAny:
      return;
    case Opcode::kDrop:
      return emitter_.drop_from(below(1));
    case Opcode::kSelect:
    case Opcode::kSelectTyped:
      return lower_select();
    case Opcode::kLocalGet:
    case Opcode::kLocalSet:
    case Opcode::kLocalTee:
    case Opcode::kGlobalGet:
    case Opcode::kGlobalSet:
      return lower_variable(instruction);
    case Opcode::kI32Const:
    case Opcode::kI64Const:
    case Opcode::kF32Const:
    case Opcode::kF64Const:
      return emitter_.push_constant(below(0), instruction.bits);
    case Opcode::kV128Const:
      return write_vector(below(0), instruction);
    case Opcode::kRefNull:
      return emitter_.push_constant(below(0), 0);
    case Opcode::kRefFunc:
      return emitter_.push_constant(below(0),
                                    instance_.functions[instruction.index]->reference().bits());
    case Opcode::kI32Eqz:
      return lower_zero_test(Opcode::kI32Ne);
    case Opcode::kI64Eqz:
    case Opcode::kRefIsNull:
      return lower_zero_test(Opcode::kI64Ne);
    case Opcode::kRefEq:
      return lower_binary(Opcode::kI64Eq);
    case Opcode::kStructGet:
    case Opcode::kStructGetS:
    case Opcode::kStructGetU:
    case Opcode::kStructSet:
    case Opcode::kArrayGet:
    case Opcode::kArrayGetS:
    case Opcode::kArrayGetU:
    case Opcode::kArraySet:
      return lower_field(instruction);
    case Opcode::kArrayLen: {
      const std::uint32_t array = emitter_.location(below(1));
      emitter_.emit_fallible(handlers::array_length).first = array;
      return emitter_.produce(below(1), Accumulator::kInteger);
    }
    default:
      return lower_by_signature(instruction);
  }
}

void Lowering::lower_by_signature(const wasm::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const wasm::OpcodeInfo& facts = info(opcode);
  const std::uint32_t first = slot_of(validator_.untouched_height());
  if (facts.is_access()) {
    if (!lower_access(instruction)) emit_executor(execute_access, instruction, first);
  } else if (facts.prefix == wasm::kSimdPrefix) {
    lower_vector(instruction);
  } else if (binary_handler(opcode, Source::kSlot, Source::kSlot) != nullptr) {
    lower_binary(opcode);
  } else if (unary_handler(opcode, Source::kSlot) != nullptr) {
    const Operand operand = emitter_.variable_operand(first, accumulator_for(facts.pops[0]));
    emitter_.emit_fallible(unary_handler(opcode, operand.source)).first = operand.slot;
    emitter_.produce(first, accumulator_for(facts.push));
  } else {
    const bool is_gc = facts.prefix == wasm::kGcPrefix || opcode == Opcode::kRefAsNonNull;
    emit_executor(is_gc ? execute_gc : execute_bulk, instruction, first);
  }
}

void Lowering::lower_variable(const wasm::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode != Opcode::kGlobalGet && opcode != Opcode::kGlobalSet) {
    const std::uint32_t local = instruction.index * kSlotSize;
    const bool is_vector = code_.locals[instruction.index] == wasm::kV128;
    if (opcode == Opcode::kLocalGet) return emitter_.push_local(below(0), local, is_vector);
    emitter_.assign(local, below(1), is_vector);
    if (opcode == Opcode::kLocalTee && !is_exact_) emitter_.push_local(below(1), local, is_vector);
    return;
  }
  Global* global = instance_.globals[instruction.index];
  const bool is_vector = global->type == wasm::kV128;
  if (opcode == Opcode::kGlobalGet) {
    emitter_.emit(is_vector ? handlers::global_get_vector : handlers::global_get).global = global;
    return emitter_.produce(below(0), is_vector ? Accumulator::kNeither : Accumulator::kInteger);
  }
  const std::uint32_t value = emitter_.location(below(1));
  Op& op = emitter_.emit_fallible(is_vector ? handlers::global_set_vector : handlers::global_set);
  op.first = value;
  op.global = global;
  emitter_.drop_from(below(1));
}

void Lowering::lower_select() {
  const bool is_vector = validator_.stack().back() == wasm::kV128;
  const std::uint32_t if_true = emitter_.location(below(3));
  const std::uint32_t if_false = emitter_.location(below(2));
  const Operand condition = emitter_.variable_operand(below(1), Accumulator::kInteger);
  Op& op = emitter_.emit(handlers::select(condition.source, is_vector));
  op.first = if_true;
  op.second = if_false;
  op.third = condition.slot;
  emitter_.produce(below(3), is_vector ? Accumulator::kNeither : Accumulator::kInteger);
}

void Lowering::lower_zero_test(Opcode not_equal) {
  Condition condition = emitter_.pop_condition(below(1), not_equal);
  condition.opcode = opposite(condition.opcode);
  emitter_.compute(condition, below(1));
}

void Lowering::lower_binary(Opcode opcode) {
  const wasm::OpcodeInfo& facts = info(opcode);
  const Accumulator accumulator = accumulator_for(facts.pops[0]);
  std::uint32_t left = below(2);
  std::uint32_t right = below(1);
  if (emitter_.operand(left, accumulator).source == Source::kConstant && is_commutative(opcode)) {
    std::swap(left, right);
  }
  const Operand first = emitter_.variable_operand(left, accumulator);
  const Operand second = emitter_.operand(
      right, first.source == Source::kAccumulator ? Accumulator::kNeither : accumulator);
  if (comparing_jump_handler(opcode, first.source, second.source) != nullptr) {
    return emitter_.compute({opcode, first, second}, below(2));
  }
  const Handler handler = binary_handler(opcode, first.source, second.source);
  const bool can_trap = facts.text.contains(".div_") || facts.text.contains(".rem_");
  Op& op = can_trap ? emitter_.emit_fallible(handler) : emitter_.emit(handler);
  op.first = first.slot;
  op.second = second.slot;
  op.constant = second.constant;
  emitter_.produce(below(2), accumulator_for(facts.push));
}

bool Lowering::lower_access(const wasm::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const wasm::OpcodeInfo& facts = info(opcode);
  const bool is_load = load_handler(opcode, Source::kSlot) != nullptr;
  if (instruction.memory != 0 || module_.memories[0].limits.is_64 ||
      instance_.memories[0]->is_raced ||
      (!is_load && store_handler(opcode, Source::kSlot, Source::kSlot) == nullptr)) {
    return false;
  }
  const std::uint32_t first = below(facts.pop_count);
  Operand value;
  if (!is_load) {
    value = emitter_.operand(below(1), accumulator_for(facts.pops[1]));
    if (facts.width == 8 && static_cast<i32>(value.constant) != static_cast<i64>(value.constant)) {
      value = emitter_.variable_operand(below(1), Accumulator::kNeither);
    }
  }
  const Operand address = emitter_.operand(first, Accumulator::kInteger);
  Op& op = emitter_.emit_fallible(is_load ? load_handler(opcode, address.source)
                                          : store_handler(opcode, address.source, value.source));
  op.first = address.slot;
  op.second = value.slot;
  op.small_constant = static_cast<i32>(value.constant);
  op.constant = instruction.address_offset + address.constant;
  is_load ? emitter_.produce(first, accumulator_for(facts.push)) : emitter_.drop_from(first);
  return true;
}

void Lowering::lower_vector(const wasm::Instruction& instruction) {
  const wasm::OpcodeInfo& facts = info(instruction.opcode);
  const std::uint32_t count = facts.pop_count;
  std::array<std::uint32_t, 3> operands{};
  for (std::uint32_t index = 0; index < count; ++index) {
    operands[index] = emitter_.location(below(count - index));
  }
  if (instruction.opcode == Opcode::kI8x16Shuffle) {
    operands[2] = below(0);
    write_vector(operands[2], instruction);
  }
  const bool has_lane = facts.immediates == wasm::Immediates::kLane;
  Op& op = emitter_.emit(has_lane ? handlers::vector_with_lane : handlers::vector);
  op.kernel = vector_kernel(instruction.opcode);
  op.first = operands[0];
  op.second = operands[1];
  op.third = has_lane ? instruction.lane : operands[2];
  emitter_.produce(below(count), Accumulator::kNeither);
}

void Lowering::write_vector(std::uint32_t slot, const wasm::Instruction& instruction) {
  for (const u64 half : std::bit_cast<std::array<u64, 2>>(instruction.vector)) {
    Op& op = emitter_.emit(handlers::constant);
    op.result = slot;
    op.constant = half;
    slot += sizeof(half);
  }
}

void Lowering::lower_field(const wasm::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Layout& layout = instance_.heap->layout(instance_.type_ids[instruction.index]);
  const FieldLayout& field = layout.fields[layout.is_array ? 0 : instruction.second_index];
  const bool is_write = opcode == Opcode::kStructSet || opcode == Opcode::kArraySet;
  const bool is_signed = opcode == Opcode::kStructGetS || opcode == Opcode::kArrayGetS;
  const std::uint32_t first = slot_of(validator_.untouched_height());
  const std::uint32_t object = emitter_.location(first);
  const std::uint32_t index = layout.is_array ? emitter_.location(first + kSlotSize) : 0;
  const std::uint32_t value = is_write ? emitter_.location(below(1)) : 0;
  Op& op = emitter_.emit_fallible(is_write ? field_setter(layout.is_array, field.size)
                                           : field_getter(layout.is_array, field.size, is_signed));
  op.first = object;
  op.second = index;
  op.third = value;
  op.constant = field.offset;
  if (is_write) return emitter_.drop_from(first);
  emitter_.produce(first,
                   field.type == wasm::kV128 ? Accumulator::kNeither : Accumulator::kInteger);
}

void Lowering::emit_executor(Executor executor, const wasm::Instruction& instruction,
                             std::uint32_t first) {
  emitter_.settle_from(first);
  // The reader's instruction keeps the lists of earlier ones, which may be long.
  const Detail& detail =
      form_.details.emplace_back(executor, &instance_,
                                 wasm::Instruction{.opcode = instruction.opcode,
                                                   .index = instruction.index,
                                                   .second_index = instruction.second_index,
                                                   .memory = instruction.memory,
                                                   .lane = instruction.lane,
                                                   .address_offset = instruction.address_offset,
                                                   .type = instruction.type});
  Op& op = emitter_.emit_fallible(handlers::execute);
  op.first = first;
  op.detail = &detail;
  emitter_.drop_from(first);
}

}  // namespace borescope::interp
