// Seeded properties: every way of reaching a step finds the same state, and searches through the
// past find what a record of single steps holds.

#include <gtest/gtest.h>

#include <random>

#include "core/replay/state_report.h"
#include "fuzz/generator/module_generator.h"
#include "tests/debugger/programs.h"
#include "tests/interp/gc_module.h"

namespace borescope::replay {
namespace {

using Opener = std::function<Program()>;

// Small enough for checkpoints to be thinned again and again.
constexpr CheckpointPolicy kCramped{.budget_bytes = 200'000, .first_interval = 4};

std::size_t hash_of(const interp::PagedMemory& contents) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(contents.data()), contents.size()});
}

std::string state_of(const interp::Store& store, const interp::Thread& thread) {
  std::string text =
      fmt::format("step {} {} [{}] {}", thread.steps(), to_string(thread.state()),
                  typed_text(store, thread.results()), thread.engine_dependence().count);
  if (thread.trap()) text += " " + thread.trap()->message;
  for (std::uint32_t index = 0; index < std::min(thread.depth(), 20U); ++index) {
    const interp::FrameInfo frame = thread.frame(index);
    text += fmt::format("\n{} {} {} [{}] [{}]", frame.function->address, frame.offset,
                        frame.first_step, typed_text(store, thread.locals(index)),
                        typed_text(store, thread.stack(index)));
  }
  for (std::uint32_t address = 0; address < store.globals().size(); ++address) {
    text += "\n" + typed_text(store, store.globals()[address].get());
  }
  for (std::uint32_t address = 0; address < store.memories().size(); ++address) {
    text += fmt::format("\nmemory {}", hash_of(store.memories()[address].contents));
  }
  for (std::uint32_t address = 0; address < store.tables().size(); ++address) {
    text += fmt::format("\ntable {}", hash_of(store.tables()[address].contents));
  }
  return text + fmt::format("\nheap {}", hash_of(store.heap().contents()));
}

// A run without a debugger.
struct PlainRun {
  explicit PlainRun(Program given) : program(std::move(given)), thread(store, *program.host) {}
  std::string state() const { return state_of(store, thread); }

  Program program;
  interp::Store store;
  interp::Thread thread;
};

// Returns the last step that it compared.
std::uint64_t expect_one_history(const Opener& open, std::uint64_t most_steps, int sample_count,
                                 int seed, const CheckpointPolicy& policy = kCramped) {
  SCOPED_TRACE(fmt::format("seed {}", seed));
  std::mt19937_64 random(seed);
  Debugger debugger(open(), policy);
  debugger.go_to(most_steps);
  const std::uint64_t last = debugger.step();
  std::vector<std::uint64_t> steps = {0, last};
  for (int count = 0; count < sample_count; ++count) steps.push_back(random() % (last + 1));
  std::ranges::sort(steps);

  std::map<std::uint64_t, std::string> expected;
  PlainRun stepping(open());
  PlainRun running(open());
  for (const std::uint64_t step : steps) {
    while (stepping.thread.steps() < step && !stepping.thread.has_ended()) stepping.thread.run(1);
    while (running.thread.steps() < step && !running.thread.has_ended())
      running.thread.run(step - running.thread.steps());
    expected[step] = stepping.state();
    EXPECT_EQ(running.state(), expected[step]);
  }
  std::ranges::shuffle(steps, random);
  for (const std::uint64_t step : steps) {
    if (step < last && random() % 2 == 0) {
      debugger.go_to(step + 1);
      debugger.step_into(Direction::kBackward);
    } else {
      debugger.go_to(step);
    }
    EXPECT_EQ(state_of(debugger.store(), debugger.thread()), expected[step]);
    EXPECT_LE(debugger.checkpoints().bytes(), policy.budget_bytes);
  }
  return last;
}

