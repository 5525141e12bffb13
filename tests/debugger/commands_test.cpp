// `borescope wasm run` and `borescope step`, as a user runs them.

#include <gmock/gmock.h>

#include "tests/debugger/programs.h"

namespace borescope::replay {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::Outcome;
using testing::run_borescope;

const std::string kAdd = testing::source_path("traces/add.wat");
const std::string kShop = testing::source_path("tests/debugger/programs/shop.wat");
const std::string kMixed = testing::source_path("tests/interp/programs/mixed.wat");

void expect_refusal(const std::vector<std::string>& arguments, const std::string& cause) {
  const Outcome outcome = run_borescope(arguments);
  EXPECT_EQ(outcome.status, 2) << cause;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

TEST(WasmRun, InvokesAFunctionThatIsNotExported) {
  EXPECT_EQ(run_borescope({"wasm", "run", kAdd, "--invoke", "add", "-2", "0x2c"}).out, "42\n");
}

TEST(WasmRun, KeepsTheFormOfItsJson) {
  const std::string lines =
      run_borescope({"wasm", "run", kAdd, "--invoke", "0", "2", "40", "--json"}).out +
      run_borescope({"wasm", "run", kShop, "--json"}).out +
      run_borescope({"step", kAdd, "--invoke", "add", "2", "40", "--at", "2", "--json"}).out +
      run_borescope({"step", kAdd, "--invoke", "add", "2", "40", "--at", "9", "--json"}).out +
      run_borescope({"step", kShop, "-e", "c", "--json"}).out;
  EXPECT_EQ(lines, testing::golden("debugger/golden/outputs.jsonl", lines));
}

TEST(WasmRun, NamesAnImportThatIsCalledAndEscapesNames) {
  const Outcome outcome = run_borescope({"wasm", "run", kShop, "--invoke", "4"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("called the import env.log"));
  EXPECT_THAT(outcome.err, HasSubstr("[31mreport at 0x"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("\x1b")));
}

TEST(WasmRun, SaysWhatIsWrongWithAnInvocation) {
  expect_refusal({"wasm", "run", kAdd}, "add(i32, i32) takes 2 arguments");
  expect_refusal({"wasm", "run", kAdd, "--invoke", "add", "1", "x"},
                 "argument 2 of add: 'x' is not");
  expect_refusal({"wasm", "run", kMixed}, "--invoke (it exports fib, loops, exceptions)");
  expect_refusal({"wasm", "run", kShop, "--invoke", "99"}, "has no function 99");
  expect_refusal({"wasm", "run", kShop, "--steps", "1:2"}, "needs -o");
  expect_refusal({"wasm", "run", kShop, "--steps", "2:1", "-o", "unused"}, "FROM:TO");
  expect_refusal({"wasm", "run", kShop, "-o", kShop}, "would replace the module");
  expect_refusal({"step", "missing.wasm"}, "missing.wasm");
}

class Wasi : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    scratch_.emplace();
    module_ = compile(*scratch_, "tests/debugger/programs/echo.c");
  }
  static void TearDownTestSuite() { scratch_.reset(); }

  static inline std::optional<testing::Scratch> scratch_;
  static inline std::string module_;
};

TEST_F(Wasi, GivesArgumentsEnvironmentStreamsAndExit) {
  const Outcome outcome = run_borescope(
      {"wasm", "run", module_, "--env", "A=b c", "--", "one", "-2"}, {.input = "typed"});
  EXPECT_EQ(outcome.out, "echo.wasm\none\n-2\nA=b c\n");
  EXPECT_EQ(outcome.err, "typed\nborescope: the module exited with status 2\n");
  EXPECT_EQ(outcome.status, 1);
  const Outcome clean = run_borescope({"wasm", "run", module_, "--json"});
  EXPECT_EQ(Json::parse(clean.out)["exit_code"], 0);
  EXPECT_EQ(clean.status, 0);
}

TEST_F(Wasi, Sleeps) {
  EXPECT_EQ(run_borescope({"wasm", "run", module_, "--invoke", "nap", "20000000"}).out, "1\n");
}

TEST_F(Wasi, GivesNoOtherStreamNoOtherImportAndNoByteOutsideTheMemory) {
  EXPECT_EQ(run_borescope({"wasm", "run", module_, "--invoke", "write_to", "3", "0"}).out, "8\n");
  EXPECT_EQ(run_borescope({"wasm", "run", module_, "--invoke", "write_to", "1", "-2"}).out, "21\n");
  const Outcome outcome = run_borescope({"wasm", "run", module_, "--invoke", "remove"});
  EXPECT_THAT(outcome.err, HasSubstr("called the import env.unlink"));
  EXPECT_THAT(outcome.err,
              ::testing::ContainsRegex(R"(#0  remove_file at 0x[0-9a-f]+ \(.*echo.c:[0-9]+)"));
}

TEST_F(Wasi, GoingBackRepeatsNoEffectAndGetsTheSameAnswers) {
  const std::string out =
      run_borescope({"step", module_, "--invoke", "lottery", "-e", "c", "-e", "rc", "-e", "c"}).out;
  EXPECT_EQ(out.find("drawn\n"), out.rfind("drawn\n"));
  EXPECT_THAT(out, HasSubstr("drawn\n"));
  const std::size_t first = out.find("Finished");
  EXPECT_LT(first, out.rfind("Finished"));
  EXPECT_THAT(out, ::testing::EndsWith(out.substr(first, out.find('\n', first) + 1 - first)));
}

TEST_F(Wasi, ATraceGivesTheSameAnswersWithoutTheEffects) {
  const std::string trace = scratch_->path("lottery.json");
  const auto draw = [&] {
    return Json::parse(
        run_borescope({"wasm", "run", module_, "--invoke", "lottery", "-o", trace, "--json"})
            .out)["results"];
  };
  const Json earlier = draw();
  const Json results = draw();
  EXPECT_NE(earlier, results);
  const Outcome again = run_borescope({"step", trace, "-e", "c", "--json"});
  EXPECT_EQ(Json::parse(again.out)["stack"], results);
  EXPECT_THAT(again.err, Not(HasSubstr("drawn")));

  Json damaged = Json::parse(testing::contents(trace));
  damaged["metadata"]["borescope"]["attachments"][1]["base64"] = "";
  EXPECT_THAT(run_borescope({"step", scratch_->write("short.json", damaged.dump()), "-e", "c"}).out,
              HasSubstr("the trace has no answer"));
  damaged["metadata"]["borescope"]["wasm_run"]["arguments"] = 1;
  expect_refusal({"step", scratch_->write("damaged.json", damaged.dump())}, "is damaged");
}

TEST(RunTrace, KeepsItsFormAndOpensAtItsTrap) {
  const testing::Scratch scratch;
  const std::string path = scratch.path("shop.json");
  EXPECT_EQ(run_borescope({"wasm", "run", kShop, "-o", path}).status, 1);
  const Json written = Json::parse(testing::contents(path));
  const Json kept =
      Json::parse(testing::golden("debugger/golden/run-format-1.json", testing::contents(path)));
  EXPECT_EQ(written["traceEvents"], kept["traceEvents"]);
  const Outcome opened = run_borescope(
      {"step", testing::source_path("tests/debugger/golden/run-format-1.json"), "--json"});
  EXPECT_EQ(Json::parse(opened.out)["instruction"], "i32.div_u");
  EXPECT_EQ(opened.status, 1);
  expect_refusal({"step", path, "--invoke", "main"}, "takes no arguments");
}

TEST(RunTrace, HoldsTheChosenStepsInSlicesThatNest) {
  const testing::Scratch scratch;
  const std::string path = scratch.path("fib.json");
  run_borescope(
      {"wasm", "run", kMixed, "--invoke", "fib", "20", "--steps", "5000:5300", "-o", path});
  const Json summary = Json::parse(run_borescope({"info", path, "--json"}).out);
  EXPECT_EQ(summary["categories"]["wasm.step"], 300);
  EXPECT_GT(summary["categories"]["wasm.call"], 30);
  EXPECT_THAT(summary["problems"].dump(), "{}");
  const Json event = Json::parse(testing::contents(path))["traceEvents"][2]["args"];
  const Json state = Json::parse(run_borescope({"step", path, "--at", "5000", "--json"}).out);
  EXPECT_EQ(event["step"], 5000);
  EXPECT_EQ(event["offset"], state["offset"]);
}

TEST(Step, ASessionReadsAsItDid) {
  const std::string commands =
      "\xef\xbb\xbf# As Windows saves it.\r\nb sell\r\nc\r\nbt\ninfo locals\nup\nfinish\nd\ngoto "
      "0\nwatch *16\nwatch $sold\ni b\n"
      "c\nc\nrc\nd\nc\nrsi\nrsi\nlw\np stack[1]\np *(stack[0]+4)\nx/8xb 16\nx/s 20\nx/2d "
      "16\nrf\nni\nrni\n"
      "advance share\ndisas 1\ninfo globals\ninfo mem\ninfo tables\ntable\nlw 100\ngoto "
      "trap\nhelp\nq\nsi\n";
  const Outcome outcome = run_borescope({"step", kShop}, {.input = commands});
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, testing::golden("debugger/golden/session.txt", outcome.out));
}

