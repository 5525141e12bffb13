// The commands that move through a run.

#include "core/base/text.h"
#include "core/prompt/prompt.h"
#include "core/replay/state_report.h"

namespace borescope::replay {

using interp::StopReason;

Result<> Prompt::move(const Request& request, Stop (Session::*once)(Direction)) {
  return request.count(1).transform([&](std::uint64_t count) {
    report(debugger_.as_one_movement([&] {
      Stop stop;
      for (; count != 0 && stop.reason == StopReason::kArrived; --count) {
        stop = (session_.*once)(request.direction);
      }
      return stop;
    }));
  });
}

Result<> Prompt::step_instruction(const Request& request) {
  return request.count(1).transform([&](std::uint64_t count) {
    const std::uint64_t origin = debugger_.step();
    const Stop stop = session_.step_instruction(request.direction, count);
    if (debugger_.step() == origin + 1 && debugger_.trap() == nullptr) {
      say("ran {}", effect_text(debugger_.store(), debugger_.symbols(), *debugger_.last_effect()));
    }
    report(stop);
  });
}

Result<> Prompt::next_instruction(const Request& request) {
  return move(request, &Session::next_instruction);
}

Result<> Prompt::step_line(const Request& request) {
  return move(request, &Session::step_line);
}

Result<> Prompt::next_line(const Request& request) {
  return move(request, &Session::next_line);
}

Result<> Prompt::finish(const Request& request) {
  return move(request, &Session::finish);
}

Result<> Prompt::resume(const Request& request) {
  return request.count(1).transform([&](std::uint64_t count) {
    report(debugger_.as_one_movement([&] {
      Stop stop = session_.resume(request.direction);
      for (; count > 1 && stop.point != 0 && stop.problem.empty(); --count) {
        stop = session_.resume(request.direction);
      }
      return stop;
    }));
  });
}

Result<> Prompt::advance(const Request& request) {
  return session_.locations(request.argument).transform([&](const auto& found) {
    report(session_.run_to(request.direction, found));
  });
}

Result<> Prompt::go_to(const Request& request) {
  if (request.argument == "trap" || request.argument == "failure") {
    const Stop stop = session_.go_to_failure();
    if (stop.reason == StopReason::kBeginning) return failure("the run has no trap");
    report(stop);
    return {};
  }
  const Result<std::uint64_t> step =
      request.argument == "end" ? interp::Thread::kNoLimit : request.count(0);
  return step.transform([&](std::uint64_t target) { report(session_.go_to(target)); });
}

static std::optional<std::uint64_t> own_thread(const Debugger& debugger) {
  return debugger.program().threads.transform(
      [](const SharingThreads& threads) { return threads.own; });
}

Result<> Prompt::last_write(const Request& request) {
  return session_.target(request.argument).transform([&](const Scope::Target& target) {
    const std::string name = session_.describe(target.place);
    const std::optional<std::uint64_t> thread = own_thread(debugger_);
    const Stop stop = session_.follow_last_write(target.place);
    if (stop.reason == StopReason::kBeginning) return say("No step has written to {}.", name);
    if (own_thread(debugger_) != thread) {
      say("The last write to {}, in thread {}:", name, *own_thread(debugger_));
    } else if (stop.reason == StopReason::kWatchpoint && foreign_bytes(debugger_, target.place)) {
      say("No recorded step made the last write to {}. This one is the first to see it:", name);
    } else if (stop.reason == StopReason::kWatchpoint) {
      say("The last write to {}:", name);
    }
    report(stop);
  });
}

Result<> Prompt::origin(const Request& request) {
  std::optional<Home> home;
  std::string heading = "The failure comes from:";
  if (!request.argument.empty()) {
    const Scope scope = session_.scope();
    const Result<Datum> datum = scope.evaluate(request.argument);
    if (!datum) return std::unexpected(datum.error());
    if (!datum->absence.empty()) return failure(fmt::format("the value is {}", datum->absence));
    home = datum->home();
    heading = fmt::format("{} = {} comes from:", printable(request.argument),
                          datum_text(scope.reader(), *datum, {.most_length = 80}));
  }
  return session_.go_to_origin(home).transform([&](const Origin& found) {
    say("{}", heading);
    std::string place;
    for (std::size_t index = 0; index < found.hops.size(); ++index) {
      const auto& [step, frame, text] = found.hops[index];
      const std::optional<wasm::SourceLocation> source = frame.source();
      std::string here =
          frame.name() + (source ? fmt::format(" ({}:{})", source->file, source->line) : "");
      if (const auto thread = found.thread_of(index)) here += fmt::format(" in thread {}", *thread);
      if (std::exchange(place, here) != here) {
        say("{}", printable(here));
        show_source(frame, 0);
      }
      say("  {} step {}: {}", index == found.made_at ? "=>" : "  ", step, text);
    }
    say("");
    const std::optional<std::uint64_t> thread = found.thread_of(found.made_at);
    if (thread && session_.enter_thread(*thread, found.hops[found.made_at].step)) {
      say("Now in thread {}.", *thread);
    }
    report({});
  });
}

Result<> Prompt::thread(const Request& request) {
  const std::optional<SharingThreads>& threads = debugger_.program().threads;
  if (!threads) return failure("this run has no threads that share memory");
  if (request.argument.empty()) {
    for (const std::uint64_t each : threads->all)
      say("{} {}", each == threads->own ? '*' : ' ', each);
    return {};
  }
  return request.count(0)
      .and_then([&](std::uint64_t chosen) { return session_.enter_thread(chosen, 0); })
      .transform([&](const Stop&) { report(session_.go_to_opening()); });
}

void Prompt::report_reason(const Stop& stop) {
  if (stop.reason == StopReason::kInterrupted) say("Interrupted.");
  if (stop.reason == StopReason::kBeginning) say("This is the beginning of the run.");
  if (stop.point == 0) return;
  const std::string problem = stop.problem.empty() ? "" : ": " + printable(stop.problem);
  const StopPoint* point = session_.points().find(stop.point);
  if (point == nullptr) return say("Temporary breakpoint {}{}", stop.point, problem);
  if (!point->place) return say("{} {}{}", point->kind(), stop.point, problem);
  say("Watchpoint {}: a write to {}{}", stop.point, session_.describe(*stop.written), problem);
  if (point->watched) {
    const auto [before, after] = session_.watched_change(*point->watched, direction_);
    say("Before: {}\nAfter:  {}", before, after);
  }
  if (direction_ == Direction::kForward) {
    const interp::StepEffect& write = *debugger_.last_effect();
    say("ran {}", effect_text(debugger_.store(), debugger_.symbols(), write));
    say("  in {}", printable(debugger_.symbols().describe(*write.function, write.offset)));
  }
}

void Prompt::report(const Stop& stop) {
  last_stop_ = stop;
  report_reason(stop);
  if (const Failure* failed = session_.failure()) {
    say("{}: {}", failed->kind, printable(failed->message));
  }
  if (debugger_.state() == interp::State::kFinished) {
    say("{}", session_.describe_ending());
  } else if (const Frame* selected = session_.frame()) {
    if (selected->wasm_frame != 0) show_frame(0);
    show_frame(session_.selected());
    show_displays();
  }
  report_damage();
}

}  // namespace borescope::replay
