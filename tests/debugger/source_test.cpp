// Debugging a C program in its own terms.

#include "core/debug/hover.h"
#include "core/debug/state_json.h"
#include "tests/debugger/transcript.h"

namespace borescope::replay {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string line(const std::string& mark) {
  return marked_line("bank.c", mark);
}

class Bank : public ::testing::Test {
 protected:
  Transcript open(const Invocation& invocation, const std::vector<std::string>& flags = {}) {
    return {compile(scratch_, "tests/debugger/programs/bank.c", flags), invocation};
  }

  testing::Scratch scratch_;
};

TEST_F(Bank, ExpressionsNameVariables) {
  for (const char* target : {"--target=wasm32", "--target=wasm64"}) {
    Transcript say = open({.function = "month"}, {target});
    say("break pay; c 2");
    const std::pair<std::string, std::string> answers[] = {
        {"p account->name[2]", "98 'b'"},
        {"p *account", R"({name = "bob", balance = 50, next = ADDRESS, is_open = 1})"},
        {"p &amount", "(int *) ADDRESS"},
        {"p account->next->next", "(struct account *) 0x0"},
        {"p account == &accounts[1] && amount >= 10", "true"},
        {"p account - accounts", "1"},
        {"p ((struct account *)account->name)->balance * 1.5", "75"},
        {"p/x amount", "0xa"},
        {"p (enum kind)4", "kFee"},
        {"p amount % kFee << 2 | 1", "9"},
        {R"(p account->name == "bob")", "true"},
        {"p *account->name@2", R"("bo")"},
        {"p sizeof accounts / sizeof(struct account)", "3"},
        {"p 0 && 1 / 0", "false"},
        {"whatis &accounts", "type = struct account (*)[3]"},
        {"ptype account",
         "type = struct account {\n    char name[8];\n    int balance;\n    struct account *next;\n"
         "    unsigned int is_open : 1;\n} *"},
        {"ptype enum kind", "type = enum kind {kDeposit, kFee = 4}"},
        {"info args", "account = ADDRESS\namount = 10"},
        {"x/s account", R"(ADDRESS: "bob")"},
        {"up; p day", "1"}};
    for (const auto& [command, answer] : answers) {
      EXPECT_EQ(without_addresses(say(command)), answer) << command << " for " << target;
    }
    EXPECT_THAT(say("info locals"), StartsWith("day = 1\nWasm locals:\nlocal[0] = "));
    EXPECT_THAT(say("info globals"), HasSubstr("rounds = 10\n"));
  }
}

TEST_F(Bank, AMistakenExpressionNamesItsFault) {
  Transcript say = open({.function = "month"});
  say("advance pay");
  const std::pair<std::string, std::string> mistakes[] = {
      {"p day", "no variable day here"},
      {"p account->owner", "struct account has no member owner"},
      {"p amount / 0", "division by zero"},
      {"p amount = 3", "to compare, write =="},
      {"p fee(3)", "cannot call a function"},
      {"p *(void *)account", "points to no data"},
      {"p *(int *)-4", "outside the memory"},
      {"p &(amount + 1)", "has no address"},
      {"p *account + 1", "expected an integer, found struct account"},
      {"p amount[0]", "int has no elements"},
      {"p 1 << 32", "too wide"},
      {"p \"open", "closing \" is missing"},
      {"p 99999999999999999999", "at most 64 bits"},
      {"p/q amount", "the formats are"},
      {"break pay if day > 1", "no variable day here"},
      {"break pay if", "a condition must follow"},
      {"origin amount + 1", "not kept in one place"},
      {"origin", "no trap here"},
      {"ignore 9 1", "no breakpoint or watchpoint 9"}};
  for (const auto& [command, cause] : mistakes) EXPECT_THAT(say(command), HasSubstr(cause));
  EXPECT_EQ(say("info breakpoints"), "None.");
}

TEST_F(Bank, AVariableIsNotShownBeforeItsFrameIsMade) {
  Transcript say = open({.function = "even", .arguments = {"4"}});
  EXPECT_EQ(say("p depth"), "<not set up yet>");
  EXPECT_EQ(say("next; p depth"), "4");
}

TEST_F(Bank, ConditionsAndCountsHoldInBothDirections) {
  for (const char* level : {"-O0", "-O2"}) {
    Transcript say = open({.function = "month"}, {level});
    say("break pay if amount % 20 == 0 && amount > 0");
    EXPECT_EQ(say("c; p amount"), "20");
    EXPECT_EQ(say("ignore 1 2; c; p amount"), "80");
    EXPECT_EQ(say("ignore 1 1; rc; p amount"), "40");
    EXPECT_EQ(say("condition 1; rc; p amount"), "30");
    EXPECT_THAT(say("delete; goto end; tbreak fee if amount < 55; rc"),
                StartsWith("Temporary breakpoint 2\n"));
    EXPECT_EQ(say("p amount"), "50");
    EXPECT_THAT(say("rc"), StartsWith("This is the beginning"));
    EXPECT_THAT(say("break pay if 1 / amount; c"), HasSubstr("cannot be tested: division by zero"));
  }
}

TEST_F(Bank, AWatchedVariableShowsItsChange) {
  Transcript say = open({.function = "month"});
  say("advance pay; watch account->balance");
  EXPECT_THAT(say("c"), HasSubstr("Before: 100\nAfter:  86\n"));
  EXPECT_THAT(say("condition 1 $_ < 60; c"), HasSubstr("Before: 70\nAfter:  52\n"));
  EXPECT_THAT(say("condition 1 $_ > 80; rc"), HasSubstr("Before: 100\nAfter:  86\n"));
  EXPECT_EQ(say.line(), line("PAY"));
  EXPECT_THAT(say("condition 1 amount > 0; c"), HasSubstr("is not running"));
}

TEST_F(Bank, ADisplayIsShownWhereItsNamesMeanSomething) {
  Transcript say = open({.function = "month"});
  EXPECT_EQ(say("advance pay; display amount + 1"), "1: amount + 1 = 1");
  EXPECT_THAT(say("advance pay"), HasSubstr("1: amount + 1 = 11"));
  EXPECT_THAT(say("reverse-finish"), Not(HasSubstr("amount + 1")));
  EXPECT_THAT(say("undisplay 1; advance pay"), Not(HasSubstr("amount + 1")));
}

TEST_F(Bank, AnInlinedCallIsAFrame) {
  Transcript say = open({.function = "churn", .arguments = {"5"}});
  say("advance " + line("SPIN") + "; si 500");
  EXPECT_THAT(say("bt"), ContainsRegex("#0  spin, inlined at .*" + line("SPIN") +
                                       ".*\n#1  churn at .*" + line("CHURN CALL")));
  const std::string inner = say("p seed");
  EXPECT_EQ(say("up; p seed"), "5");
  EXPECT_NE(inner, "5");
  const auto state = nlohmann::json::parse(state_json(say.session));
  EXPECT_EQ(state["frames"].size(), 1U);
  EXPECT_EQ(state["inlined"][0]["name"], "spin");
  EXPECT_EQ(state["variables"][0].dump(), R"({"name":"seed","type":"int","value":"5"})");
  for (const char* leave : {"finish", "reverse-finish"}) {
    say("goto 500; " + std::string(leave));
    EXPECT_EQ(say.session.frames().size(), 1U) << leave;
    EXPECT_EQ(say.line(), line("CHURN CALL")) << leave;
  }
}

TEST_F(Bank, NextPassesOverAnInlinedCallAndStepEntersIt) {
  for (const char* level : {"-O0", "-O2"}) {
    Transcript say = open({.function = "churn", .arguments = {"5"}}, {level});
    const auto after = [&](const std::string& command) { return say(command), say.line(); };
    if (say.session.frame()->source()->column == 0) say("next");
    EXPECT_EQ(say.line(), line("CHURN FIRST")) << level;
    EXPECT_EQ(after("next"), line("CHURN CALL")) << level;
    const std::uint64_t start = say.session.debugger().step();
    EXPECT_EQ(after("next"), line("CHURN AFTER")) << level;
    EXPECT_EQ(after("reverse-next"), line("CHURN CALL")) << level;
    EXPECT_EQ(say.session.debugger().step(), start) << level;
    EXPECT_EQ(after("step"), line("SPIN")) << level;
  }
}

TEST_F(Bank, AVariableWhoseLocalIsReusedIsOptimizedOut) {
  Transcript say = open({.function = "post", .arguments = {"4"}}, {"-O2"});
  say("advance weigh");
  const std::string first = say("p first");
  std::map<std::string, std::set<std::string>> seen;
  for (; say.session.frame()->name() == "weigh"; say("si")) {
    for (const char* name : {"first", "count", "total"})
      seen[name].insert(say(fmt::format("p {}", name)));
  }
  EXPECT_THAT(seen["first"], ::testing::UnorderedElementsAre(first, "<optimized out>"));
  EXPECT_THAT(seen["count"], ::testing::UnorderedElementsAre("4", "<optimized out>"));
  EXPECT_THAT(seen["total"],
              ::testing::IsSubsetOf({"0", "10", "40", "130", "400", "<optimized out>"}));
  EXPECT_THAT(seen["total"], ::testing::Contains("130"));
}

TEST_F(Bank, ABacktraceFoldsARecursion) {
  Transcript say = open({.function = "even", .arguments = {"1000"}});
  const std::vector<std::string> lines = split(say("c; bt"), "\n");
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_THAT(lines[1], StartsWith("#1  odd"));
  EXPECT_EQ(lines[3], "    ... those 2 calls repeat 499 more times, to #1000");
  EXPECT_EQ(say("frame 999; p depth"), "999");
}

TEST_F(Bank, AnOriginLeadsThroughACopyAndACallToTheComputation) {
  for (const char* level : {"-O0", "-O1"}) {
    Transcript say =
        open({.function = "ship", .arguments = {"65536", "65536"}}, {level, "-mbulk-memory"});
    const std::string answer = say("c; origin");
    EXPECT_THAT(answer, ContainsRegex(
                            "traps on 0.*=> step [0-9]+: computed by i32.mul: 65536, 65536 -> 0"));
    EXPECT_EQ(say.line(), line("PRODUCT"));
    if (level != std::string("-O0")) continue;
    EXPECT_THAT(answer, ContainsRegex(line("COPY") + ".*copied to .*stored at .*" + line("SAME") +
                                      ".*returned.*passed to same as argument 1"));
    EXPECT_THAT(say("origin second"), HasSubstr("the host passes 0x10000 as argument 2"));
  }
}

TEST_F(Bank, HoveringShowsOnlyWhatTheNameMeansOnItsLine) {
  Transcript say = open({.function = "month"});
  say("advance pay; advance pay");
  const auto hover = [&](const std::string& mark, std::string_view text, std::string_view name) {
    const std::uint32_t number = std::stoi(split(line(mark), ":")[1]);
    return hover_text(say.session.scope(), "bank.c", number, text, text.find(name))
        .value_or("none");
  };
  EXPECT_EQ(hover("PAY", "account->balance -= fee(amount)", "lance"), "account->balance = 50");
  EXPECT_EQ(hover("PAY", "account->balance -= fee(amount)", "amount"), "amount = 10");
  EXPECT_EQ(hover("FEE", "return amount / 10 + rounds;", "amount"), "none");
  EXPECT_EQ(hover("MONTH END", "return accounts[0].balance;", "balance"),
            "accounts[0].balance = 86");
}

TEST_F(Bank, DamagedDwarfGivesAMessage) {
  std::string bytes = testing::contents(compile(scratch_, "tests/debugger/programs/bank.c"));
  const wasm::ByteRange info =
      (*wasm::decode_module(bytes))->find_custom_section(".debug_info")->payload;
  bytes.replace(info.begin + info.size() / 3, 40, 40, '\x7e');
  const testing::Outcome outcome =
      testing::run_borescope({"step", scratch_.write("damaged.wasm", bytes), "--invoke", "month",
                              "-e", "advance pay", "-e", "info locals"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("the DWARF of bank.c is damaged"));
  EXPECT_THAT(outcome.out, HasSubstr("local[1] = i32 0"));
}

Transcript open_text(const std::string& text) {
  return Transcript(open_module(symbols_of(wasm::assembled(text)), {.function = "main"}).value());
}

TEST(Origin, FollowsTheStackThroughBranchesAndSeveralResults) {
  Transcript say = open_text(R"((module (global $kept (mut i32) (i32.const 0))
    (func $idle (nop))
    (func $pair (result i32 i32) (i32.const 41) (i32.const 42) (call $idle))
    (func $outer (result i32 i32 i32) (i32.const 40) (call $pair))
    (func $early (result i32) (i32.const 1) (i32.const 44) (return))
    (func $main (local $n i32)
      (call $outer)
      (block (result i32) (i32.const 2) (i32.const 3) (i32.const 43) (br 0))
      (call $early)
      (global.set $kept (local.tee $n (i32.const 45)))
      (select (i32.const 4) (global.get $kept) (i32.const 0))
      (block (result i32) (i32.const 5) (br_if 0 (i32.const 46) (i32.const 1)) (drop))
      (unreachable))))");
  for (int height = 0; height < 7; ++height) {
    EXPECT_THAT(say(fmt::format("goto end; origin stack[{}]", height)),
                ContainsRegex(fmt::format("=> step [0-9]+: the constant {}\n", 40 + height)));
  }
}

TEST(Origin, EndsAtTheHost) {
  Transcript say(BusyHost::program());
  EXPECT_THAT(say("goto end; rsi; origin stack[1]"),
              HasSubstr("the host writes to 0x10 during host.visit"));
  EXPECT_THAT(say("goto 3; origin *64"), HasSubstr("holds initial data"));
}

TEST(Origin, DoesNotGuessAcrossAnException) {
  Transcript say = open_text(R"((module (tag $error (param i32))
    (func $fail (result i32) (i32.const 7) (throw $error (i32.const 7)))
    (func $main (try (result i32) (do (call $fail)) (catch $error)) (unreachable))))");
  EXPECT_THAT(say("goto end; origin stack[0]"), HasSubstr("came with an exception"));
}

TEST(CatchThrow, StopsOnEachThrowInBothDirections) {
  Transcript say = open_text(R"((module (tag $error (param i32))
    (func $main (local $n i32)
      (loop $again
        (try (do (throw $error (local.get $n))) (catch $error (drop)))
        (br_if $again (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 3)))))))");
  say("catch throw");
  for (const auto& [command, number] :
       {std::pair("c", 0), {"c", 1}, {"c", 2}, {"rc", 1}, {"rc", 0}}) {
    EXPECT_THAT(say(command),
                ContainsRegex(fmt::format("^Catchpoint 1\n.*=> throw .error: {}", number)));
  }
  EXPECT_THAT(say("rc"), StartsWith("This is the beginning"));
}

}  // namespace
}  // namespace borescope::replay
