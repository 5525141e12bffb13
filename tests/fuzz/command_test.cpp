#include "core/wasm/source/assembler.h"
#include "tests/support/support.h"

namespace borescope::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;
using Json = nlohmann::json;

class Fuzz : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(build_path("bin/borescope-fuzz"))) {
      GTEST_SKIP() << "this build has no borescope-fuzz";
    }
  }

  Outcome run_fuzz(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"fuzz", "--jobs=1", "--seed=1", "-o", "out put"});
    return run_borescope(arguments, {.folder = scratch.folder()});
  }

  Json fuzz(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const Outcome outcome = run_fuzz(arguments);
    EXPECT_LT(outcome.status, 2) << outcome.err;
    const Json result = Json::parse(outcome.out);
    EXPECT_EQ(outcome.status, result.at("findings").empty() ? 0 : 1);
    return result;
  }

  // Node, with `fault` run before each validation. It has `bytes` and `valid`, and may return.
  std::string faulty_node(const std::string& fault) const {
    const std::string script =
        scratch.write("fault.cjs",
                      "const { validate } = WebAssembly;\n"
                      "WebAssembly.validate = (bytes) => { const valid = validate(bytes); " +
                          fault + "; return valid; };");
    return fmt::format(R"("{}" --require "{}")", node, script);
  }

  std::string file_of(const Json& finding, const std::string& name) const {
    return scratch.path(std::filesystem::path(finding.at("file")).replace_filename(name).string());
  }

  static std::vector<std::string> values(const Json& items, const char* key) {
    std::vector<std::string> found;
    for (const Json& item : items) found.push_back(item.at(key).is_null() ? "" : item.at(key));
    return found;
  }

  static bool is_installed(const std::string& program) {
    return run({"sh", "-c", "command -v \"$0\"", program}).status == 0;
  }

  const Scratch scratch;
  const std::string node = build_path("lib/borescope/node");
  const std::string regressions = source_path("fuzz/regressions/verdict");
};

TEST_F(Fuzz, FollowsV8sBlocksAndResumesFromItsCorpus) {
  const Json first = fuzz({"--runs=3000"});
  EXPECT_THAT(first["findings"], IsEmpty());
  EXPECT_EQ(first["runs"], 3000);
  const Json coverage = first["subjects"][0]["coverage"];
  EXPECT_GT(coverage["reached"], 3000);
  EXPECT_THAT(coverage["unreached_functions"].dump(),
              AllOf(HasSubstr("DecodeStringRefOpcode"), Not(HasSubstr("DecodeTypeSection"))));

  const Json again = fuzz({"--seconds=0"});
  EXPECT_LT(again["runs"], 3000);
  // A few blocks depend on what V8 has seen before.
  EXPECT_NEAR(again["subjects"][0]["coverage"]["reached"].get<int>(),
              coverage["reached"].get<int>(), 30);
}

TEST_F(Fuzz, NamesEachKnownFaultOnlyWhenAskedAndEachScriptShowsIt) {
  EXPECT_THAT(fuzz({"--seconds=0", "--seeds", regressions})["findings"], IsEmpty());

  const Json findings = fuzz({"--seconds=0", "--known"})["findings"];
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(regressions)) {
    names.push_back(file.path().filename());
    EXPECT_THAT(contents(source_path("docs/fuzzing.md")), HasSubstr(names.back()));
  }
  EXPECT_THAT(values(findings, "known_as"), ::testing::UnorderedElementsAreArray(names));
  for (const Json& finding : findings) {
    SCOPED_TRACE(finding.dump());
    EXPECT_LE(contents(file_of(finding, "module.wasm")).size(), 50);
    EXPECT_THAT(contents(file_of(finding, "module.wat")), HasSubstr(";; <-- here"));
    EXPECT_THAT(
        run({node, file_of(finding, "reproduce.js")}).out,
        HasSubstr(finding["kind"] == "accepts-invalid" ? "gives true, and should give false"
                                                       : "gives false, and should give true"));
  }
}

