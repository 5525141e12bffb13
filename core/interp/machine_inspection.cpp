// Reads frames and steps in the terms of the original module.

#include "core/interp/machine.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

const StepInfo& step_of(const Frame& frame) {
  const Code& code = exact_code(*frame.function);
  return code.steps[code.site_of(frame.op).position];
}

// The top `count` values of a stack of `height`, whose types end at the entry `top`.
std::vector<Value> read_stack(const Frame& frame, std::uint32_t top, std::uint32_t height,
                              std::uint32_t count) {
  const Code& code = *frame.function->code;
  const Slot* slot =
      &slot_at(frame.base, 0) + code.locals.size() + code.rethrow_slot_count + height;
  std::vector<Value> values(count);
  for (Value& value : std::views::reverse(values)) {
    value = Value::of(code.stack_entries[top].type, *--slot);
    top = code.stack_entries[top].below;
  }
  return values;
}

std::optional<MemoryAccess> access_of(const wasm::Instruction& instruction,
                                      const Instance& instance, std::span<const Value> operands) {
  const Opcode opcode = instruction.opcode;
  const wasm::OpcodeInfo& facts = info(opcode);
  if (facts.is_access()) {
    return MemoryAccess{instance.memories[instruction.memory]->address,
                        {operands[0].bits + instruction.address_offset, facts.width},
                        facts.writes_memory()};
  }
  if (opcode == Opcode::kMemoryFill || opcode == Opcode::kMemoryCopy ||
      opcode == Opcode::kMemoryInit) {
    return MemoryAccess{
        instance.memories[instruction.memory]->address, {operands[0].bits, operands[2].bits}, true};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Value> read_values(const std::byte* slots, std::span<const wasm::ValueType> types) {
  std::vector<Value> values;
  values.reserve(types.size());
  const auto* slot = reinterpret_cast<const Slot*>(slots);
  for (const wasm::ValueType type : types) values.push_back(Value::of(type, *slot++));
  return values;
}

const wasm::DefinedType& Machine::signature(const Function& function) const {
  return function.is_host() ? store_.type_of(function)
                            : function.instance->module->function_type(function.index);
}

FrameInfo Machine::describe(const Frame& frame) const {
  return {frame.function, is_wasm(frame) ? step_of(frame).offset : 0, frame.first_step};
}

std::vector<Value> Machine::locals(const Frame& frame) const {
  return read_values(frame.base, is_wasm(frame) ? frame.function->code->locals
                                                : signature(*frame.function).params);
}

std::optional<Value> Machine::local(const Frame& frame, std::uint64_t index) const {
  const std::vector<wasm::ValueType>& types =
      is_wasm(frame) ? frame.function->code->locals : signature(*frame.function).params;
  if (index >= types.size()) return std::nullopt;
  return Value::of(types[index], slot_at(frame.base, index * sizeof(Slot)));
}

std::vector<Value> Machine::stack(const Frame& frame) const {
  if (!is_wasm(frame)) return {};
  const StepInfo& step = step_of(frame);
  std::vector<Value> values = read_stack(frame, step.top_before, step.height, step.height);
  if (&frame != context_.top) values.resize(step.height - step.pop_count);
  return values;
}

const Function* Machine::callee_of(const wasm::Instruction& instruction, const Instance& instance,
                                   std::span<const Value> operands) const {
  Reference callee;
  switch (instruction.opcode) {
    case Opcode::kCall:
    case Opcode::kReturnCall:
      return instance.functions[instruction.index];
    case Opcode::kCallRef:
    case Opcode::kReturnCallRef:
      callee = operands.back().reference();
      break;
    case Opcode::kCallIndirect:
    case Opcode::kReturnCallIndirect: {
      const Table& table = *instance.tables[instruction.second_index];
      if (operands.back().bits < table.size()) callee = table.get(operands.back().bits);
      break;
    }
    default:
      break;
  }
  return callee.is_null() ? nullptr : &store_.functions()[callee.payload()];
}

std::optional<StepEffect> Machine::preview() const {
  const Frame& frame = *context_.top;
  if (!is_wasm(frame)) return std::nullopt;
  const Instance& instance = *frame.function->instance;
  const StepInfo& step = step_of(frame);
  const wasm::ByteRange body = instance.module->functions[frame.function->index].body;
  wasm::InstructionReader reader(*instance.module, wasm::ByteRange{step.offset, body.end});
  const wasm::Instruction& instruction = *reader.next();

  StepEffect effect{
      .step = progress_.state == State::kTrapped ? progress_.trap->step : progress_.steps,
      .function = frame.function,
      .offset = step.offset,
      .opcode = instruction.opcode,
      .popped = read_stack(frame, step.top_before, step.height, step.pop_count)};
  effect.access = access_of(instruction, instance, effect.popped);
  const Function* callee = callee_of(instruction, instance, effect.popped);
  if (callee != nullptr && callee->is_host()) effect.host_callee = callee;
  return effect;
}

// Called when the handlers first give up control after an observed step that did not trap.
void Machine::note_pushed_values() {
  StepEffect* effect = std::exchange(effect_, nullptr);
  if (effect == nullptr) return;
  switch (effect->opcode) {
    case Opcode::kCall:
    case Opcode::kCallIndirect:
    case Opcode::kCallRef:
      return;
    case Opcode::kBrOnNull:
    case Opcode::kBrOnNonNull:
    case Opcode::kBrOnCast:
    case Opcode::kBrOnCastFail: {
      const bool is_cast = info(effect->opcode).prefix == wasm::kGcPrefix;
      if (is_cast || !effect->popped[0].reference().is_null()) effect->pushed = effect->popped;
      return;
    }
    default:
      const StepInfo& step = step_of(observed_frame_);
      effect->pushed = read_stack(observed_frame_, step.top_after,
                                  step.height - step.pop_count + step.push_count, step.push_count);
  }
}

}  // namespace borescope::interp
