// Each feature of the language, and each place where the fast form takes a short cut.

#include <gtest/gtest.h>

#include "tests/interp/modules.h"

namespace borescope::interp {
namespace {

constexpr const char* kDeclarations = R"(
  (type $unary (func (param i32) (result i32)))
  (tag $small (param i32)) (tag $wide (param i64 v128))
  (memory $first 1 2 shared) (memory $second 1) (memory $long i64 1)
  (table $table 4 8 funcref)
  (elem (table $table) (i32.const 0) func $double $count_down)
  (elem $spare func $double)
  (data (memory $first) (i32.const 8) "\01\02\03\04\05\06\07\f8") (data $text "hello")
  (global $base i32 (i32.const 40))
  (global $derived i32 (i32.add (global.get $base) (i32.mul (i32.const 1) (i32.const 2))))
  (global $vector (mut v128) (v128.const i64x2 1 2))
  (func $double (type $unary) (i32.shl (local.get 0) (i32.const 1)))
  (func $swap (param i32 i64) (result i64 i32) (local.get 1) (local.get 0))
  (func $count_down (type $unary)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 7))))
    (return_call_indirect $table (type $unary) (i32.sub (local.get 0) (i32.const 1)) (i32.const 1)))
  (func $recurse (call $recurse))
  (func $throw (param i32) (throw $small (local.get 0)))
)";

struct Case {
  const char* name;
  const char* function;  // From its results on.
  const char* expected;
};

