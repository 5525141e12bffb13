#include "core/interp/machine.h"

#include <sys/mman.h>

#include "core/interp/handlers.h"
#include "core/interp/run_limits.h"

namespace borescope::interp {
namespace {

constexpr std::size_t kSlotBytes = kMaxStackSlots * sizeof(Slot);
constexpr std::size_t kStackBytes = kSlotBytes + (kMaxCallDepth + 1) * sizeof(Frame);
// Leaves room for the credit to be signed.
constexpr std::uint64_t kMostStepsAtOnce = std::uint64_t{1} << 62;

// Only the pages that a run reaches cost memory.
std::byte* map_stacks() {
  void* mapping = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(mapping);
}

const Catch* find_catch(const Code& code, std::uint32_t position, const Tag* tag) {
  for (std::uint32_t block = code.steps[position].try_block; block != kNone;
       block = code.try_blocks[block].outer) {
    for (const Catch& clause : code.try_blocks[block].catches) {
      if (clause.tag == nullptr || clause.tag == tag) return &clause;
    }
  }
  return nullptr;
}

}  // namespace

Machine::Machine(Store& store, Host& host)
    : store_(store),
      host_(host),
      slots_(map_stacks()),
      frames_(reinterpret_cast<Frame*>(slots_ + kSlotBytes)),
      context_{.top = frames_,
               .floor = frames_,
               .last_frame = frames_ + kMaxCallDepth,
               .stack_end = slots_ + kSlotBytes,
               .store = &store,
               .host = &host} {
  *frames_ = {.base = slots_};
  progress_.host_frames.push_back(frames_);
  drive(HostEvent{});
}

Machine::~Machine() {
  set_breakpoints({});
  set_watchpoints({});
  munmap(slots_, kStackBytes);
}

StopReason Machine::run(std::uint64_t steps, const RunLimits& limits, StepEffect* effect) {
  const auto has_ended = [&] { return progress_.state >= State::kFinished; };
  watch_hit_.reset();
  has_thrown_ = false;
  stops_at_throws_ = limits.stops_at_throws || effect != nullptr;
  if (has_ended()) return StopReason::kEnded;
  if (steps == 0) return StopReason::kArrived;
  const std::uint64_t target = progress_.steps + std::min(steps, kMostStepsAtOnce);
  context_.step_limit = target;
  context_.floor = frames_ + std::min(limits.least_depth, depth());
  context_.interrupt = limits.interrupt;
  context_.is_observing = effect != nullptr;
  effect_ = effect;
  observed_frame_ = *context_.top;
  has_returned_ = has_caught_trap_ = false;
  progress_.state = State::kRunning;

  // From behind the tick, which may be a breakpoint.
  drive(Cursor{context_.top->op + 1, context_.top->op->left});

  if (has_ended()) return StopReason::kEnded;
  progress_.state = State::kPaused;
  if (has_caught_trap_) return StopReason::kTrapCaught;
  if (watch_hit_) return StopReason::kWatchpoint;
  if (has_thrown_ && limits.stops_at_throws) return StopReason::kThrown;
  if (is_at_breakpoint()) return StopReason::kBreakpoint;
  if (has_returned_) return StopReason::kReturned;
  return progress_.steps == target ? StopReason::kArrived : StopReason::kInterrupted;
}

void Machine::drive(Next next) {
  while (true) {
    if (HostEvent* event = std::get_if<HostEvent>(&next)) {
      next = converse(std::move(*event));
      continue;
    }
    const auto [op, left] = std::get<Cursor>(next);
    if (op == nullptr) return;
    const Frame& frame = *context_.top;
    const i64 credit = static_cast<i64>(allowed()) - left;
    next = handle_exit(op->handler(op, frame.base, context_, frame.function->memory, credit, 0, 0));
  }
}

Machine::Next Machine::handle_exit(const Op* op) {
  const auto count_steps = [&](std::uint32_t left) {
    progress_.steps = context_.step_limit - (context_.credit + left);
  };
  const Exit exit = context_.exit;
  if (exit == Exit::kCall || exit == Exit::kTailCall || exit == Exit::kReturn) {
    count_steps(0);
    return exit == Exit::kReturn ? return_to_caller() : call(op, exit == Exit::kTailCall);
  }
  const Code& code = exact_code(*context_.top->function);
  const Site& site = code.site_of(op);
  if (exit == Exit::kJump) {
    // Only the fast form gives up here, at a jump to a loop's head. The credit is the target's.
    const Label& label = code.exact.labels[site.label];
    count_steps(code.step_count - label.position);
    return Cursor{&code.exact.ops[label.op], code.step_count - label.position};
  }
  const std::uint32_t left = code.step_count - site.position;
  count_steps(left);
  if (exit == Exit::kTrap && context_.trap == TrapCode::kCollectFirst) {
    rest_before(op);
    collect_garbage();
    return Cursor{context_.top->op + 1, left};
  }
  if (exit == Exit::kTrap || exit == Exit::kThrow) {
    ++progress_.steps;
    return exit == Exit::kTrap ? trap_at(op, context_.trap) : throw_from(op);
  }
  note_pushed_values();
  if (exit == Exit::kLeave) return Cursor{op + 1, 0};
  if (exit == Exit::kNotice) {
    rest_before(op);
    ++progress_.steps;
    context_.wants_notice = false;
    take_watch_hits();
    stop_soon();
    return Cursor{context_.top->op + 2, left - 1};
  }
  context_.top->op = op;
  return Cursor{};
}

// Puts the innermost frame as the exact form has it before the step of `op`.
void Machine::rest_before(const Op* op) {
  Frame& frame = *context_.top;
  const Code& code = exact_code(*frame.function);
  const Site& site = code.site_of(op);
  for (const DeferredValue& value :
       std::span(code.fast.deferred).subspan(site.first_deferred, site.deferred_count)) {
    slot_at(frame.base, value.slot) =
        value.is_constant ? Slot{value.source} : slot_at(frame.base, value.source);
  }
  frame.op = code.tick(site.position);
}

void Machine::pop_to(Frame* frame) {
  context_.top = frame;
  while (progress_.host_frames.back() > frame) progress_.host_frames.pop_back();
  if (frame < context_.floor) {
    has_returned_ = true;
    stop_soon();
  }
}

Machine::Next Machine::call(const Op* op, bool is_tail) {
  Frame* caller = context_.top;
  const Instance* instance = caller->function->instance;
  Frame* frame = is_tail ? caller : caller + 1;
  std::byte* base = is_tail ? caller->base : caller->base + op->first;
  if (!has_room(*context_.callee, frame, base)) return trap_at(op, TrapCode::kStackExhausted);
  if (is_tail) {
    std::memmove(base, base + op->first, op->second - op->first);
  } else {
    caller->op = op;
    caller->memory = caller->function->memory;
    frame->first_step = progress_.steps;
  }
  Next next = enter(*context_.callee, frame, base);
  if (HostEvent* event = std::get_if<HostEvent>(&next)) event->caller = instance;
  return next;
}

bool Machine::has_room(Function& callee, const Frame* frame, const std::byte* base) {
  if (callee.is_host()) {
    // One more keeps the table index of an indirect call.
    const wasm::DefinedType& type = store_.type_of(callee);
    callee.frame_bytes = (std::max(type.params.size(), type.results.size()) + 1) * sizeof(Slot);
  } else if (callee.entry_cost == INT64_MAX) {
    prepare(callee);
  }
  return frame <= context_.last_frame &&
         callee.frame_bytes <= static_cast<std::uint64_t>(context_.stack_end - base);
}

// The arguments are at `base`.
Machine::Next Machine::enter(Function& callee, Frame* frame, std::byte* base) {
  context_.top = frame;
  frame->base = base;
  frame->function = &callee;
  if (callee.is_host()) {
    progress_.host_frames.push_back(frame);
    return HostEvent{.kind = HostEvent::Kind::kCalled, .values = locals(*frame)};
  }
  const std::uint32_t cost = callee.code->step_count;
  return Cursor{allowed() >= cost ? callee.entry : exact_code(callee).exact.ops.data(), cost};
}

// The frame above the innermost has just been left, and has its results at its base.
Machine::Next Machine::return_to_caller() {
  Frame* frame = context_.top;
  pop_to(frame);
  if (!is_wasm(*frame)) {
    return HostEvent{.kind = HostEvent::Kind::kReturned,
                     .values = read_values(frame[1].base, signature(*frame[1].function).results)};
  }
  const Op* op = allowed() >= frame->op->left ? frame->op : exact_call(*frame->function, frame->op);
  return Cursor{op + 1, op->left};
}

Machine::Next Machine::throw_from(const Op* op) {
  rest_before(op);
  std::byte* operands = context_.top->base + op->first;
  std::optional<Reference> exception = Reference(slot_at(operands, 0).bits);
  if (op->tag != nullptr) {
    if (store_.heap().is_collection_due(op->tag->type_id, 0)) collect_garbage();
    const wasm::DefinedType& type = store_.types().definition(op->tag->type_id);
    exception = store_.add_exception(*op->tag, read_values(operands, type.params));
  }
  if (!exception) return trap_at(op, TrapCode::kHeapExhausted);
  if (exception->is_null()) return trap_at(op, TrapCode::kNullException);
  if (op->tag != nullptr) note_throw(progress_.steps - 1);
  return unwind(*exception, context_.top);
}

// Frames stay until something catches the exception, so that an uncaught one has a backtrace.
Machine::Next Machine::unwind(Reference exception, Frame* from) {
  const Heap& heap = store_.heap();
  const bool has_tag = exception.kind() == Reference::Kind::kObject &&
                       heap.header(exception).kind == ObjectKind::kException;
  const Tag* tag = has_tag ? &store_.tags()[heap.header(exception).length] : nullptr;
  for (Frame* frame = from; is_wasm(*frame); --frame) {
    if (!frame->function->code->has_try_blocks) continue;
    const Code& code = exact_code(*frame->function);
    const Catch* clause = find_catch(code, code.site_of(frame->op).position, tag);
    if (clause == nullptr) continue;

    pop_to(frame);
    Slot* values = &slot_at(frame->base, clause->values_slot);
    const std::uint32_t count = clause->tag != nullptr ? heap.field_count(exception) : 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      values[index] = heap.get(exception, index).slot();
    }
    if (clause->pushes_reference) values[count] = {exception.bits()};
    if (clause->rethrow_slot != kNone)
      slot_at(frame->base, clause->rethrow_slot) = {exception.bits()};
    const Label& label = code.exact.labels[clause->label];
    return Cursor{&code.exact.ops[label.op], code.step_count - label.position};
  }
  return HostEvent{.kind = HostEvent::Kind::kThrew, .exception = exception};
}

