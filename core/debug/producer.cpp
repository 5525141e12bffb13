#include "core/debug/producer.h"

#include "core/debug/locations.h"

namespace borescope::replay {
namespace {

using wasm::Opcode;

bool is_branch(Opcode opcode) {
  return opcode == Opcode::kReturn || info(opcode).text.starts_with("br");
}

bool is_throw(Opcode opcode) {
  return opcode == Opcode::kThrow || opcode == Opcode::kThrowRef || opcode == Opcode::kRethrow;
}

// How many values a branch takes to its label.
std::uint32_t carried_count(const interp::Thread& thread) {
  const interp::FrameInfo frame = thread.frame(0);
  const wasm::Module& module = *frame.function->instance->module;
  const std::size_t results = module.function_type(frame.function->index).results.size();
  std::vector<std::size_t> labels = {results};
  wasm::InstructionReader reader(module, module.functions[frame.function->index]);
  const wasm::Instruction* next = reader.next();
  for (; next->offset < frame.offset; next = reader.next()) {
    const wasm::Immediates immediates = info(next->opcode).immediates;
    if (next->opcode == Opcode::kEnd || next->opcode == Opcode::kDelegate) labels.pop_back();
    if (immediates != wasm::Immediates::kBlock && immediates != wasm::Immediates::kTryTable)
      continue;
    const bool is_loop = next->opcode == Opcode::kLoop;
    if (const std::optional<std::uint32_t> type = next->block.type_index) {
      labels.push_back((is_loop ? module.types[*type].params : module.types[*type].results).size());
    } else {
      labels.push_back(!is_loop && next->block.result ? 1 : 0);
    }
  }
  return next->opcode == Opcode::kReturn ? results : labels[labels.size() - 1 - next->index];
}

// A slot of a frame's stack, just after the step that the debugger is before.
struct Slot {
  std::uint32_t frame = 0;
  std::uint32_t height = 0;
  std::uint32_t stack_size = 0;
};

// Where the slot's value was before that step, which is the innermost frame's. Empty if the step
// pushed it.
std::optional<std::uint32_t> height_before(const interp::Thread& thread, const Slot& slot) {
  const interp::StepEffect effect = *thread.preview();
  const std::size_t size = thread.stack(0).size();
  const std::size_t untouched = size - effect.popped.size();
  if (info(effect.opcode).text.starts_with("return_call")) return std::nullopt;
  if (!is_branch(effect.opcode)) {
    return slot.height < untouched ? std::optional(slot.height) : std::nullopt;
  }
  // The br_on instructions may pass their operand on, and `return` pops what it carries.
  const bool is_plain = effect.opcode == Opcode::kBrIf || effect.opcode == Opcode::kBrTable;
  if (effect.opcode != Opcode::kReturn && !is_plain && effect.opcode != Opcode::kBr) {
    return slot.height < untouched && slot.stack_size >= untouched ? std::optional(slot.height)
                                                                   : std::nullopt;
  }
  const std::size_t top = is_plain ? untouched : size;
  if (slot.stack_size == top || slot.height + carried_count(thread) < slot.stack_size) {
    return slot.height;
  }
  return top - (slot.stack_size - slot.height);
}

}  // namespace

wasm::Instruction next_instruction(const interp::Thread& thread) {
  const interp::FrameInfo frame = thread.frame(0);
  const wasm::Module& module = *frame.function->instance->module;
  const wasm::ByteRange rest{frame.offset, module.functions[frame.function->index].body.end};
  return *wasm::InstructionReader(module, rest).next();
}

void check_interruption(const Stop& stop) {
  if (stop.reason == interp::StopReason::kInterrupted) throw ValueFault{"interrupted"};
}

Producer go_to_producer(Debugger& debugger, std::uint32_t frame, std::uint32_t height,
                        const std::function<void()>& enter) {
  const interp::Thread& thread = debugger.thread();
  const interp::Value value = thread.stack(frame)[height];
  const auto go_to_call = [&](std::uint32_t caller) {
    check_interruption(debugger.go_to(thread.frame(caller - 1).first_step - 1));
  };
  if (frame > 0) go_to_call(frame);
  while (true) {
    const std::vector<interp::Value> stack = thread.stack(0);
    const Activation call = Activation::of(thread, 0);
    if (height >= stack.size() || stack[height].bits != value.bits ||
        debugger.step() == call.first_step) {
      return Producer::kException;
    }
    check_interruption(debugger.go_to(debugger.step() - 1));
    const std::optional<std::uint32_t> found = call.find(thread);
    if (!found) return Producer::kException;
    const bool has_thrown = is_throw(thread.preview()->opcode);
    // One step can end several calls, each of which leaves its stack to its caller.
    Slot slot{*found, height, static_cast<std::uint32_t>(stack.size())};
    for (; slot.frame > 0; --slot.frame) {
      const std::size_t own = thread.stack(slot.frame).size();
      if (slot.height < own) break;
      if (has_thrown) return Producer::kException;
      if (thread.frame(slot.frame - 1).function->is_host()) {
        go_to_call(slot.frame);
        return Producer::kInstruction;
      }
      slot.height -= own;
      slot.stack_size -= own;
    }
    if (slot.frame < *found) enter();
    if (slot.frame > 0) {
      height = slot.height;
      go_to_call(slot.frame);
      continue;
    }
    const std::optional<std::uint32_t> before = height_before(thread, slot);
    if (!before) return has_thrown ? Producer::kException : Producer::kInstruction;
    height = *before;
  }
}

bool go_to_last_step(Debugger& debugger, std::uint32_t frame,
                     const std::function<bool(const wasm::Instruction&)>& is_wanted) {
  const interp::Function& function = *debugger.thread().frame(frame).function;
  const Stop stop =
      debugger.run_in_frame(Direction::kBackward, frame,
                            steps_of(*function.instance->module, function.index, is_wanted), false);
  check_interruption(stop);
  return stop.reason == interp::StopReason::kBreakpoint;
}

}  // namespace borescope::replay