constexpr Case kCases[] = {
    {"Integers",
     "(result i32 i32 i64) (i32.rem_s (i32.const 0x80000000) (i32.const -1))"
     "(i32.rotl (i32.const 0x80000001) (i32.const 33)) (i64.extend8_s (i64.const 0x80))",
     "0 3 -128"},
    {"DivisionByZero", "(result i64) (i64.div_u (i64.const 1) (i64.const 0))",
     "integer divide by zero"},
    {"DivisionOverflow", "(result i32) (i32.div_s (i32.const 0x80000000) (i32.const -1))",
     "integer overflow"},
    {"Floats",
     "(result f32 f64 f64) (f32.min (f32.const 0) (f32.const -0)) (f64.nearest (f64.const 2.5))"
     "(f64.neg (f64.const nan:0x1))",
     "-0 2 -nan:0x1"},
    {"Truncation", "(result i32) (i32.trunc_f32_s (f32.const nan))",
     "invalid conversion to integer"},
    {"SaturatingTruncation", "(result i32) (i32.trunc_sat_f64_u (f64.const 1e30))", "-1"},
    {"MultipleValues",
     "(result i64 i32) (i32.const 9) (i32.const 1) (i64.const 2)"
     "(block (param i32 i32 i64) (result i64 i32) (call $swap) (br 0))",
     "2 1"},
    {"ExtendedConstants", "(result i32) (global.get $derived)", "42"},
    {"Loads", "(result i32 i64) (i32.load8_s offset=15 (i32.const 0)) (i64.load16_u (i32.const 9))",
     "-8 770"},
    {"StoreOverTheEnd", "(i64.store (i32.const 65529) (i64.const 1))",
     "out of bounds memory access"},
    {"OffsetDoesNotWrap", "(result i32) (i32.load offset=0xffffffff (i32.const 9))",
     "out of bounds memory access"},
    {"StoreOfAWideConstant",
     "(result i64) (i64.store (i32.const 0) (i64.const 0x80000000)) (i64.load (i32.const 0))",
     "2147483648"},
    {"Growth",
     "(result i32 i32 i32) (memory.grow (i32.const 1)) (memory.grow (i32.const 1)) (memory.size)",
     "1 -1 2"},
    {"BulkMemory",
     "(result i32) (memory.init $text (i32.const 0) (i32.const 1) (i32.const 4))"
     "(memory.copy (i32.const 1) (i32.const 0) (i32.const 3)) (memory.fill (i32.const 3) "
     "(i32.const 0) (i32.const 1))"
     "(i32.load (i32.const 0))",
     "7103845"},
    {"DroppedData",
     "(data.drop $text) (memory.init $text (i32.const 0) (i32.const 0) (i32.const 1))",
     "out of bounds memory access"},
    {"MultipleMemories",
     "(result i32 i32) (memory.copy $second $first (i32.const 0) (i32.const 15) (i32.const 1))"
     "(i32.load8_s $second (i32.const 0)) (i32.load $first (i32.const 0))",
     "-8 0"},
    {"Memory64",
     "(result i64 i32) (i32.store $long (i64.const 4) (i32.const 5)) (memory.size $long) (i32.load "
     "$long (i64.const 4))",
     "1 5"},
    {"Memory64DoesNotWrap", "(result i32) (i32.load $long offset=8 (i64.const -4))",
     "out of bounds memory access"},
    {"Tables",
     "(result i32 i32 i32) (table.grow $table (ref.func $double) (i32.const 2))"
     "(table.init $table $spare (i32.const 2) (i32.const 0) (i32.const 1)) (table.copy (i32.const "
     "3) (i32.const 2) (i32.const 1))"
     "(table.fill $table (i32.const 0) (ref.null func) (i32.const 1)) (ref.is_null (table.get "
     "$table (i32.const 0)))"
     "(call_indirect (type $unary) (i32.const 4) (i32.const 3))",
     "4 1 8"},
    {"EmptyElement", "(call_indirect (i32.const 2))", "uninitialized element"},
    {"MissingElement", "(call_indirect (i32.const 4))", "undefined element"},
    {"WrongSignature", "(call_indirect (i32.const 0))", "indirect call type mismatch"},
    {"TailCallsUseNoStack", "(result i32) (return_call $count_down (i32.const 300000))", "7"},
    {"EndlessRecursion", "(call $recurse)", "call stack exhausted"},
    {"Simd",
     "(result i32 v128) (i16x8.extract_lane_s 0 (i16x8.add_sat_s (i16x8.splat (i32.const 32767)) "
     "(v128.load8x8_u (i32.const 8))))"
     "(i8x16.shuffle 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 (global.get $vector) "
     "(v128.load8_lane 0 (i32.const 10) (v128.const i64x2 0 0)))",
     "32767 0x00000000000000030000000000000002"},
    {"RelaxedSimd",
     "(result f64) (f64x2.extract_lane 1 (f64x2.relaxed_madd (v128.const f64x2 0 2) (v128.const "
     "f64x2 0 3) (v128.const f64x2 0 4)))",
     "10"},
    {"RelaxedSimdIsThatOfX86",
     "(result i32 i32) (i8x16.extract_lane_u 0 (i8x16.relaxed_swizzle (global.get $vector) "
     "(i8x16.splat (i32.const 24))))"
     "(i32x4.extract_lane 0 (i32x4.relaxed_trunc_f32x4_s (f32x4.splat (f32.const inf))))",
     "2 -2147483648"},
    {"Atomics",
     "(result i32 i32 i32 i32) (i32.atomic.rmw8.add_u (i32.const 8) (i32.const 255))"
     "(i32.atomic.rmw16.cmpxchg_u (i32.const 8) (i32.const 0x10200) (i32.const 9)) "
     "(i32.atomic.load8_u (i32.const 8))"
     "(memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 0))",
     "1 512 9 2"},
    {"UnalignedAtomic", "(result i32) (i32.atomic.load (i32.const 2))", "unaligned atomic"},
    {"EndlessWait",
     "(result i32) (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))",
     "endless wait: there is no other thread to notify this one"},
    {"Exceptions",
     "(result i32) (block $outer (result i32) (try_table (catch $small $outer)"
     "(block $inner (result exnref) (try_table (catch_all_ref $inner) (call $throw (i32.const 5))) "
     "(unreachable)) (throw_ref)) (i32.const 0))",
     "5"},
    {"ExceptionToTheFunctionsLabel",
     "(result i64 v128) (try_table (catch $wide 0) (throw $wide (i64.const 3) (global.get "
     "$vector))) (unreachable)",
     "3 0x00000000000000020000000000000001"},
    {"UncaughtException", "(call $throw (i32.const 1))", "uncaught exception"},
    {"TrapsAreNotCaught", "(try_table (catch_all 0) (unreachable))", "unreachable"},
    {"LegacyRethrow",
     "(result i32) try (result i32) try (call $throw (i32.const 1)) catch_all"
     " try (call $throw (i32.const 2)) catch_all rethrow 1 end end (i32.const 0) catch $small end",
     "1"},
    {"LegacyDelegate",
     "(result i32) (try (result i32) (do (try (result i32) (do (try (do (call $throw (i32.const "
     "3))) (delegate 1))"
     " (i32.const 0)) (catch_all (i32.const -1)))) (catch $small))",
     "3"},
    {"OldValueOfALocal",
     "(result i32 i32) (local i32) (local.get 0) (local.set 0 (i32.add (local.get 0) (i32.const "
     "1))) (local.get 0)",
     "0 1"},
    {"DroppedComparison",
     "(result i32) (local i32) (i32.const 1) (drop (i32.eq (local.get 0) (local.get 0))) (br_if 0 "
     "(local.get 0)) (drop) (i32.const 2)",
     "2"},
    {"ComparisonInALocal",
     "(result i32) (local i32) (block (br_if 0 (local.tee 0 (i32.eqz (local.get 0))))) (local.get "
     "0)",
     "1"},
    {"ReinterpretedResult",
     "(result i64) (local f64) (i64.add (i64.reinterpret_f64 (f64.add (local.get 0) (f64.const "
     "0x1p-1074))) (i64.const 1))",
     "2"},
    {"UnreachableBlocks",
     "(result i32) (br 0 (i32.const 4)) (if (then (loop (br 0))) (else (unreachable))) (i32.const "
     "5)",
     "4"},
};