void Machine::collect_garbage() {
  std::vector<Reference> roots;
  const auto add = [&](const std::vector<Value>& values) {
    for (const Value& value : values) {
      if (value.type.is_reference()) roots.push_back(value.reference());
    }
  };
  for (const Frame* frame = frames_ + 1; frame <= context_.top; ++frame) {
    add(locals(*frame));
    if (!is_wasm(*frame)) continue;
    add(stack(*frame));
    const Code& code = *frame->function->code;
    add(read_values(frame->base + code.locals.size() * sizeof(Slot),
                    std::vector(code.rethrow_slot_count, wasm::kExnRef)));
  }
  store_.collect_garbage(std::move(roots));
}

Thread::Snapshot Machine::snapshot() const {
  const Frame& top = *context_.top;
  std::byte* end = top.base + (top.function != nullptr ? top.function->frame_bytes : 0);
  return {progress_, context_.engine_dependence, {frames_, context_.top + 1}, {slots_, end}};
}

void Machine::restore(const Thread::Snapshot& snapshot) {
  progress_ = snapshot.progress;
  context_.engine_dependence = snapshot.engine_dependence;
  context_.top = std::ranges::copy(snapshot.frames, frames_).out - 1;
  std::ranges::copy(snapshot.slots, slots_);
  watch_hit_.reset();
  has_thrown_ = false;
  place_breakpoints();
}

}  // namespace borescope::interp
