// The machine's side of the conversation with its host, and how a run ends.

#include <fmt/format.h>

#include "core/interp/handlers.h"
#include "core/interp/machine.h"

namespace borescope::interp {
namespace {

using EventKind = HostEvent::Kind;
using ActionKind = HostAction::Kind;

// What a frame of the host's is in the middle of while Wasm runs above it.
const Op kHostCall[] = {{}, {.handler = handlers::return_to_host}};

void write_values(std::byte* slots, std::span<const Value> values,
                  std::span<const wasm::ValueType> types) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    Slot& slot = slot_at(slots, index * sizeof(Slot));
    slot = values[index].slot();
    if (types[index] == wasm::kI32 || types[index] == wasm::kF32) slot.bits &= UINT32_MAX;
  }
}

}  // namespace

Machine::Next Machine::converse(HostEvent event) {
  event.step = progress_.steps;
  event.depth = progress_.host_frames.size() - 1;
  event.function = progress_.host_frames.back()->function;
  if (event.kind == EventKind::kThrew) event.cause = &progress_.last_throw;
  if (event.kind == EventKind::kTrapped) event.cause = &*progress_.trap;
  HostAction action = host_.resume(store_, event);
  if (!watchpoints_.empty()) take_watch_hits();
  if (watch_hit_ || context_.is_interrupted()) stop_soon();
  return act(std::move(action), event);
}

Machine::Next Machine::act(HostAction action, const HostEvent& event) {
  if (action.kind == ActionKind::kFail) return fail(std::move(action.message));
  if (action.kind == ActionKind::kFinish) return finish(event);
  if (event.kind == EventKind::kTrapped && action.kind != ActionKind::kTrap) {
    has_caught_trap_ = true;
    stop_soon();
  }
  if (action.kind == ActionKind::kCall) return call_for_host(*action.function, action.values);
  if (const std::uint32_t count = std::exchange(action.buried_under, 0)) {
    if (!bring_to_top(count)) return fail("the host resumed a call for which there is no room");
    return act(std::move(action), {});
  }
  if (action.kind == ActionKind::kReturn) return return_for_host(action.values);
  return leave_host_function(std::move(action), event);
}

// Each call from the host has its frames and its slots in one piece, which ends in a host function.
bool Machine::bring_to_top(std::uint32_t buried_under) {
  std::vector<Frame*>& hosts = progress_.host_frames;
  if (buried_under + 2 > hosts.size()) return false;
  pop_to(hosts.back());
  const auto host = hosts.end() - 1 - buried_under;
  Frame* const first = host[-1] + 1;
  Frame* const middle = *host + 1;
  Frame* const end = context_.top + 1;
  std::byte* const slots_end = context_.top->base + context_.top->function->frame_bytes;
  const std::ptrdiff_t up = slots_end - middle->base;
  const std::ptrdiff_t down = middle->base - first->base;
  for (const Frame& frame : std::span(first, middle)) {
    if (std::cmp_greater(frame.function->frame_bytes + up, context_.stack_end - frame.base))
      return false;
  }
  std::rotate(first->base, middle->base, slots_end);
  for (Frame& frame : std::span(first, end)) frame.base += &frame < middle ? up : -down;
  context_.top->op = kHostCall;
  std::rotate(first, middle, end);
  std::transform(host + 1, hosts.end(), host,
                 [&](Frame* frame) { return frame - (middle - first); });
  hosts.back() = context_.top;
  has_moved_frames_ = true;
  // Whoever waits for a call to return must look for it again.
  effect_ = nullptr;
  stop_soon();
  return true;
}

Machine::Next Machine::call_for_host(Function& callee, std::span<const Value> arguments) {
  Frame* caller = progress_.host_frames.back();
  pop_to(caller);
  const wasm::DefinedType& type = store_.type_of(callee);
  if (!fit(arguments, type.params)) return fail("the host's arguments do not fit the function");
  std::byte* base = caller->base + (caller == frames_ ? 0 : caller->function->frame_bytes);
  if (!has_room(callee, caller + 1, base)) {
    progress_.trap = fault(std::string(to_string(TrapCode::kStackExhausted)));
    return HostEvent{.kind = EventKind::kTrapped, .message = progress_.trap->message};
  }
  write_values(base, arguments, type.params);
  caller->op = kHostCall;
  caller[1].first_step = progress_.steps;
  return enter(callee, caller + 1, base);
}

