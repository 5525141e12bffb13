// The commands that move through a run, and those that say where to stop.

#include "core/base/text.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"
#include "core/replay/state_report.h"

namespace borescope::replay {

using interp::StopReason;

Result<std::uint64_t> Prompt::Request::count(std::uint64_t fallback) const {
  const std::optional<std::uint64_t> number = argument.empty() ? fallback : parse_number(argument);
  if (!number) return failure(fmt::format("expected a number, found '{}'", argument));
  return *number;
}

Result<> Prompt::move(const Request& request, const std::function<Stop()>& once) {
  return request.count(1).transform([&](std::uint64_t count) {
    Stop stop;
    for (; count != 0 && stop.reason == StopReason::kArrived; --count) stop = once();
    report(stop);
  });
}

Result<> Prompt::step_instruction(const Request& request) {
  return request.count(1).transform([&](std::uint64_t count) {
    const std::uint64_t origin = debugger_.step();
    const Stop stop = debugger_.step_into(request.direction, count);
    if (debugger_.step() == origin + 1 && debugger_.trap() == nullptr) {
      say("ran {}", effect_text(debugger_.store(), debugger_.symbols(), *debugger_.last_effect()));
    }
    report(stop);
  });
}

Result<> Prompt::next_instruction(const Request& request) {
  return move(request, [&] { return debugger_.step_over(request.direction); });
}

Result<> Prompt::step_line(const Request& request) {
  return move(request, [&] { return debugger_.step_line(request.direction, true); });
}

Result<> Prompt::next_line(const Request& request) {
  return move(request, [&] { return debugger_.step_line(request.direction, false); });
}

Result<> Prompt::finish(const Request& request) {
  report(debugger_.step_out(request.direction, frame_));
  return {};
}

Result<> Prompt::resume(const Request& request) {
  return request.count(1).transform([&](std::uint64_t count) {
    Stop stop = debugger_.resume(request.direction);
    for (; count > 1 && stop.point != 0; --count) stop = debugger_.resume(request.direction);
    report(stop);
  });
}

Result<> Prompt::advance(const Request& request) {
  return locations(request.argument).transform([&](const std::vector<interp::CodeLocation>& found) {
    report(debugger_.run_to(request.direction, found));
  });
}

Result<> Prompt::go_to(const Request& request) {
  if (request.argument == "trap") {
    const std::uint64_t origin = debugger_.step();
    const Stop stop = debugger_.go_to_trap();
    if (stop.reason == StopReason::kBeginning) {
      debugger_.go_to(origin);
      return failure("the run has no trap");
    }
    report(stop);
    return {};
  }
  const Result<std::uint64_t> step =
      request.argument == "end" ? interp::Thread::kNoLimit : request.count(0);
  return step.transform([&](std::uint64_t target) { report(debugger_.go_to(target)); });
}

Result<> Prompt::last_write(const Request& request) {
  return place(request.argument).transform([&](const interp::Place& found) {
    const std::string name = describe(found);
    const Stop stop = debugger_.go_to_last_write(found);
    if (stop.reason == StopReason::kBeginning) return say("No step has written to {}.", name);
    if (stop.reason == StopReason::kWatchpoint) say("The last write to {}:", name);
    report(stop);
  });
}

Result<std::vector<interp::CodeLocation>> Prompt::locations(std::string_view text) const {
  const interp::Instance* instance = scope().instance();
  if (!text.empty()) {
    return debugger_.symbols().resolve(text,
                                       instance != nullptr ? instance->module.get() : nullptr);
  }
  return wasm_frame().transform([&](const interp::FrameInfo& frame) {
    return std::vector<interp::CodeLocation>{{instance->module.get(), frame.offset}};
  });
}

Result<interp::Place> Prompt::place(std::string_view text) const {
  if (!text.empty()) return scope().place(text);
  const std::optional<interp::StepEffect> next = debugger_.thread().preview();
  if (next && next->access) {
    return interp::Place{interp::Place::Kind::kMemory, next->access->memory, next->access->range};
  }
  if (next && wasm::info(next->opcode).immediates == wasm::Immediates::kGlobal) {
    const interp::Instance& instance = *next->function->instance;
    const wasm::ByteRange body = instance.module->functions[next->function->index].body;
    wasm::InstructionReader reader(*instance.module, wasm::ByteRange{next->offset, body.end});
    return interp::Place{interp::Place::Kind::kGlobal,
                         instance.globals[reader.next()->index]->address};
  }
  return failure("this instruction accesses no memory or global, so name an address or a global");
}

std::string Prompt::describe(const interp::Place& place) const {
  if (place.kind == interp::Place::Kind::kMemory) {
    return fmt::format("{} byte{} at {:#x}", place.range.size, place.range.size == 1 ? "" : "s",
                       place.range.address);
  }
  const interp::Instance* instance = scope().instance();
  for (std::uint32_t index = 0; instance != nullptr && index < instance->globals.size(); ++index) {
    if (instance->globals[index]->address == place.address) return scope().global_name(index);
  }
  return "a global of another instance";
}

Result<> Prompt::add_breakpoint(const Request& request) {
  return locations(request.argument).transform([&](const std::vector<interp::CodeLocation>& found) {
    const auto [module, offset] = found.front();
    std::string label = debugger_.symbols().of(*module).describe(offset);
    if (found.size() > 1) label += fmt::format(" and {} more", found.size() - 1);
    say("Breakpoint {}: {}", debugger_.add_breakpoint(found, label), printable(label));
  });
}

Result<> Prompt::add_watchpoint(const Request& request) {
  return place(request.argument).transform([&](const interp::Place& found) {
    const std::string label = describe(found);
    say("Watchpoint {}: {}", debugger_.add_watchpoint(found, label), label);
  });
}

Result<> Prompt::remove_points(const Request& request) {
  if (request.argument.empty()) {
    while (!debugger_.points().empty()) debugger_.remove(debugger_.points().back().id);
    return {};
  }
  const std::optional<std::uint64_t> id = parse_number(request.argument);
  if (id && *id <= UINT32_MAX && debugger_.remove(*id)) return {};
  return failure(fmt::format("there is no breakpoint or watchpoint {}", request.argument));
}

void Prompt::report_reason(const Stop& stop) {
  if (stop.reason == StopReason::kInterrupted) say("Interrupted.");
  if (stop.reason == StopReason::kBeginning) say("This is the beginning of the run.");
  if (stop.point == 0) return;
  if (stop.reason == StopReason::kBreakpoint) return say("Breakpoint {}", stop.point);
  say("Watchpoint {}: a write to {}", stop.point, describe(*stop.written));
  if (is_going_forward_) {
    const interp::StepEffect& write = *debugger_.last_effect();
    say("ran {}", effect_text(debugger_.store(), debugger_.symbols(), write));
    say("  in {}", printable(debugger_.symbols().describe(*write.function, write.offset)));
  }
}

void Prompt::report(const Stop& stop) {
  frame_ = 0;
  report_reason(stop);
  if (const interp::Trap* trap = debugger_.trap()) {
    const bool was_caught = !debugger_.thread().has_ended();
    say("{}: {}",
        trap->is_host_failure ? "Stopped"
        : was_caught          ? "Trap, caught by the host"
                              : "Trap",
        printable(trap->message));
  }
  if (debugger_.state() != interp::State::kFinished) return show_frame();
  const std::string results = typed_text(debugger_.store(), debugger_.thread().results());
  say("Finished after {} step{}{}{}", debugger_.step(), debugger_.step() == 1 ? "" : "s",
      results.empty() ? "." : ": ", results);
}

}  // namespace borescope::replay