TEST(History, IsOneForControlCallsAndMemory) {
  for (int seed = 1; seed <= 3; ++seed) {
    expect_one_history([] { return mixed_program("fib", 16); }, 100'000, 100, seed);
    expect_one_history([] { return mixed_program("loops", 1500); }, 200'000, 100, seed);
    expect_one_history([] { return mixed_program("exceptions", 500); }, 100'000, 100, seed);
  }
}

TEST(History, IsOneWhenCheckpointsGoToAFile) {
  const auto symbols = symbols_of(wasm::assembled(R"((module (memory 4) (func (local $n i32)
    (loop
      (i32.store (i32.and (i32.mul (local.get $n) (i32.const 4100)) (i32.const 0x3fffc)) (local.get $n))
      (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 4000)))))))"));
  const Opener open = [&] { return open_module(symbols, {}).value(); };
  CheckpointPolicy policy{.budget_bytes = 2'000'000, .first_interval = 128, .widest_interval = 512};
  Debugger debugger(open(), policy);
  debugger.go_to(UINT64_MAX);
  EXPECT_GT(debugger.checkpoints().file_bytes(), 4 * policy.budget_bytes);
  EXPECT_EQ(debugger.checkpoints().next_due(0), policy.widest_interval);
  expect_one_history(open, 100'000, 40, 1, policy);
  policy.file_budget_bytes = 1'000'000;
  expect_one_history(open, 100'000, 40, 2, policy);
}

TEST(History, IsOneAcrossCollections) {
  const auto symbols = symbols_of(wasm::list_with_garbage(20'000, 900));
  const Opener open = [&] { return open_module(symbols, {.function = "0"}).value(); };
  EXPECT_GT(expect_one_history(open, 1'000'000, 30, 1,
                               {.budget_bytes = 40'000'000, .first_interval = 1000}),
            400'000U);
}

TEST(History, IsOneWithAHostThatInstantiatesWritesAndCatches) {
  for (int seed = 1; seed <= 5; ++seed)
    EXPECT_GT(expect_one_history(BusyHost::program, 1000, 150, seed), 80U);
}

// Hashing an array of gigabytes at every sample would take too long.
bool is_large(PlainRun run) {
  constexpr std::uint64_t kMostBytes = 1 << 20;
  while (run.thread.steps() < 3000 && !run.thread.has_ended()) {
    run.thread.run(1);
    if (run.store.dirty_bytes() > kMostBytes) return true;
  }
  bool is_large = run.store.heap().size() > kMostBytes;
  for (std::uint32_t address = 0; address < run.store.memories().size(); ++address) {
    is_large |= run.store.memories()[address].contents.size() > kMostBytes;
  }
  return is_large;
}

TEST(History, IsOneForGeneratedModules) {
  std::uint64_t steps = 0;
  for (int seed = 1; seed <= 150; ++seed) {
    fuzz::Random random(seed);
    const auto symbols = symbols_of(fuzz::generate_module(random, 400));
    const wasm::Module& module = *symbols->module;
    for (std::uint32_t index = module.imported_function_count; index < module.functions.size();
         ++index) {
      Invocation invocation{.function = std::to_string(index)};
      for (const wasm::ValueType type : module.function_type(index).params) {
        invocation.arguments.push_back(type.is_reference() ? "null"
                                                           : std::to_string(random.below(9)));
      }
      // There is no way to type an object.
      if (!open_module(symbols, invocation)) continue;
      if (is_large(PlainRun(open_module(symbols, invocation).value()))) continue;
      steps += expect_one_history([&] { return open_module(symbols, invocation).value(); }, 3000, 6,
                                  seed, {.budget_bytes = 20'000'000, .first_interval = 16});
    }
  }
  EXPECT_GT(steps, 20'000U);
}

class Search : public ::testing::Test {
 protected:
  struct Record {
    interp::StepEffect effect;
    std::uint32_t depth = 0;
    std::uint64_t first_step = 0;
  };

  Search() {
    while (!plain_.thread.has_ended()) {
      Record& record = records_.emplace_back();
      record.depth = plain_.thread.depth();
      record.first_step = plain_.thread.frame(0).first_step;
      plain_.thread.step(record.effect);
    }
  }

  std::uint64_t go_anywhere() {
    debugger_.go_to(1 + random_() % (records_.size() - 1));
    return debugger_.step();
  }

  std::optional<std::uint64_t> last_before(std::uint64_t step,
                                           const std::function<bool(const Record&)>& wanted) const {
    while (step-- > 0) {
      if (wanted(records_[step])) return step;
    }
    return std::nullopt;
  }

  // The end of the run if there is none.
  std::uint64_t first_after(std::uint64_t step,
                            const std::function<bool(const Record&)>& wanted) const {
    while (++step < records_.size() && !wanted(records_[step])) continue;
    return step;
  }

  std::mt19937_64 random_{7};
  PlainRun plain_{mixed_program("loops", 40)};
  Debugger debugger_{mixed_program("loops", 40), kCramped};
  std::vector<Record> records_;
};

TEST_F(Search, BreakpointsAreMetInBothDirections) {
  for (int round = 0; round < 200; ++round) {
    const std::uint32_t offset = records_[random_() % records_.size()].effect.offset;
    const auto is_there = [&](const Record& record) { return record.effect.offset == offset; };
    const std::uint64_t origin = go_anywhere();
    const std::uint32_t id = debugger_.points().add(
        {.locations = {{debugger_.symbols().modules()[0]->module.get(), offset}}});
    debugger_.resume(Direction::kForward);
    ASSERT_EQ(debugger_.step(), first_after(origin, is_there));
    debugger_.go_to(origin);
    const Stop stop = debugger_.resume(Direction::kBackward);
    ASSERT_EQ(debugger_.step(), last_before(origin, is_there).value_or(0));
    ASSERT_EQ(stop.point, last_before(origin, is_there) ? id : 0);
    debugger_.points().remove(id);
  }
}

TEST_F(Search, WritesAreFoundInBothDirections) {
  for (int round = 0; round < 200; ++round) {
    const interp::Place place{.range = {random_() % 170, 1 + random_() % 6}};
    const auto writes = [&](const Record& record) {
      const auto& access = record.effect.access;
      return access && access->is_write && access->range.overlaps(place.range);
    };
    const std::uint64_t origin = go_anywhere();
    debugger_.go_to_last_write(place);
    ASSERT_EQ(debugger_.step(), last_before(origin, writes).value_or(origin));
    debugger_.go_to(origin);
    const std::uint32_t id = debugger_.points().add({.place = place});
    debugger_.resume(Direction::kForward);
    ASSERT_EQ(debugger_.step(), std::min(first_after(origin - 1, writes) + 1, records_.size()));
    debugger_.points().remove(id);
  }
}

TEST_F(Search, OverAndOutStayWithTheirFrame) {
  for (int round = 0; round < 300; ++round) {
    const std::uint64_t origin = go_anywhere();
    const Record& here = records_[origin];
    const auto after = [&](auto move) {
      debugger_.go_to(origin);
      move();
      return debugger_.step();
    };
    const auto is_no_deeper = [&](const Record& record) { return record.depth <= here.depth; };
    const auto is_shallower = [&](const Record& record) { return record.depth < here.depth; };
    ASSERT_EQ(after([&] { debugger_.step_over(Direction::kForward); }),
              first_after(origin, is_no_deeper));
    ASSERT_EQ(after([&] { debugger_.step_over(Direction::kBackward); }),
              last_before(origin, is_no_deeper));
    ASSERT_EQ(after([&] { debugger_.step_out(Direction::kForward); }),
              first_after(origin, is_shallower));
    ASSERT_EQ(after([&] { debugger_.step_out(Direction::kBackward); }),
              last_before(origin, is_shallower).value_or(0));
  }
}

}  // namespace
}  // namespace borescope::replay