Machine::Next Machine::return_for_host(std::span<const Value> results) {
  Frame* frame = progress_.host_frames.back();
  pop_to(frame);
  if (frame == frames_) return fail("the host returned, but no function of its was called");
  const std::vector<wasm::ValueType>& types = store_.type_of(*frame->function).results;
  if (!fit(results, types)) {
    return fail(fmt::format("the host's results do not fit {}", frame->function->host_name));
  }
  write_values(frame->base, results, types);
  if (effect_ != nullptr && effect_->host_callee == frame->function) {
    std::exchange(effect_, nullptr)->pushed = read_values(frame->base, types);
  }
  context_.top = frame - 1;
  return return_to_caller();
}

// By a trap or an exception. One that is only passed on keeps the frames of where it began.
Machine::Next Machine::leave_host_function(HostAction action, const HostEvent& event) {
  Frame* frame = progress_.host_frames.back();
  const bool is_trap = action.kind == ActionKind::kTrap;
  const bool is_passed_on =
      is_trap ? event.kind == EventKind::kTrapped
              : event.kind == EventKind::kThrew && event.exception == action.exception;
  if (!is_trap && action.exception.is_null()) return fail("the host threw a null exception");
  if (!is_passed_on) {
    pop_to(frame);
    if (is_trap) progress_.trap = fault(std::move(action.message));
    if (!is_trap) note_throw(std::max<u64>(frame->first_step, 1) - 1);
  }
  const EventKind kind = is_trap ? EventKind::kTrapped : EventKind::kThrew;
  if (frame == frames_) return finish({.kind = kind});
  progress_.host_frames.pop_back();
  if (!is_trap) return unwind(action.exception, frame - 1);
  return HostEvent{.kind = kind, .message = progress_.trap->message};
}

Machine::Next Machine::finish(const HostEvent& event) {
  if (event.kind == EventKind::kTrapped) return end_in(*progress_.trap);
  if (event.kind == EventKind::kThrew) {
    Trap trap = fault("uncaught exception");
    trap.is_exception = true;
    return end_in(std::move(trap));
  }
  if (event.kind == EventKind::kReturned) progress_.results = event.values;
  progress_.state = State::kFinished;
  pop_to(frames_);
  return Cursor{};
}

Machine::Next Machine::trap_at(const Op* op, TrapCode code) {
  rest_before(op);
  effect_ = nullptr;
  progress_.trap = fault(std::string(to_string(code)));
  return HostEvent{.kind = EventKind::kTrapped, .message = progress_.trap->message};
}

// At the innermost Wasm instruction, which is a call if the host is above it.
Trap Machine::fault(std::string message) const {
  Trap trap{.message = std::move(message), .step = std::max<u64>(progress_.steps, 1) - 1};
  const Frame* frame = context_.top;
  while (frame != frames_ && !is_wasm(*frame)) --frame;
  if (frame != frames_) {
    trap.function = frame->function;
    trap.offset = describe(*frame).offset;
  }
  return trap;
}

Machine::Next Machine::end_in(Trap trap) {
  const Frame* top = context_.top;
  // A host function that failed at once is shown as the instruction that called it.
  if (top != frames_ && !is_wasm(*top) && is_wasm(top[-1]) && top->first_step == progress_.steps) {
    --context_.top;
    rest_before(context_.top->op);
  }
  progress_.trap = std::move(trap);
  progress_.state = State::kTrapped;
  return Cursor{};
}

Machine::Next Machine::fail(std::string message) {
  Trap trap = fault(std::move(message));
  trap.is_host_failure = true;
  return end_in(std::move(trap));
}

// The handlers trust a reference to be of its type, so the host's are checked.
bool Machine::fit(std::span<const Value> values, std::span<const wasm::ValueType> types) const {
  return std::ranges::equal(values, types, [&](const Value& value, wasm::ValueType type) {
    if (!type.is_reference()) return true;
    const Reference reference = value.reference();
    switch (reference.kind()) {
      case Reference::Kind::kFunction:
        if (reference.payload() >= store_.functions().size()) return false;
        break;
      case Reference::Kind::kObject:
        if (!store_.heap().is_live(reference)) return false;
        break;
      default:
        break;
    }
    return store_.has_type(reference, type);
  });
}

}  // namespace borescope::interp
