#include <csignal>

#include "core/base/base64.h"
#include "core/wasm/source/isolated.h"
#include "core/wasm/source/line_table.h"
#include "tests/support/support.h"
#include "tests/wasm/modules.h"

namespace borescope::wasm {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::string error_of(std::string_view text) {
  const Result<std::string> bytes = assemble(text, "m.wat");
  return bytes ? "assembled" : bytes.error().message;
}

TEST(Text, TakesOldSpellingsOutsideStringsAndNames) {
  EXPECT_EQ(assembled(R"((table 1 anyfunc) (memory 1) (global (mut i32) (i32.const 0))
    (func $get_local (export "set_local") (param i32) (result i64)
      (set_global 0 (tee_local 0 (grow_memory (current_memory))))
      (set_local 0 (i32.trunc_u:sat/f32 (f32.reinterpret/i32 (get_global 0))))
      get_local 0 i64.extend_s/i32))"),
            assembled(R"((table 1 funcref) (memory 1) (global (mut i32) (i32.const 0))
    (func $get_local (export "set_local") (param i32) (result i64)
      (global.set 0 (local.tee 0 (memory.grow (memory.size))))
      (local.set 0 (i32.trunc_sat_f32_u (f32.reinterpret_i32 (global.get 0))))
      local.get 0 i64.extend_i32_s))"));
}

TEST(Text, GivesTheLineAndColumnOfAnError) {
  EXPECT_THAT(error_of("(func\n  current_memory nonsense)"), StartsWith("m.wat:2:18: "));
  EXPECT_THAT(error_of("(func call $missing)"), HasSubstr("m.wat:1:12: undefined function"));
  EXPECT_THAT(error_of("(func ref.i31)"), HasSubstr("WABT cannot assemble `ref.i31`"));
}

TEST(Text, NamesACharacterThatWasPastedFromAPage) {
  EXPECT_THAT(error_of("(module\r\n\u00a0(func))"), StartsWith("m.wat:2:1: unexpected no-break"));
  EXPECT_THAT(error_of("(func (export \u201cf\u201d))"),
              StartsWith("m.wat:1:15: unexpected curly"));
  EXPECT_THAT(error_of("(func $größe)"),
              HasSubstr("not ASCII; a name that holds one needs quotes"));
  EXPECT_EQ(error_of(R"((func $"größe" call $"größe"))"), "assembled");
  EXPECT_EQ(error_of("\x1b[1m(module)"), R"(m.wat:1:1: unexpected byte "\1b")");
}

TEST(Text, NestsToItsLimit) {
  const auto nested = [](std::size_t depth, std::string_view open, std::string_view close) {
    std::string text = "(func ";
    for (std::size_t level = 1; level < depth; ++level) text += open;
    for (std::size_t level = 1; level < depth; ++level) text += close;
    return error_of(text + ")");
  };
  EXPECT_EQ(nested(kMaxTextNesting, "(block ", ")"), "assembled");
  EXPECT_EQ(nested(kMaxTextNesting, "try ", "end "), "assembled");
  EXPECT_THAT(nested(kMaxTextNesting + 1, "(block ", ")"), HasSubstr("nested more than"));
  EXPECT_THAT(nested(kMaxTextNesting + 1, "loop ", "end "), HasSubstr("nested more than"));
}

TEST(Text, SurvivesACrashOfTheAssembler) {
  const auto crash = []() -> Result<std::string> { return std::to_string(std::raise(SIGSEGV)); };
  EXPECT_EQ(run_isolated(crash, 1 << 20, "it").error().message, "it crashed on this input");
}

TEST(ModuleFile, IsKnownByItsContentsHoweverItWasSaved) {
  const testing::Scratch scratch;
  const std::string binary = assembled("(module (func))");
  for (const std::string& contents :
       {binary, std::string("\xef\xbb\xbf;; add\r\n(module\r\n\t(func))\r\n"),
        std::string("\n ;; old Mac\r(func)")}) {
    EXPECT_TRUE(looks_like_module(contents));
    for (const char* name : {"m.wat", "m.wasm", "m"}) {
      EXPECT_EQ(read_module_file(scratch.write(name, contents)).value_or(""), binary);
    }
  }
  EXPECT_FALSE(looks_like_module(R"({"traceEvents": []})"));
  EXPECT_THAT(read_module_file(scratch.write("wide.wat", "\xff\xfe(")).error().message,
              HasSubstr("UTF-16"));
}

constexpr std::string_view kProgram = R"(static int square(int x) {
  return x * x;
}
int dropped(int y) { return y / 3 + y / 5 + y / 7; }
__attribute__((export_name("sum"))) int sum(int n) {
  int total = 0;

  for (int i = 0; i < n; i++)
    total += square(i);
  return total;
}
)";

class Dwarf : public ::testing::TestWithParam<std::pair<const char*, const char*>> {
 protected:
  void SetUp() override {
    const auto [target, version] = GetParam();
    const testing::Outcome built =
        testing::run({"clang", target, version, "-nostdlib", "-Wl,--no-entry",
                      scratch_.write("sum.c", kProgram), "-o", path_});
    ASSERT_EQ(built.status, 0) << built.err;
    module_ = *load_module(path_);
  }

  testing::Scratch scratch_;
  std::string path_ = scratch_.path("sum.wasm");
  std::shared_ptr<const Module> module_;
};

