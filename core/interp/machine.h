#pragma once

// What is behind a Thread: it starts the handlers, and deals with all that they give up on.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/interp/context.h"

namespace borescope::interp {

// All of a thread's state but its stacks.
struct Progress {
  State state = State::kStopped;
  std::uint64_t steps = 0;
  std::vector<Value> results;
  std::optional<Trap> trap;
  Trap last_throw;
  std::vector<Frame*> host_frames;  // The top level first.
};

struct Thread::Snapshot {
  Progress progress;
  EngineDependence engine_dependence;
  std::vector<Frame> frames;
  std::vector<std::byte> slots;
};

class Machine {
 public:
  Machine(Store& store, Host& host);
  Machine(const Machine&) = delete;
  ~Machine();

  StopReason run(std::uint64_t steps, const RunLimits& limits, StepEffect* effect = nullptr);
  const Progress& progress() const { return progress_; }
  const EngineDependence& engine_dependence() const { return context_.engine_dependence; }
  bool has_moved_frames() const { return has_moved_frames_; }
  Thread::Snapshot snapshot() const;
  void restore(const Thread::Snapshot& snapshot);

  // machine_inspection.cpp
  std::uint32_t depth() const { return context_.top - frames_; }
  const Frame& frame(std::uint32_t index) const { return *(context_.top - index); }
  FrameInfo describe(const Frame& frame) const;
  std::vector<Value> locals(const Frame& frame) const;
  std::optional<Value> local(const Frame& frame, std::uint64_t index) const;
  std::vector<Value> stack(const Frame& frame) const;
  std::optional<StepEffect> preview() const;

  // machine_stops.cpp
  void set_breakpoints(std::vector<CodeLocation> locations);
  void set_watchpoints(std::vector<Place> places);
  bool is_at_breakpoint() const;
  const std::optional<Place>& watch_hit() const { return watch_hit_; }
  bool has_thrown() const { return has_thrown_; }

 private:
  // Where the handlers go on in the innermost frame. With no operation, they do not.
  struct Cursor {
    const Op* op = nullptr;
    std::uint32_t left = 0;
  };
  // Or else the host goes on.
  using Next = std::variant<Cursor, HostEvent>;

  // machine.cpp
  void drive(Next next);
  Next handle_exit(const Op* op);
  void rest_before(const Op* op);
  void stop_soon() { context_.step_limit = progress_.steps; }
  std::uint64_t allowed() const { return context_.step_limit - progress_.steps; }
  void pop_to(Frame* frame);
  Next call(const Op* op, bool is_tail);
  bool has_room(Function& callee, const Frame* frame, const std::byte* base);
  Next enter(Function& callee, Frame* frame, std::byte* base);
  Next return_to_caller();
  Next throw_from(const Op* op);
  Next unwind(Reference exception, Frame* from);
  void collect_garbage();

  // machine_host.cpp
  Next converse(HostEvent event);
  Next act(HostAction action, const HostEvent& event);
  bool bring_to_top(std::uint32_t buried_under);
  Next call_for_host(Function& callee, std::span<const Value> arguments);
  Next return_for_host(std::span<const Value> results);
  Next leave_host_function(HostAction action, const HostEvent& event);
  Next finish(const HostEvent& event);
  Next trap_at(const Op* op, TrapCode code);
  Trap fault(std::string message) const;
  Next end_in(Trap trap);
  Next fail(std::string message);
  bool fit(std::span<const Value> values, std::span<const wasm::ValueType> types) const;

  // machine_inspection.cpp
  const wasm::DefinedType& signature(const Function& function) const;
  void note_pushed_values();
  const Function* callee_of(const wasm::Instruction& instruction, const Instance& instance,
                            std::span<const Value> operands) const;

  // machine_stops.cpp
  void prepare(Function& function);
  void place_breakpoints();
  void apply_watchpoints();
  void take_watch_hits();
  void note_throw(std::uint64_t step);

  Store& store_;
  Host& host_;
  std::byte* const slots_;  // Mapped, with the frames after them.
  Frame* const frames_;
  Context context_;
  Progress progress_;
  bool has_moved_frames_ = false;

  // Of the run in progress.
  bool has_returned_ = false;
  bool has_caught_trap_ = false;
  bool stops_at_throws_ = false;
  bool has_thrown_ = false;
  std::optional<Place> watch_hit_;
  StepEffect* effect_ = nullptr;  // Until its pushed values are known.
  Frame observed_frame_{};

  std::vector<CodeLocation> breakpoints_;           // Sorted.
  std::vector<std::pair<Function*, Op*>> patches_;  // The ticks that are breakpoints now.
  std::vector<Place> watchpoints_;
  std::uint32_t watched_store_size_ = 0;  // Its memories and globals, when they were applied.
};

// The values of `types`, from consecutive slots.
std::vector<Value> read_values(const std::byte* slots, std::span<const wasm::ValueType> types);

// The operation of the exact form for a call that is in progress.
inline const Op* exact_call(const Function& function, const Op* call) {
  const Code& code = exact_code(function);
  return code.tick(code.site_of(call).position) + 1;
}

inline bool is_wasm(const Frame& frame) {
  return frame.function != nullptr && !frame.function->is_host();
}

}  // namespace borescope::interp
