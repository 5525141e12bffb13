#include <gmock/gmock.h>

#include "core/source/obstacles.h"

namespace borescope::source {
namespace {

using Names = std::vector<std::string>;

// `body` is that of the function in which a wanted callback is not called. All of it has run once.
Names loose_ends_in(const std::string& body) {
  const std::string text = "function f(done) { keep(done); " + body + " }";
  const Tree tree(text);
  Counts counts;
  counts.add_reading({{0, static_cast<std::uint32_t>(text.size()), 1}});
  const Flow flow({{"app.js", &tree, &counts}});
  ObstacleSearch search(flow, {});
  search.want_call_of(tree.at(text.find("done")));
  Names names;
  for (const Obstacle& found : search.run()) {
    if (found.kind == Obstacle::Kind::kNeverRead || found.kind == Obstacle::Kind::kNeverSet)
      names.emplace_back(found.goal.text());
  }
  return names;
}

TEST(LooseEnds, AreValuesThatNothingTakesOrGives) {
  EXPECT_EQ(loose_ends_in("const { a, b } = g(); use(a);"), Names{"b"});
  EXPECT_EQ(loose_ends_in("let a; a = g();"), Names{"a"});
  EXPECT_EQ(loose_ends_in("g((error, rows) => {});"), Names{"rows"});
  EXPECT_EQ(loose_ends_in("let ready = false; if (!ready) g();"), Names{"ready"});
}

TEST(LooseEnds, OrdinaryCodeHasNone) {
  for (const char* body :
       {"var g = function g() {}; g();", "let unused;", "const [skipped, a] = g(); use(a);",
        "const { secret, ...rest } = g(); use(rest);",
        "let a = false; ({ a = 1 } = g()); if (a) g();", "var NONE = 0; if (x === NONE) g();",
        "let first = 0; use(list[first]);", "new Promise((resolve, reject) => g(resolve));",
        "g((error) => {});", "const a = 1; return { a };", "const a = 1; use(`${a}`);",
        "const _a = g();"}) {
    EXPECT_EQ(loose_ends_in(body), Names()) << body;
  }
}

}  // namespace
}  // namespace borescope::source
