// Going back and forth in the debugger, against a straight run.

#include "core/debug/debugger.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/debug/state_json.h"
#include "core/interp/value_text.h"
#include "core/wasm/decoder.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/sample_host.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

using interp::Place;
using replay::Direction;

constexpr std::uint64_t kStepLimit = 3000;
constexpr int kMoves = 12;
constexpr std::uint32_t kMostShown = 8;  // Of frames, and of an object's fields.

void append_value(std::string& text, const interp::Store& store, const interp::Value& value,
                  int depth = 2) {
  text += ' ' + interp::to_text(store, value);
  const interp::Reference object = value.reference();
  if (!value.type.is_reference() || object.kind() != interp::Reference::Kind::kObject || depth == 0)
    return;
  text += " {";
  for (std::uint32_t field = 0; field < std::min(kMostShown, store.heap().field_count(object));
       ++field) {
    append_value(text, store, store.heap().get(object, field), depth - 1);
  }
  text += " }";
}

std::size_t hash_of(const interp::PagedMemory& memory) {
  return std::hash<std::string_view>()(as_text(memory.data(), memory.size()));
}

std::string describe(const interp::Store& store, const interp::Thread& thread) {
  std::string text = fmt::format("step {}, depth {}{}", thread.steps(), thread.depth(),
                                 thread.has_ended() ? ", ended" : "");
  for (std::uint32_t frame = 0; frame < std::min(thread.depth(), kMostShown); ++frame) {
    text += fmt::format("\n  at {:#x}, locals", thread.frame(frame).offset);
    for (const interp::Value& value : thread.locals(frame)) append_value(text, store, value);
    text += ", stack";
    for (const interp::Value& value : thread.stack(frame)) append_value(text, store, value);
  }
  text += "\n  globals";
  for (std::uint32_t index = 0; index < store.globals().size(); ++index) {
    append_value(text, store, store.globals()[index].get());
  }
  for (std::uint32_t index = 0; index < store.memories().size(); ++index) {
    text += fmt::format("\n  memory {} hashes to {:x}", index,
                        hash_of(store.memories()[index].contents));
  }
  for (std::uint32_t index = 0; index < store.tables().size(); ++index) {
    text +=
        fmt::format("\n  table {} hashes to {:x}", index, hash_of(store.tables()[index].contents));
  }
  return text;
}

std::string contents(const interp::Store& store, const Place& place) {
  if (place.kind == Place::Kind::kGlobal) {
    const interp::Value value = store.globals()[place.address].get();
    return fmt::format("{:x} {:x}", value.bits, value.high);
  }
  const std::string zeros(place.range.size, '\0');
  return std::string(
      store.memories()[place.address].read(place.range.address, place.range.size).value_or(zeros));
}

struct Visit {
  std::uint64_t step = 0;
  std::string state;
  std::string moves;  // All that led there.
};

// Makes moves that the input decides, and notes the state after each.
class Walk {
 public:
  Walk(replay::Session& session, const wasm::Module& module, Random& random, std::uint64_t length,
       bool ends)
      : session_(session),
        debugger_(session.debugger()),
        module_(module),
        random_(random),
        length_(length),
        ends_(ends) {}

  Visit move() {
    // Open-ended moves forwards need a run that ends.
    const Direction direction =
        ends_ && random_.one_in(2) ? Direction::kForward : Direction::kBackward;
    const char* way = direction == Direction::kForward ? "" : "reverse-";
    switch (moves_.empty() ? 0 : random_.below(10)) {
      case 1:
        note("{}stepi", way);
        debugger_.step_into(direction, 1 + random_.below(3));
        break;
      case 2:
        note("{}nexti", way);
        debugger_.step_over(direction);
        break;
      case 3:
        note("{}finish", way);
        debugger_.step_out(direction);
        break;
      case 4:
      case 5:
        add_stop_point();
        note("{}continue", way);
        debugger_.resume(direction);
        break;
      case 6:
        if (const std::optional<Place> place = choose_place()) check_last_write(*place);
        break;
      default:
        go_to(random_.below(length_ + 1));
    }
    if (const interp::StepEffect* last = random_.one_in(4) ? debugger_.last_effect() : nullptr) {
      if (last->step + 1 != debugger_.step()) fail({"the last effect is another step's", moves_});
    }
    if (random_.one_in(8)) {
      session_.go_to(debugger_.step());
      replay::state_json(session_);
    }
    return {debugger_.step(), describe(debugger_.store(), debugger_.thread()), moves_};
  }

 private:
  template <typename... Arguments>
  void note(fmt::format_string<Arguments...> move, Arguments&&... arguments) {
    moves_ += fmt::format("\n  at step {}: ", debugger_.step()) +
              fmt::vformat(move.get(), fmt::make_format_args(arguments...));
  }