TEST(Step, BreaksOnASourceLineAndShowsIt) {
  const testing::Scratch scratch;
  const Outcome outcome =
      run_borescope({"step", compile(scratch, "tests/interp/programs/sort.c"), "--invoke", "median",
                     "5", "-e", "b sort.c:6", "-e", "c", "-e", "list 1", "--json"});
  EXPECT_EQ(Json::parse(outcome.out)["source"]["line"], 6);
  EXPECT_THAT(outcome.err,
              HasSubstr("=> 6 |     numbers[place] = numbers[place - 1];\n     7 |     place--;"));
}

TEST(Step, AMistakenCommandNamesItsFault) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"jump", "no command 'jump'"},
      {"si x", "expected a number"},
      {"goto", "usage: goto"},
      {"b nowhere", "no function nowhere"},
      {"b *0xfffff", "no instruction is at"},
      {"b a.c:1", "no source lines"},
      {"p $none", "no local or global $none"},
      {"p stack[0]", "no stack[0]"},
      {"p 1 2", "did not expect '2'"},
      {"p " + std::string(5000, '('), "nested too deeply"},
      {"x 65533", "outside the memory"},
      {"x/99999999999999999999 0", "at most"},
      {"watch 0 0", "at least 1"},
      {"lw", "accesses no memory"},
      {"up", "no such frame"},
      {"down", "no such frame"},
      {"d 1", "no breakpoint or watchpoint 1"},
      {"memory 1", "no memory 1"},
      {"table 0 2", "has 2 elements"},
      {"list", "no source line"}};
  for (const auto& [command, cause] : mistakes)
    expect_refusal({"step", kShop, "-e", command}, cause);
}

}  // namespace
}  // namespace borescope::replay
