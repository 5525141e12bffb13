#include "tests/support/support.h"
#include "tests/wasm/modules.h"

namespace borescope::wasm {
namespace {

using ::testing::HasSubstr;
using testing::run_borescope;

constexpr std::string_view kInvalid = "(func $f (result i32) i64.const 1 i32.eqz)";

TEST(WasmValidate, PrintsOneJsonLineForEachModule) {
  const testing::Scratch scratch;
  scratch.write("good.wat", "(module)");
  scratch.write("typed.wat", kInvalid);
  scratch.write("typo.wat", "(fnuc)");
  scratch.write("empty.wasm", "");
  scratch.write("names.wasm", Encoder().header().take() + custom_section("name", "\x01\x09"));
  const auto outcome = run_borescope({"wasm", "validate", "--json", "good.wat", "typed.wat",
                                      "typo.wat", "empty.wasm", "names.wasm"},
                                     {.folder = scratch.folder()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, testing::golden("wasm/golden/validate.jsonl", outcome.out));
}

TEST(WasmValidate, GoesOnAfterAFileThatItCannotRead) {
  const auto outcome =
      run_borescope({"wasm", "validate", "lost\x1b.wasm", testing::source_path("traces/add.wat")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("lost\\x1b.wasm"));
  EXPECT_THAT(outcome.out, HasSubstr("add.wat: valid\n"));
}

TEST(WasmDisasm, MarksTheErrorOfAnInvalidModule) {
  const testing::Scratch scratch;
  const auto outcome = run_borescope({"wasm", "disasm", scratch.write("m.wat", kInvalid)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("i32.eqz  ;; error: i32.eqz expected [i32], found [i64]\n"));
}

TEST(WasmDisasm, ListsOneFunction) {
  const testing::Scratch scratch;
  const std::string path = scratch.write("m.wat", "(func $other) (func $_Z1fi nop)");
  const auto outcome = run_borescope({"wasm", "disasm", path, "--function", "f", "--demangle"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "(;@0x00001a;) (func $\"f(int)\" (;1;) (type 0)\n"
            "(;@0x00001b;)   nop\n"
            "(;@0x00001c;) )\n");
  EXPECT_EQ(run_borescope({"wasm", "disasm", path, "--function", "g"}).status, 2);
}

TEST(RealModules, ValidateAndDisassemble) {
  int count = 0;
  const std::string packages = testing::source_path("tests/node_modules/");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(packages)) {
    if (entry.path().extension() != ".wasm") continue;
    const auto loaded = load_module(entry.path());
    ASSERT_TRUE(loaded) << loaded.error().message;
    const Module& module = **loaded;
    const Names names(module);
    EXPECT_THAT(names.warnings(), ::testing::IsEmpty());
    std::size_t closed_functions = 0;
    Disassembler(module, names).list([&](const ListingLine& line) {
      if (line.kind == LineKind::kUndecodable) ADD_FAILURE() << entry.path() << line.text;
      if (line.kind == LineKind::kInstruction && line.depth == 0) ++closed_functions;
    });
    EXPECT_EQ(closed_functions, module.functions.size() - module.imported_function_count);
    ++count;
  }
  EXPECT_GE(count, 16);
}

}  // namespace
}  // namespace borescope::wasm