  void go_to(std::uint64_t step) {
    note("go to {}", step);
    debugger_.go_to(step);
    if (debugger_.step() != step) {
      fail({"the debugger went to another step",
            fmt::format("it is at {} after{}", debugger_.step(), moves_)});
    }
  }

  std::optional<Place> choose_place() {
    const interp::Store& store = debugger_.store();
    if (store.memories().size() != 0 && random_.one_in(2)) {
      return Place{Place::Kind::kMemory,
                   random_.below(store.memories().size()),
                   {random_.below(64), 1 + random_.below(32)}};
    }
    if (store.globals().size() == 0) return std::nullopt;
    return Place{Place::Kind::kGlobal, random_.below(store.globals().size())};
  }

  void add_stop_point() {
    if (!debugger_.points().all().empty() && random_.one_in(2)) {
      note("delete");
      debugger_.points().remove(debugger_.points().all().front().id);
    }
    const interp::Thread& thread = debugger_.thread();
    if (random_.one_in(2) && !thread.has_ended()) {
      note("break *{:#x}", thread.frame(0).offset);
      debugger_.points().add({.locations = {{&module_, thread.frame(0).offset}}});
    } else if (const std::optional<Place> place = choose_place()) {
      note("watch {}", name_of(*place));
      debugger_.points().add({.place = *place});
    }
  }

  static std::string name_of(const Place& place) {
    if (place.kind == Place::Kind::kGlobal) return fmt::format("global {}", place.address);
    return fmt::format("memory {}, {} bytes at {}", place.address, place.range.size,
                       place.range.address);
  }

  // After the last write, the place must already hold what it holds now.
  void check_last_write(const Place& place) {
    note("last write of {}", name_of(place));
    const std::string now = contents(debugger_.store(), place);
    const bool is_found =
        debugger_.go_to_last_write(place).reason == interp::StopReason::kWatchpoint;
    go_to(is_found ? debugger_.step() + 1 : 0);
    if (contents(debugger_.store(), place) != now) fail({"a later write was missed", moves_});
  }

  replay::Session& session_;
  replay::Debugger& debugger_;
  const wasm::Module& module_;
  Random& random_;
  const std::uint64_t length_;
  const bool ends_;
  std::string moves_;
};

struct StraightRun {
  StraightRun(const std::shared_ptr<const wasm::Module>& module, const Harness& harness)
      : host(module, harness.calls), thread(store, host) {}

  void advance_to(std::uint64_t step, bool by_single_steps) {
    interp::StepEffect effect;
    while (thread.steps() < step && !thread.has_ended()) {
      by_single_steps ? thread.step(effect) : thread.run(step - thread.steps());
    }
  }

  interp::Store store;
  SampleHost host;
  interp::Thread thread;
};

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  const auto original = wasm::decode_module(std::string(bytes));
  const auto harness = original ? make_harness(**original, Imports::kKeep) : std::nullopt;
  if (!harness || harness->calls.empty()) return;
  announce(harness->bytes, "step FILE --invoke " + harness->calls.front());
  const std::shared_ptr<const wasm::Module> module = wasm::decode_module(harness->bytes).value();

  StraightRun trial(module, *harness);
  trial.advance_to(kStepLimit, false);
  if (trial.thread.steps() == 0) return tally("failed to instantiate");

  Random random(bytes);
  replay::Program program{std::make_unique<SampleHost>(module, harness->calls)};
  program.symbols.add(module, "");
  // Small budgets make it thin its checkpoints.
  replay::Session session(std::move(program),
                          {.budget_bytes = random.pick<std::size_t>({1, 1 << 16, 1 << 24}),
                           .first_interval = 1 + trial.thread.steps() / random.pick({2, 7, 40})});
  Walk walk(session, *module, random, trial.thread.steps(), trial.thread.has_ended());
  std::vector<Visit> visits(kMoves);
  std::ranges::generate(visits, [&] { return walk.move(); });

  std::ranges::stable_sort(visits, {}, &Visit::step);
  StraightRun straight(module, *harness);
  const bool by_single_steps = random.one_in(4);
  for (const Visit& visit : visits) {
    straight.advance_to(visit.step, by_single_steps);
    const std::string expected = describe(straight.store, straight.thread);
    if (visit.state == expected) continue;
    fail({"the debugger's state differs from a straight run's",
          fmt::format("debugger: {}\n{}: {}\nmoves:{}", visit.state,
                      by_single_steps ? "single steps" : "straight run", expected, visit.moves),
          straight.thread.depth() == 0 ? 0 : straight.thread.frame(0).offset});
  }
  tally("agreed");
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate_module(
      data, size, most, seed,
      {.wants_valid = true, .largest_budget = 200, .mutate_bytes = LLVMFuzzerMutate});
}