class Feature : public ::testing::TestWithParam<Case> {
 protected:
  Loaded loaded_{std::string("(module") + kDeclarations + "(func $test " + GetParam().function +
                 "))"};
};

TEST_P(Feature, Running) {
  EXPECT_EQ(loaded_.call("test"), GetParam().expected);
}

TEST_P(Feature, Stepping) {
  SingleCall host(loaded_.function("test"), {});
  Thread thread(loaded_.store, host);
  while (!thread.has_ended()) thread.run(1);
  EXPECT_EQ(thread.trap() ? thread.trap()->message : loaded_.text(thread.results()),
            GetParam().expected);
}

INSTANTIATE_TEST_SUITE_P(, Feature, ::testing::ValuesIn(kCases),
                         [](const auto& test) { return test.param.name; });

TEST(Values, AreReadAsTheyAreWritten) {
  const Store store;
  const auto again = [&](wasm::ValueType type, std::string_view text) {
    const Result<Value> value = parse_value(type, text);
    return value ? to_text(store, *value) : "refused";
  };
  EXPECT_EQ(again(wasm::kI32, "4294967295"), "-1");
  EXPECT_EQ(again(wasm::kI32, "-0x80000000"), "-2147483648");
  EXPECT_EQ(again(wasm::kI64, "+9223372036854775807"), "9223372036854775807");
  EXPECT_EQ(again(wasm::kF32, "0.1"), "0.1");
  EXPECT_EQ(again(wasm::kF64, "-0x1.8p1"), "-3");
  EXPECT_EQ(again(wasm::kF64, "-inf"), "-inf");
  EXPECT_EQ(again(wasm::kF32, "-nan:0x1"), "-nan:0x1");
  EXPECT_EQ(again(wasm::kV128, "0x10000000000000002"), "0x00000000000000010000000000000002");
  EXPECT_EQ(again(wasm::kExternRef, "7"), "host 7");
  EXPECT_EQ(again(wasm::kFuncRef, "null"), "null");
  for (const char* text : {"", "4294967296", "-2147483649", "1.5", "--1", "1 ", "0x"}) {
    EXPECT_EQ(again(wasm::kI32, text), "refused") << text;
  }
  EXPECT_EQ(again(wasm::kF32, "1,5"), "refused");
  EXPECT_EQ(again(wasm::kExternRef.with_nullable(false), "null"), "refused");
}

}  // namespace
}  // namespace borescope::interp
