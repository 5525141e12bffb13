#include <gtest/gtest.h>

#include "tests/interp/modules.h"

namespace borescope::interp {
namespace {

TEST(Thread, CountsInstructionsButNotMarkers) {
  Loaded loaded(R"((module (func $f (result i32)
    block nop end  loop (result i32) i32.const 1 if (result i32) i32.const 2 else i32.const 3 end end)))");
  SingleCall host(loaded.function("f"), {});
  Thread thread(loaded.store, host);
  EXPECT_EQ(thread.state(), State::kStopped);
  EXPECT_EQ(thread.run(3), StopReason::kArrived);
  EXPECT_EQ(thread.state(), State::kPaused);
  EXPECT_EQ(thread.run(100), StopReason::kEnded);
  EXPECT_EQ(thread.state(), State::kFinished);
  EXPECT_EQ(thread.steps(), 4U);
}

TEST(Thread, StopsAnEndlessLoopAtTheExactStep) {
  Loaded loaded(
      "(module (func $f (local i32) (loop (local.set 0 (i32.add (local.get 0) (i32.const 1))) (br "
      "0))))");
  SingleCall host(loaded.function("f"), {});
  Thread thread(loaded.store, host);
  thread.run(5'000'002);
  EXPECT_EQ(loaded.text(thread.locals(0)), "1000000");
  EXPECT_EQ(loaded.text(thread.stack(0)), "1000000 1");
}

TEST(Thread, ATrapInTheFastFormShowsItsOperands) {
  Loaded loaded(R"((module (memory 1) (func $f (param i32) (result i32)
    (i32.add (local.get 0) (i32.div_u (i32.const 7) (local.tee 0 (i32.load (local.get 0))))))))");
  SingleCall host(loaded.function("f"), {Value::i32(16)});
  Thread thread(loaded.store, host);
  thread.run(Thread::kNoLimit);
  ASSERT_EQ(thread.state(), State::kTrapped);
  EXPECT_EQ(thread.trap()->step, 5U);
  EXPECT_EQ(loaded.text(thread.stack(0)), "16 7 0");
  EXPECT_EQ(loaded.text(thread.preview()->popped), "7 0");
  EXPECT_EQ(thread.frame(0).offset, thread.trap()->offset);
}

TEST(Thread, SaysWhatEachStepDid) {
  Loaded loaded(R"((module (import "host" "next" (func $next (param i32) (result i32))) (memory 1)
    (func $f (result f32) (i32.store offset=4 (i32.const 8) (call $next (i32.const 1)))
      (f32.div (f32.const 0) (f32.const 0)))))");
  SingleCall host(loaded.function("f"), {}, [](Store&, const HostEvent& event) {
    return HostAction::give({Value::i32(static_cast<int>(event.values[0].bits) + 1)});
  });
  Thread thread(loaded.store, host);
  std::vector<StepEffect> effects;
  while (!thread.has_ended()) thread.step(effects.emplace_back());
  ASSERT_EQ(effects.size(), 7U);
  EXPECT_EQ(effects[2].host_callee->host_name, "host.next");
  EXPECT_EQ(loaded.text(effects[2].pushed), "2");
  EXPECT_EQ(loaded.text(effects[3].popped), "8 2");
  EXPECT_EQ(effects[3].access->range, (AddressRange{12, 4}));
  EXPECT_FALSE(effects[5].is_engine_dependent);
  EXPECT_TRUE(effects[6].is_engine_dependent);
  EXPECT_EQ(loaded.text(effects[6].pushed), "-nan");
}

TEST(Thread, FlagsEngineDependenceWhileRunningFast) {
  Loaded loaded(
      R"((module (func $f (local v128) (drop (f64.sqrt (f64.const 4))) (drop (f64.sqrt (f64.const -4)))
    (drop (i8x16.relaxed_swizzle (local.get 0) (local.get 0))))))");
  const EngineDependence dependence =
      invoke(loaded.store, loaded.function("f"), {}).engine_dependence;
  EXPECT_EQ(dependence.count, 2U);
  EXPECT_EQ(dependence.first_step, 4U);
  EXPECT_EQ(dependence.last_step, 8U);
}