TEST_F(Fuzz, FindsARuleThatIsMissingAsOneFinding) {
  const std::string subject = faulty_node(R"(
      if (!valid) try { new WebAssembly.Module(bytes); } catch ({ message }) {
        // The lane is all that is wrong if the module is valid with another.
        const lane = Number(/invalid lane index @\+(\d+)/.exec(message)?.[1]);
        if (bytes[lane - 2] !== 0xfd) return false;
        const mended = bytes.slice();
        mended[lane] = 0;
        return validate(mended);
      })");
  const Json findings = fuzz({"--against", subject, "--runs=12000"})["findings"];
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0]["summary"],
              AllOf(StartsWith("accepts an invalid module: "), HasSubstr("expected a lane below")));
  EXPECT_GT(findings[0]["inputs"], 1);
}

TEST_F(Fuzz, GoesOnAfterACrashAndShowsWhoSidesWithWhom) {
  const std::string subject = faulty_node(
      "if (Buffer.from(bytes).includes('producers')) process.kill(process.pid, 'SIGSEGV')");
  const std::string module = wasm::assemble("(module (memory 1) (func))").value();
  scratch.write("a.wasm", module + std::string("\0\x0a\x09producers", 12));
  scratch.write("b.wasm", module + std::string("\0\x0b\x09producers!", 13));
  scratch.write("c.wasm", module + std::string("\0\x0d\x09harmless ones", 15));
  const Json result = fuzz({"--against", subject, "--against=v8", "--seconds=0", "--seeds=a.wasm",
                            "--seeds=b.wasm", "--seeds=c.wasm"});
  ASSERT_THAT(result["findings"], SizeIs(1));
  const Json& finding = result["findings"][0];
  EXPECT_EQ(finding["kind"], "crash");
  EXPECT_EQ(finding["inputs"], 2);
  EXPECT_THAT(finding["summary"], HasSubstr("signal 11"));
  EXPECT_THAT(values(finding["verdicts"], "verdict"),
              UnorderedElementsAre("valid", "crash", "valid"));
  EXPECT_EQ(contents(file_of(finding, "module.wasm")).size(), 20);
  EXPECT_EQ(result["subjects"][0]["counts"]["both accept"], 1);
}

TEST_F(Fuzz, TakesACommandThatNeverAnswersForAHang) {
  const std::string command = scratch.write("validate", R"(
      grep -q stall "$1" && exec sleep 600
      exec "$2" wasm validate "$1")");
  scratch.write("a.wasm", "stall");
  const Json findings =
      fuzz({"--against", fmt::format(R"(sh "{}" {{}} "{}")", command, build_path("bin/borescope")),
            "--seconds=0", "--seeds=a.wasm"})["findings"];
  ASSERT_THAT(values(findings, "kind"), UnorderedElementsAre("hang"));
  EXPECT_EQ(contents(file_of(findings[0], "module.wasm")), "stall");
}

TEST_F(Fuzz, ForgetsASavedFindingOnceItIsFixed) {
  scratch.write("a.wat", "\xef\xbb\xbf(module\r\n(memory 7))\r\n");
  const std::string subject = faulty_node("if (bytes.includes(7)) return false");
  EXPECT_THAT(fuzz({"--against", subject, "--seconds=0", "--seeds=a.wat"})["findings"], SizeIs(1));
  std::filesystem::remove_all(scratch.path("out put/corpus"));
  EXPECT_THAT(fuzz({"--against", subject, "--seconds=0"})["findings"], SizeIs(1));
  EXPECT_THAT(fuzz({"--against", faulty_node(""), "--seconds=0"})["findings"], IsEmpty());
}