TEST_P(Dwarf, AgreesWithLlvmAtEveryInstruction) {
  const LineTable table = LineTable::load(*module_, path_);
  EXPECT_THAT(table.warnings(), IsEmpty());
  const std::uint32_t code = module_->find_section(SectionId::kCode)->payload.begin;
  std::vector<std::string> command = {"llvm-symbolizer", "--functions=none", "--obj", path_};
  std::string ours;
  for (const Function& function : module_->functions) {
    InstructionReader reader(*module_, function);
    while (const Instruction* instruction = reader.next()) {
      command.push_back(std::to_string(instruction->offset - code));
      const SourceLocation found = table.find(instruction->offset).value_or(SourceLocation());
      ours += fmt::format("{}:{}:{}\n\n", found.file, found.line, found.column);
    }
  }
  EXPECT_EQ(ours, testing::run(command).out);
}

TEST_P(Dwarf, FindsWhereToBreak) {
  const LineTable table = LineTable::load(*module_);
  const std::vector<std::uint32_t> loop = table.offsets_of("sum.c", 7);
  ASSERT_EQ(loop.size(), 1U);
  EXPECT_EQ(table.find(loop[0])->line, 8U);
  EXPECT_EQ(table.find(table.offsets_of("sum.c", 4).at(0))->line, 5U);
  EXPECT_THAT(table.offsets_of("um.c", 7), IsEmpty());
  EXPECT_THAT(table.offsets_of("sum.c", 99), IsEmpty());
}

TEST_P(Dwarf, IsFoundInASeparateFile) {
  const ByteRange code = module_->find_section(SectionId::kCode)->whole;
  const auto stripped =
      *decode_module(module_->bytes.substr(0, code.end) +
                     custom_section("external_debug_info", Encoder().sized("sum.wasm").bytes()));
  EXPECT_EQ(LineTable::load(*stripped, scratch_.path("stripped.wasm")).offsets_of("sum.c", 7).at(0),
            LineTable::load(*module_).offsets_of("sum.c", 7).at(0));
  EXPECT_TRUE(LineTable::load(*stripped).empty());
}

TEST_P(Dwarf, IsNotUsedForOtherCode) {
  const auto other =
      *decode_module(module_with_body(bytes_of({0}) + std::string(4000, '\1') + bytes_of({0x0b})) +
                     custom_section("external_debug_info", Encoder().sized("sum.wasm").bytes()));
  const LineTable table = LineTable::load(*other, scratch_.path("other.wasm"));
  EXPECT_TRUE(table.empty());
  EXPECT_THAT(table.warnings(), ElementsAre(HasSubstr("describes other code")));
}

TEST_P(Dwarf, IsOnlyAWarningWhenBroken) {
  std::string bytes = module_->bytes;
  bytes.replace(module_->find_custom_section(".debug_line")->payload.begin, 6, 6, '\x7f');
  const auto broken = *decode_module(bytes);
  const LineTable table = LineTable::load(*broken);
  EXPECT_TRUE(table.empty());
  EXPECT_THAT(table.warnings(), ElementsAre(HasSubstr("DWARF")));
}

INSTANTIATE_TEST_SUITE_P(Lines, Dwarf,
                         ::testing::Values(std::pair("--target=wasm32", "-gdwarf-4"),
                                           std::pair("--target=wasm64", "-gdwarf-5")));

// Offset 23 is line 3, column 5; offset 24 has no source; offset 25 is line 4, column 5.
constexpr std::string_view kMap =
    R"({"version": 3, "sources": ["a.ts"], "sourcesContent": ["text"], "mappings": "uBAEI,C,CACA"})";

std::shared_ptr<const Module> module_mapped_by(const std::string& url) {
  return *decode_module(module_with_body(bytes_of({0, 1, 1, 1, 0x0b})) +
                        custom_section("sourceMappingURL", Encoder().sized(url).bytes()));
}

TEST(SourceMapLines, ComeFromAFileOrTheModuleItself) {
  const testing::Scratch scratch;
  scratch.write("m.wasm.map", kMap);
  for (const std::string& url :
       {std::string("m.wasm.map"), std::string("https://example.com/dist/m.wasm.map"),
        "data:application/json;base64," + to_base64(kMap)}) {
    const LineTable table = LineTable::load(*module_mapped_by(url), scratch.path("m.wasm"));
    ASSERT_TRUE(table.find(23)) << url;
    EXPECT_EQ(table.find(23)->line, 3U);
    EXPECT_EQ(table.find(23)->column, 5U);
    EXPECT_FALSE(table.find(24));
    EXPECT_EQ(table.find(26)->line, 4U);
    EXPECT_FALSE(table.find(27));
    EXPECT_THAT(table.offsets_of("a.ts", 4), ElementsAre(25));
    EXPECT_EQ(table.text_of("a.ts"), "text");
  }
}

TEST(SourceMapLines, OpenNoFileForAModuleWithoutAPath) {
  const testing::Scratch scratch;
  EXPECT_TRUE(LineTable::load(*module_mapped_by(scratch.write("m.map", kMap))).empty());
}

TEST(SourceMapLines, AreOnlyAWarningWhenMissing) {
  const testing::Scratch scratch;
  EXPECT_THAT(LineTable::load(*module_mapped_by("lost.map"), scratch.path("m.wasm")).warnings(),
              ElementsAre(HasSubstr("lost.map is not a file")));
}

}  // namespace
}  // namespace borescope::wasm
