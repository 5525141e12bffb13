#include <gmock/gmock.h>

#include "core/source/names.h"
#include "core/source/waits.h"

namespace borescope::source {
namespace {

// The place is where `@` stands, which is taken out.
struct Marked {
  explicit Marked(std::string marked)
      : offset(marked.find('@')), text(std::move(marked.erase(offset, 1))), tree(text) {}

  Node node() const { return tree.at(offset); }

  std::size_t offset;
  std::string text;
  Tree tree;
};

WaitShape shape_in(const std::string& body) {
  const Marked code("async function f() {" + body + "}");
  return shape_of(suspension_at(code.node()).node);
}

TEST(Waits, ALoopIsKnownHoweverItIsSpelled) {
  for (const char* body :
       {"while (true) await @take();", "for (;;) { await @take() }", "do await @take(); while (1)",
        "for(;!0;)await @take()", "await @take(); return f();"}) {
    EXPECT_EQ(shape_in(body).loop, Loop::kEndless) << body;
  }
  for (const char* body :
       {"while (open) await @take();", "for await (const x of @xs) use(x);",
        "for (;;) if (!(await @take())) break;", "if (await @take()) return f();"}) {
    EXPECT_EQ(shape_in(body).loop, Loop::kCanEnd) << body;
  }
  for (const char* body :
       {"for (const x of xs) await @use(x);", "/* while (true) */ await @take();",
        "const s = `for (;;) ${1}`; await @take();",
        "while (true) g(async () => await @take());"}) {
    EXPECT_EQ(shape_in(body).loop, Loop::kNone) << body;
  }
}

TEST(Waits, TheWaitForInputIsToldFromTheWork) {
  EXPECT_FALSE(shape_in("for (;;) { const job = await @take(); await job(); }").mid_round);
  EXPECT_TRUE(shape_in("for (;;) { const job = await take(); await @job(); }").mid_round);
  EXPECT_TRUE(shape_in("while (jobs.length) await @ship(jobs.shift());").mid_round);
  EXPECT_TRUE(shape_in("for await (const x of xs) await @save();").mid_round);
  EXPECT_FALSE(
      shape_in("for (;;) { if (a.length) await a.pop()(); else await @s.wait(); }").mid_round);
}

TEST(Waits, WhatFollowsALoopIsKnown) {
  EXPECT_TRUE(shape_in("let n = 0; for await (const x of @xs) n += x; return n;").gathers);
  EXPECT_FALSE(shape_in("for await (const x of @xs) log.push(x); log.push(0);").gathers);
  EXPECT_TRUE(shape_in("while (a) await @b(); console.log(1);").owes_output);
  EXPECT_FALSE(shape_in("try { while (a) await @b(); } catch { console.log(1); }").owes_output);
}

TEST(Names, AFunctionHasTheNameThatItsAuthorGaveIt) {
  const std::pair<const char*, const char*> cases[] = {
      {"module.exports = async () => { @a(); }", ""},
      {"exports.load = function () { @a(); }", "load"},
      {"new Promise((res, rej) => @a())", ""},
      {"class Store { constructor() { @a(); } }", "Store"},
      {"class A { #open = () => @a(); }", "#open"},
      {"const o = { 'on-data': () => @a() }", "on-data"}};
  for (const auto& [text, name] : cases) {
    EXPECT_EQ(name_of_function(Marked(text).node().function()), name) << text;
  }
}

TEST(Names, EachIsTiedToTheNearestDeclaration) {
  const Marked code("let a; function f({ b: [a] }) { { let a; } var c = @a; }");
  EXPECT_EQ(code.node().declaration().start(), code.text.find("a]"));
  EXPECT_FALSE(Marked("{ let a; } @a;").node().declaration());
  EXPECT_TRUE(Marked("{ var a; } @a;").node().declaration());
}

TEST(Tree, TakesBrokenAndVeryDeepCode) {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_LT(Tree(deep).size(), 1000);
  const Marked broken("function ( { \xff ; async function f() { for (;;) await @take(); }");
  EXPECT_EQ(broken.node().text(), "take");
  EXPECT_FALSE(Tree("").root());
}

}  // namespace
}  // namespace borescope::source
