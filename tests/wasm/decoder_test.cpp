#include "core/wasm/decoder.h"

#include "core/wasm/module_limits.h"
#include "tests/wasm/modules.h"

namespace borescope::wasm {
namespace {

using ::testing::HasSubstr;

std::string verdict(std::string bytes) {
  const auto module = decode_module(std::move(bytes));
  return module ? "valid" : module.error().describe();
}

TEST(Decoder, SaysWhereAndWhatItExpected) {
  EXPECT_EQ(verdict("\x7f"
                    "ELF...."),
            "offset 0x0 in the header: expected the magic number 00 61 73 6d, found 7f 45 4c 46");
  EXPECT_THAT(verdict("<!DOCTYPE html>"), HasSubstr("found 3c 21 44 4f, as in an HTML page"));
  EXPECT_THAT(verdict(bytes_of({0x1f, 0x8b, 8, 0})), HasSubstr("as in a gzip file"));
  EXPECT_EQ(verdict(bytes_of({0, 'a', 's', 'm', 0x0d, 0, 1, 0})),
            "offset 0x4 in the header: expected a core module, found a component");
  EXPECT_EQ(verdict(module_with(SectionId::kType, bytes_of({1, 0x60, 1, 0x55, 0}))),
            "offset 0xd in the type section: expected a value type, found 0x55");
  EXPECT_EQ(verdict(assembled("(func $f (result i32) i32.const 1 f32.const 2 i32.add)")),
            "offset 0x1f in function 0 ($f): i32.add expected [i32 i32], found [i32 f32]");
  EXPECT_EQ(
      verdict(module_with_body(bytes_of({0, 0xfd, 0xff, 0x03, 0x0b}))),
      "offset 0x17 in function 0: expected an instruction, found the unknown opcode 0xfd 0x1ff");
}

TEST(Decoder, RefusesEveryTruncationInsideASection) {
  const std::string whole = assembled(R"((memory 1) (func (export "f") nop) (data "abc"))");
  const auto module = *decode_module(whole);
  for (const Section& section : module->sections) {
    for (auto size = section.whole.begin + 1; size < section.whole.end; ++size) {
      EXPECT_THAT(verdict(whole.substr(0, size)), HasSubstr("expected")) << size;
    }
  }
}

TEST(Decoder, ChecksTheLengthAndSpareBitsOfIntegers) {
  const auto constant = [](std::initializer_list<int> integer) {
    // The padding keeps the validator on its fast path.
    return verdict(module_with_body(bytes_of({0, 0x41}) + bytes_of(integer) + "\x1a" +
                                    std::string(16, '\x01') + "\x0b"));
  };
  EXPECT_EQ(constant({0xff, 0xff, 0xff, 0xff, 0x07}), "valid");
  EXPECT_EQ(constant({0x80, 0x80, 0x80, 0x80, 0x78}), "valid");
  EXPECT_THAT(constant({0xff, 0xff, 0xff, 0xff, 0x0f}), HasSubstr("too large for 32 bits"));
  EXPECT_THAT(constant({0x80, 0x80, 0x80, 0x80, 0x80, 0}), HasSubstr("longer than 5 bytes"));
}

TEST(Decoder, TrustsNoCount) {
  const std::string four_billion = bytes_of({0xff, 0xff, 0xff, 0xff, 0x0f});
  for (int id = 1; id <= static_cast<int>(SectionId::kTag); ++id) {
    EXPECT_THAT(verdict(module_with(static_cast<SectionId>(id), four_billion)),
                HasSubstr("4294967295"));
  }
  EXPECT_THAT(verdict(module_with_body(bytes_of({0, 0x0e}) + four_billion)),
              HasSubstr("expected 4294967295 labels, found only 0 bytes"));
}

struct Limit {
  const char* name;
  std::uint32_t most;
  std::string (*module_of)(std::uint32_t count);
};

std::string chain_of_subtypes(std::uint32_t depth) {
  Encoder types;
  types.unsigned_integer(depth + 1).defined_type({.is_final = false});
  for (std::uint32_t above = 0; above < depth; ++above) {
    types.defined_type({.is_final = false, .supertype = above});
  }
  return module_with(SectionId::kType, types.bytes());
}

const Limit kLimits[] = {
    {"Types", kMaxDefinitions,
     [](std::uint32_t count) {
       return module_with(SectionId::kType, repeated(count, bytes_of({0x60, 0, 0})));
     }},
    {"Parameters", kMaxParams,
     [](std::uint32_t count) {
       return module_with(SectionId::kType, "\x01\x60" + repeated(count, "\x7f") + '\0');
     }},
    {"Results", kMaxResults,
     [](std::uint32_t count) {
       return module_with(SectionId::kType, bytes_of({1, 0x60, 0}) + repeated(count, "\x7f"));
     }},
    {"Fields", kMaxFields,
     [](std::uint32_t count) {
       return module_with(SectionId::kType, "\x01\x5f" + repeated(count, "\x7f\x01"));
     }},
    {"SubtypeDepth", kMaxSubtypeDepth, chain_of_subtypes},
    {"Tables", kMaxTables,
     [](std::uint32_t count) {
       return module_with(SectionId::kTable, repeated(count, bytes_of({0x70, 0, 0})));
     }},
    {"Memories", kMaxMemories,
     [](std::uint32_t count) {
       return module_with(SectionId::kMemory, repeated(count, bytes_of({0, 0})));
     }},
    {"DataSegments", kMaxDataSegments,
     [](std::uint32_t count) {
       return module_with(SectionId::kData, repeated(count, bytes_of({1, 0})));
     }},
    {"Locals", kMaxLocals,
     [](std::uint32_t count) {
       return module_with_body(Encoder().byte(1).unsigned_integer(count).raw("\x7f\x0b").bytes());
     }},
    {"FunctionSize", kMaxFunctionSize,
     [](std::uint32_t size) {
       return module_with_body('\0' + std::string(size - 2, '\x01') + '\x0b');
     }},
};

class Limits : public ::testing::TestWithParam<Limit> {};

TEST_P(Limits, AreReachedAndNotPassed) {
  EXPECT_EQ(verdict(GetParam().module_of(GetParam().most)), "valid");
  const auto over = decode_module(GetParam().module_of(GetParam().most + 1));
  ASSERT_FALSE(over);
  EXPECT_EQ(over.error().fault, Fault::kOverLimit);
  EXPECT_THAT(over.error().message, HasSubstr(fmt::format("at most {} ", GetParam().most)));
}

INSTANTIATE_TEST_SUITE_P(Decoder, Limits, ::testing::ValuesIn(kLimits),
                         [](const auto& test) { return test.param.name; });

TEST(Decoder, NeedsNoNativeStackForDeepBlocks) {
  constexpr int kDepth = 300'000;
  std::string body(1, '\0');
  for (int level = 0; level < kDepth; ++level) body += "\x02\x40";
  const std::string bytes = module_with_body(body + std::string(kDepth + 1, '\x0b'));
  EXPECT_EQ(verdict(bytes), "valid");
  EXPECT_LT(listing_of(bytes).size(), 100 * bytes.size());
}

TEST(Decoder, TreatsEquivalentRecursiveTypesAsOne) {
  const auto list_of = [](std::uint32_t next) {
    return DefinedType{.form = TypeForm::kStruct, .fields = {{ValueType::defined(next, true)}}};
  };
  Encoder types;
  types.byte(3).defined_type(list_of(0)).defined_type(list_of(1)).defined_type(list_of(0));
  const auto module = *decode_module(module_with(SectionId::kType, types.bytes()));
  const auto reference = [](std::uint32_t index) { return ValueType::defined(index, false); };
  EXPECT_TRUE(module->is_subtype(reference(1), reference(0)));
  EXPECT_FALSE(module->is_subtype(reference(2), reference(0)));
  EXPECT_TRUE(module->is_subtype(reference(2), kAnyRef));
  EXPECT_FALSE(module->is_subtype(reference(2), kFuncRef));
}

TEST(Names, ComeFromTheNameSectionThenImportsThenExports) {
  const auto module = *decode_module(assembled(R"(
    (import "env" "log" (func)) (func $_ZN2ns3addEii (export "a")) (func (export "b")) (func))"));
  const Names names(*module);
  EXPECT_EQ(names.function(0), "env.log");
  EXPECT_EQ(names.function(1), "ns::add(int, int)");
  EXPECT_EQ(names.function(2), "b");
  EXPECT_EQ(names.function(3), "func[3]");
  for (const char* text : {"a", "$_ZN2ns3addEii", "ns::add", "1", "func[1]"}) {
    EXPECT_EQ(names.find_function(text), 1U) << text;
  }
  EXPECT_EQ(names.find_function("4"), std::nullopt);
}

TEST(Names, DemanglesRust) {
  EXPECT_EQ(demangle("_RNvNtCs1234_4core9panicking9panic_fmt"), "core::panicking::panic_fmt");
  EXPECT_EQ(demangle("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE"),
            "core::ptr::drop_in_place<u8>");
}

TEST(Names, KeepsWhatPrecedesAFault) {
  const auto module = *decode_module(module_with_body(bytes_of({0, 0x0b})) +
                                     custom_section("name", bytes_of({1, 6, 2, 0, 1, 'f', 1, 9})));
  const Names names(*module);
  EXPECT_EQ(names.function(0), "f");
  EXPECT_THAT(names.warnings(), ::testing::ElementsAre(HasSubstr("in the name section")));
}

}  // namespace
}  // namespace borescope::wasm
