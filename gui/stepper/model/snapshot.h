#pragma once

// What a run looks like where it has stopped. It is plain data, so views can paint it while the
// run is moving again.

#include "core/debug/session.h"
#include "gui/stepper/model/listed_module.h"

namespace borescope::gui {

struct ShownValue {
  interp::Value value;
  QString reference;  // What a reference pointed to at the time.
};

// One executed instruction.
struct StepRecord {
  std::uint64_t step = 0;
  Site site;
  wasm::Opcode opcode = wasm::Opcode::kNop;
  std::uint32_t depth = 0;         // Of the call stack.
  std::uint64_t frame_step = 0;    // The first step of its frame.
  std::size_t untouched_size = 0;  // How many values of the frame's stack lay below its operands.
  std::vector<ShownValue> popped;
  std::vector<ShownValue> pushed;
  std::optional<interp::MemoryAccess> access;
  bool calls_host = false;
  bool is_engine_dependent = false;
  QString trap;
};

struct StackFrame {
  Site site;
  std::uint32_t wasm_frame = 0;  // Its index in the thread.
  replay::Activation call;
};

struct ShownHop {
  std::uint64_t step = 0;
  Site site;
  QString text;
};

struct ShownOrigin {
  QString title;
  std::vector<ShownHop> hops;
  std::size_t made_at = 0;
};

using NamedValues = std::vector<std::pair<QString, ShownValue>>;

struct Snapshot {
  // Null for a step that is not in `history`.
  const StepRecord* record_of(std::uint64_t number) const {
    const auto found = std::ranges::find(history, number, &StepRecord::step);
    return found == history.end() ? nullptr : &*found;
  }
  // The instruction at the arrow, and the one before it.
  const StepRecord* next() const { return record_of(arrow_step); }
  const StepRecord* last() const { return arrow_step == 0 ? nullptr : record_of(arrow_step - 1); }

  std::uint64_t step = 0;
  // As `step`, except after the trap that ends a run: that has been counted, but has not been left.
  std::uint64_t arrow_step = 0;
  interp::State state = interp::State::kStopped;
  replay::Stop stop;
  std::optional<replay::Failure> failure;
  std::vector<StackFrame> frames;  // Innermost first.
  std::uint32_t selected_frame = 0;
  std::optional<ShownOrigin> origin;  // If the movement was to one.
  std::vector<StepRecord> history;    // The steps around this one, in order.
  std::vector<ShownValue> results;
  NamedValues final_locals;  // Of the outermost function, once the run has finished.
  interp::EngineDependence engine_dependence;
  std::uint64_t furthest_step = 0;
  std::optional<std::uint64_t> total_steps;
  QString remark;  // Why a movement did not do what was asked.
};

}  // namespace borescope::gui