class Reentry : public ::testing::Test {
 protected:
  // The host calls `down` again with what it is given, and `on_return` says how it goes on.
  Outcome run(int depth, const SingleCall::Answer& on_return) {
    return invoke(loaded_.store, loaded_.function("down"), {Value::i32(depth)}, Thread::kNoLimit,
                  [&](Store& store, const HostEvent& event) {
                    if (event.kind != HostEvent::Kind::kCalled) return on_return(store, event);
                    return HostAction::call(loaded_.function("down"), event.values);
                  });
  }

  Loaded loaded_{
      R"((module (import "host" "back" (func $back (param i32) (result i32))) (tag $tag (param i32))
    (func $down (param i32) (result i32)
      (if (i32.eqz (local.get 0)) (then (return (i32.const 0))))
      (drop (i32.div_u (i32.const 1) (i32.add (local.get 0) (i32.const 3))))
      (try_table (result i32) (catch $tag 0)
        (i32.add (i32.const 1) (call $back (i32.sub (local.get 0) (i32.const 1))))))))"};
};

TEST_F(Reentry, UsesNoNativeStack) {
  const auto pass_on = [](Store&, const HostEvent& event) {
    return event.kind == HostEvent::Kind::kTrapped ? HostAction::trap("")
                                                   : HostAction::give(event.values);
  };
  EXPECT_EQ(loaded_.text(run(90'000, pass_on).results), "90000");
  EXPECT_EQ(run(110'000, pass_on).trap->message, "call stack exhausted");
}

TEST_F(Reentry, TheHostCanCatchATrap) {
  const Outcome outcome =
      run(-2, [](Store&, const HostEvent&) { return HostAction::give({Value::i32(0)}); });
  EXPECT_EQ(outcome.state, State::kFinished);
  EXPECT_EQ(loaded_.text(outcome.results), "1");
}

TEST_F(Reentry, WasmCanCatchWhatTheHostThrows) {
  const Outcome outcome = run(1, [&](Store& store, const HostEvent&) {
    return HostAction::raise(
        *store.add_exception(*loaded_.instance->tags[0], std::array{Value::i32(55)}));
  });
  EXPECT_EQ(loaded_.text(outcome.results), "55");
}

TEST_F(Reentry, ResultsThatDoNotFitEndTheRun) {
  EXPECT_TRUE(
      run(1, [](Store&, const HostEvent&) { return HostAction::give({}); }).trap->is_host_failure);
}

TEST(Store, RefusesImportsOfTheWrongTypeAndSegmentsOutOfBounds) {
  Store store;
  const auto module = *wasm::decode_module(
      wasm::assembled(R"((module (import "a" "b" (memory 2)) (data (i32.const 131072) "x")))"));
  const auto error = [&](std::uint64_t pages) {
    const auto instance =
        store.instantiate(module, std::array<External, 1>{store.add_memory({pages})});
    return instance ? "" : instance.error().message;
  };
  EXPECT_EQ(error(1), "incompatible import type for a.b");
  EXPECT_EQ(error(2), "out of bounds memory access by data segment 0");
  EXPECT_EQ(error(3), "");
}

TEST(Lowering, DeepNestingAndTallStacksNeedNoRecursion) {
  constexpr int kCount = 200'000;
  std::string body(1, '\0');
  for (int level = 0; level < kCount; ++level) body += wasm::bytes_of({0x41, 1, 0x02, 0x40});
  for (int level = 0; level < kCount; ++level) body += wasm::bytes_of({0x0b, 0x1a});
  Loaded loaded(wasm::module_with_body(body + '\x0b'));
  SingleCall host(loaded.function("0"), {});
  Thread thread(loaded.store, host);
  thread.run(kCount);
  EXPECT_EQ(thread.stack(0).size(), std::size_t{kCount});
  EXPECT_EQ(thread.run(kCount), StopReason::kEnded);
}

}  // namespace
}  // namespace borescope::interp