TEST_F(Fuzz, TakesAMissingProposalForNoFinding) {
  for (const auto& file : std::filesystem::directory_iterator(source_path(".deps/node20/lib"))) {
    if (!file.path().filename().string().starts_with("libnode.so.")) continue;
    const Json result = fuzz({"--against", file.path(), "--runs=3000"});
    const Json& subject = result["subjects"][0];
    EXPECT_THAT(subject["description"], StartsWith("V8 11.3"));
    EXPECT_THAT(subject["lacks"], AllOf(Contains("gc"), Not(Contains("simd"))));
    EXPECT_GT(subject["counts"]["both accept"], 300);
    EXPECT_GT(subject["coverage"]["reached"], 1000);
    EXPECT_THAT(values(result["findings"], "kind"), Not(Contains("refuses-valid")));
    return;
  }
  GTEST_SKIP() << ".deps/node20 has no libnode";
}

TEST_F(Fuzz, SaysThatAV8WithoutSymbolsCannotGuideIt) {
  if (!is_installed("deno")) GTEST_SKIP() << "deno is not installed";
  const Outcome outcome = run_fuzz({"--against=deno", "--runs=300"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(" in Deno "), HasSubstr("It has no symbols")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("300 inputs"), HasSubstr("both accept")));
}

TEST_F(Fuzz, MakesOneFindingOfAnEngineThatSkipsDeadCode) {
  if (!is_installed("jsc")) GTEST_SKIP() << "jsc is not installed";
  scratch.write("a.wat", "(module (func unreachable i64.const 0 f32.neg drop))");
  scratch.write("b.wat", "(module (func unreachable memory.size drop))");
  const Json findings = fuzz({"--against=jsc", "--seconds=0", "--seeds=."})["findings"];
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0]["inputs"], 2);
  EXPECT_THAT(run({"jsc", file_of(findings[0], "reproduce.js")}).out, HasSubstr("gives true"));
}

TEST_F(Fuzz, GivesAShellScriptForACommand) {
  if (!is_installed("wasm-validate")) GTEST_SKIP() << "wasm-validate is not installed";
  scratch.write("a.wasm", std::string("\0asm\1\0\0\0\0\6\4name\1", 16));
  const Json findings =
      fuzz({"--against=wasm-validate", "--seconds=0", "--seeds=a.wasm"})["findings"];
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0]["summary"], HasSubstr("it validates the custom section \"name\""));
  EXPECT_THAT(run({"sh", file_of(findings[0], "reproduce.sh")}).out,
              HasSubstr("It exits with 1, and should accept"));
}

TEST_F(Fuzz, MinimisesAndReportsTheFailureOfATarget) {
  scratch.write("a", wasm::assemble("(module (memory 3 4) (func (export \"f\") nop))").value());
  const Json findings =
      fuzz({"--target", build_path("tests/bin/failing_target"), "--seeds=a"})["findings"];
  ASSERT_THAT(values(findings, "summary"), UnorderedElementsAre("it has a memory"));
  EXPECT_EQ(contents(file_of(findings[0], "input")), std::string("\0asm\1\0\0\0\5\3\1\0\0", 13));
  EXPECT_THAT(contents(file_of(findings[0], "report.txt")),
              AllOf(HasSubstr("details"), HasSubstr("(memory (;0;) 0)")));
}

TEST_F(Fuzz, RefusesWhatItCannotUse) {
  const std::map<std::string, std::string> messages = {
      {"--against=no-such-engine", "cannot start no-such-engine"},
      {"--against=true", "validates nothing"},
      {"--against=false", "neither a JavaScript shell nor a command"},
      {"--against=no-such.so", "cannot open shared object file"},
      {"--seeds=no-such-folder", "cannot read no-such-folder"},
      {"--timeout=0", "--timeout takes"}};
  for (const auto& [argument, message] : messages) {
    const Outcome outcome = run_fuzz({argument});
    EXPECT_EQ(outcome.status, 2) << argument;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(FuzzWithoutItsProgram, SaysWhatIsMissing) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("bin"));
  std::filesystem::copy(build_path("bin/borescope"), scratch.path("bin"));
  const Outcome outcome = run({scratch.path("bin/borescope"), "fuzz"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("this installation lacks the fuzzer, borescope-fuzz"));
}

}  // namespace
}  // namespace borescope::testing
