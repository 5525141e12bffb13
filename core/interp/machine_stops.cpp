// Breakpoints and watchpoints.

#include "core/interp/handlers.h"
#include "core/interp/machine.h"

namespace borescope::interp {
namespace {

void choose_entry(Function& function) {
  const Code& code = *function.code;
  function.entry = (code.has_breakpoints ? code.exact : code.fast).ops.data();
  function.entry_cost = code.step_count;
}

}  // namespace

// Makes a function ready to be called, with its breakpoints.
void Machine::prepare(Function& function) {
  if (!function.code) lower(function);
  Code& code = *function.code;
  const wasm::Module* module = function.instance->module.get();
  const wasm::ByteRange body = module->functions[function.index].body;
  const auto first = std::ranges::lower_bound(breakpoints_, CodeLocation{module, body.begin});
  const auto end = std::ranges::lower_bound(breakpoints_, CodeLocation{module, body.end});
  for (const CodeLocation& location : std::span(first, end)) {
    const std::vector<StepInfo>& steps = exact_code(function).steps;
    const auto step = std::ranges::lower_bound(steps, location.offset, {}, &StepInfo::offset);
    if (step == steps.end() || step->offset != location.offset) continue;
    Op& tick = code.exact.ops[step->tick];
    if (tick.handler == handlers::breakpoint) continue;
    tick.handler = handlers::breakpoint;
    code.has_breakpoints = true;
    patches_.emplace_back(&function, &tick);
  }
  choose_entry(function);
}

void Machine::set_breakpoints(std::vector<CodeLocation> locations) {
  for (const auto& [function, tick] : std::exchange(patches_, {})) {
    tick->handler = handlers::tick;
    function->code->has_breakpoints = false;
    choose_entry(*function);
  }
  breakpoints_ = std::move(locations);
  std::ranges::sort(breakpoints_);
  place_breakpoints();
}

// In the functions that are lowered already. The others get theirs when they are first called.
void Machine::place_breakpoints() {
  if (breakpoints_.empty()) return;
  for (std::uint32_t address = 0; address < store_.instances().size(); ++address) {
    const Instance& instance = store_.instances()[address];
    const Function* previous = nullptr;
    for (const CodeLocation& location : breakpoints_) {
      if (location.module != instance.module.get()) continue;
      const std::optional<std::uint32_t> index = location.module->function_at(location.offset);
      Function* function = index ? instance.functions[*index] : nullptr;
      if (function != nullptr && function != previous && function->code) prepare(*function);
      previous = function;
    }
  }
  for (Frame* frame = frames_ + 1; frame < context_.top; ++frame) {
    if (is_wasm(*frame) && frame->function->code->has_breakpoints &&
        frame->function->code->fast.contains(frame->op)) {
      frame->op = exact_call(*frame->function, frame->op);
    }
  }
}

bool Machine::is_at_breakpoint() const {
  return progress_.state < State::kFinished && context_.top->op->handler == handlers::breakpoint;
}

void Machine::set_watchpoints(std::vector<Place> places) {
  for (const Place& place : watchpoints_) {
    if (place.kind == Place::Kind::kMemory) {
      if (Memory* memory = store_.memories().find(place.address)) memory->contents.set_watches({});
    } else if (Global* global = store_.globals().find(place.address)) {
      global->is_watched = global->has_watch_hit = false;
    }
  }
  watchpoints_ = std::move(places);
  apply_watchpoints();
}

void Machine::apply_watchpoints() {
  std::map<Memory*, std::vector<AddressRange>> ranges;
  for (const Place& place : watchpoints_) {
    if (place.kind == Place::Kind::kMemory) {
      if (Memory* memory = store_.memories().find(place.address))
        ranges[memory].push_back(place.range);
    } else if (Global* global = store_.globals().find(place.address)) {
      global->is_watched = true;
    }
  }
  for (auto& [memory, watched] : ranges) memory->contents.set_watches(std::move(watched));
  watched_store_size_ = store_.memories().size() + store_.globals().size();
}

void Machine::note_throw(std::uint64_t step) {
  progress_.last_throw = fault({});
  progress_.last_throw.step = step;
  progress_.last_throw.is_exception = true;
  has_thrown_ = stops_at_throws_;
  if (has_thrown_) stop_soon();
}

void Machine::take_watch_hits() {
  for (const Place& place : watchpoints_) {
    if (place.kind == Place::Kind::kMemory) {
      Memory* memory = store_.memories().find(place.address);
      if (memory == nullptr || !memory->contents.has_watch_hit()) continue;
      watch_hit_ = {Place::Kind::kMemory, place.address, *memory->contents.take_watch_hit()};
    } else if (Global* global = store_.globals().find(place.address)) {
      if (std::exchange(global->has_watch_hit, false)) watch_hit_ = place;
    }
  }
  // The host may have made something that is watched.
  if (watched_store_size_ != store_.memories().size() + store_.globals().size())
    apply_watchpoints();
}

}  // namespace borescope::interp
