#include "core/wasm/disassembler.h"

#include "tests/support/support.h"
#include "tests/wasm/modules.h"

namespace borescope::wasm {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string name_map(std::initializer_list<std::string_view> names) {
  Encoder map;
  map.unsigned_integer(names.size());
  int index = 0;
  for (const std::string_view name : names) map.byte(index++).sized(name);
  return map.take();
}

std::string subsection(NameKind kind, std::string_view payload) {
  return Encoder().byte(static_cast<std::uint8_t>(kind)).sized(payload).take();
}

std::string gc_module() {
  const ValueType node = ValueType::defined(0, true);
  const ValueType leaf = ValueType::defined(1, false);
  Encoder types;
  types.raw("\x02\x4e\x03")
      .defined_type({.form = TypeForm::kStruct, .is_final = false, .fields = {{node, true}}})
      .defined_type({.form = TypeForm::kStruct, .supertype = 0, .fields = {{node, true}, {kI8}}})
      .defined_type({.form = TypeForm::kArray, .fields = {{kI16, true}}})
      .defined_type({.params = {kAnyRef}, .results = {kI32}});
  Encoder body;
  body.byte(0)
      .instruction({.opcode = Opcode::kBlock, .block = {.result = leaf}})
      .instruction({.opcode = Opcode::kLocalGet})
      .instruction({.opcode = Opcode::kBrOnCast, .type = leaf, .source_type = kAnyRef})
      .instruction({.opcode = Opcode::kArrayNewFixed, .index = 2})
      .instruction({.opcode = Opcode::kRefTestNull, .type = node})
      .opcode(Opcode::kReturn)
      .opcode(Opcode::kEnd)
      .instruction({.opcode = Opcode::kStructGetS, .index = 1, .second_index = 1})
      .opcode(Opcode::kEnd);
  const std::string names =
      subsection(NameKind::kLabel, bytes_of({1, 0}) + name_map({"is_leaf"})) +
      subsection(NameKind::kType, name_map({"node", "leaf"})) +
      subsection(NameKind::kField, bytes_of({1, 1}) + name_map({"next", "value"}));
  return Encoder()
             .header()
             .section(SectionId::kType, types.bytes())
             .section(SectionId::kFunction, "\x01\x03")
             .section(SectionId::kCode, Encoder().byte(1).sized(body.bytes()).bytes())
             .take() +
         custom_section("name", names);
}

TEST(Disassembler, ListsEachKindOfDeclarationAndImmediate) {
  const auto module = load_module(testing::source_path("tests/wasm/features.wat"));
  ASSERT_TRUE(module) << module.error().message;
  const std::string listing = listing_of((*module)->bytes);
  EXPECT_EQ(listing, testing::golden("wasm/golden/features.txt", listing));
  EXPECT_EQ(assembled(listing), (*module)->bytes);
}

TEST(Disassembler, ListsGarbageCollectedTypes) {
  ASSERT_TRUE(decode_module(gc_module()));
  const std::string listing = listing_of(gc_module());
  EXPECT_EQ(listing, testing::golden("wasm/golden/gc.txt", listing));
}

TEST(Disassembler, CoversEachByteOfABodyOnce) {
  for (const std::string& body :
       {bytes_of({1, 2, 0x7f, 0x02, 0x40, 0x0b, 0x0b}), bytes_of({0, 0x01, 0xff, 0x0b}),
        bytes_of({0, 0x0b, 0x01}), bytes_of({0, 0x02, 0x40}), bytes_of({9, 1})}) {
    const auto module = inspect_module(module_with_body(body)).module;
    const Names names(*module);
    std::uint32_t next = module->functions[0].body.begin;
    for (const ListingLine& line : Disassembler(*module, names).function(0)) {
      EXPECT_EQ(line.bytes.begin, next) << line.text;
      next = line.bytes.end;
    }
    EXPECT_EQ(next, module->functions[0].body.end);
  }
}

TEST(Disassembler, KeepsAwkwardNamesApartAndHarmless) {
  const std::string long_name(10'000, 'x');
  std::string bytes = assembled("(func) (func) (func) (func) (func) (func call 2 call 3)");
  bytes.resize((*decode_module(bytes))->find_section(SectionId::kCode)->whole.end);
  bytes += custom_section(
      "name", subsection(NameKind::kFunction,
                         name_map({"f", "f", "a<b, c>", "\x1b[2J\"\n", long_name, "f#1"})));
  const std::string listing = listing_of(bytes);
  EXPECT_THAT(listing, HasSubstr("(func $f (;0;)"));
  EXPECT_THAT(listing, HasSubstr("(func $f#1 (;1;)"));
  EXPECT_THAT(listing, HasSubstr("(func $f#1#5 (;5;)"));
  EXPECT_THAT(listing, HasSubstr("call $\"a<b, c>\"\n"));
  EXPECT_THAT(listing, HasSubstr(R"(call $"\1b[2J\22\0a")"));
  EXPECT_THAT(listing, Not(HasSubstr(long_name)));
  EXPECT_TRUE(decode_module(assembled(listing)));
}

TEST(Disassembler, GivesOneInstructionByOffset) {
  const auto module = *load_module(testing::source_path("traces/add.wat"));
  const Names names(*module);
  const Disassembler disassembler(*module, names);
  EXPECT_EQ(disassembler.text_at(module->functions[0].body.begin + 3), "local.get $rhs");
  EXPECT_EQ(disassembler.text_at(0), "");
}

}  // namespace
}  // namespace borescope::wasm
