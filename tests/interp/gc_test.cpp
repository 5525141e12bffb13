#include <gtest/gtest.h>

#include "tests/interp/gc_module.h"
#include "tests/interp/modules.h"

namespace borescope::wasm {
namespace {

using enum Opcode;

std::string result_of(const std::vector<Instruction>& body) {
  return interp::Loaded(gc_module(body)).call("0");
}

TEST(Gc, PackedFieldsAreExtendedAsAsked) {
  const auto read = [](Opcode getter) {
    return result_of({number(0), typed(kRefNull, kNodeRef), number(0x1ff),
                      op(kStructNew, kLabelledNode), op(getter, kLabelledNode, 2)});
  };
  EXPECT_EQ(read(kStructGetS), "-1");
  EXPECT_EQ(read(kStructGetU), "255");
}

TEST(Gc, FieldsCanBeWritten) {
  EXPECT_EQ(result_of({op(kStructNewDefault, kLabelledNode), op(kLocalTee, 1), number(6),
                       op(kStructSet, kNode, 0), op(kLocalGet, 1), op(kStructGet, kNode, 0)}),
            "6");
  EXPECT_EQ(result_of({op(kLocalGet, 1), op(kStructGet, kNode, 0)}), "null structure reference");
}

TEST(Gc, ArraysKnowTheirBounds) {
  const auto element = [](int length, int index) {
    return result_of({number(1), number(length), op(kArrayNewData, kBytes, 0), number(index),
                      op(kArrayGetS, kBytes)});
  };
  EXPECT_EQ(element(2, 1), "-1");
  EXPECT_EQ(element(2, 2), "out of bounds array access");
  EXPECT_EQ(element(3, 0), "out of bounds memory access");
  EXPECT_EQ(result_of({number(1), number(2), op(kArrayNewFixed, kBytes, 2), op(kArrayLen)}), "2");
  EXPECT_EQ(result_of({number(-1), op(kArrayNewDefault, kNodes), op(kArrayLen)}),
            "GC heap exhausted");
}

TEST(Gc, CastsFollowSubtyping) {
  const auto test = [](GcType made, GcType wanted) {
    return result_of(
        {op(kStructNewDefault, made), typed(kRefTest, ValueType::defined(wanted, false))});
  };
  EXPECT_EQ(test(kLabelledNode, kNode), "1");
  EXPECT_EQ(test(kNode, kLabelledNode), "0");
  EXPECT_EQ(result_of({number(1), op(kRefI31), typed(kRefCastNull, kNodeRef), op(kRefIsNull)}),
            "cast failure");
  const ValueType i31 = ValueType::reference(HeapKind::kI31, false);
  EXPECT_EQ(result_of({typed(kBlock, i31), number(0), number(-5), op(kRefI31),
                       op(kExternConvertAny), op(kAnyConvertExtern), typed(kBrOnCast, i31),
                       op(kUnreachable), op(kEnd), op(kI31GetS)}),
            "-5");
}

TEST(Gc, TypedFunctionReferencesAreCalled) {
  EXPECT_EQ(result_of({op(kRefFunc, 1), op(kCallRef, kEntry)}), "9");
  EXPECT_EQ(result_of({op(kRefFunc, 1), op(kRefAsNonNull), op(kReturnCallRef, kEntry)}), "9");
  EXPECT_EQ(result_of({typed(kRefNull, ValueType::defined(kEntry, true)), op(kCallRef, kEntry)}),
            "null function reference");
}

TEST(Gc, TheCollectorKeepsWhatIsReachableAndReusesTheRest) {
  for (const int garbage : {400, 3000}) {
    interp::Loaded loaded(list_with_garbage(60'000, garbage));
    EXPECT_EQ(loaded.call("0"), "1800030000");
    EXPECT_GT(loaded.store.heap().collection_count(), 3U);
    EXPECT_LT(loaded.store.heap().size(), 16U << 20) << garbage;
  }
}

}  // namespace
}  // namespace borescope::wasm
