#pragma once

// Single moves backwards along a value's way. Each throws ValueFault if it is interrupted.

#include "core/debug/debugger.h"

namespace borescope::replay {

// The instruction that the innermost frame, which is of Wasm, is about to execute.
wasm::Instruction next_instruction(const interp::Thread& thread);

enum class Producer : std::uint8_t {
  kInstruction,  // Perhaps a call of the host.
  kException,    // It came with an exception, or in some other way that cannot be followed.
};

// Goes back to the instruction that pushed what is at `height` of a frame's stack, through
// branches and into the calls that returned it. `enter` is called at each of their last steps.
Producer go_to_producer(Debugger& debugger, std::uint32_t frame, std::uint32_t height,
                        const std::function<void()>& enter);

// Goes back to the last step of a frame that `is_wanted` takes. If there is none, it goes to the
// frame's first step and returns false.
bool go_to_last_step(Debugger& debugger, std::uint32_t frame,
                     const std::function<bool(const wasm::Instruction&)>& is_wanted);

// Throws if it was.
void check_interruption(const Stop& stop);

}  // namespace borescope::replay
