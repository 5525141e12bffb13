// Node has several ways to do most things, and each must leave the same evidence.

#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

// The second line of each is to blame.
struct Deed {
  const char* name;
  const char* source;
  const char* what;
};

void PrintTo(const Deed& deed, std::ostream* out) {
  *out << deed.name;
}

constexpr Deed kDeeds[] = {
    {"by_number",
     "let t; const p = new Promise((r) => { t = +setTimeout(r, 9); });\nclearTimeout(t);\nawait p;",
     "cleared"},
    {"close",
     "let t; const p = new Promise((r) => { t = setTimeout(r, 9); });\nt.close();\nawait p;",
     "cleared"},
    {"dispose",
     "let t; const p = new Promise((r) => { t = setTimeout(r, 9); });\nt[Symbol.dispose]();\nawait "
     "p;",
     "cleared"},
    {"immediate",
     "let t; const p = new Promise((r) => { t = setImmediate(r); });\nclearImmediate(t);\nawait p;",
     "cleared"},
    {"ref_again",
     "let t; const p = new Promise((r) => { t = setTimeout(r, 9e5); }); t.unref(); t.ref();\n"
     "t.unref();\nawait p;",
     "unref"},
    {"any_signal",
     "const c = new AbortController(), s = AbortSignal.any([c.signal]);\nc.abort();\n"
     "await new Promise((r) => s.addEventListener('abort', r));",
     "abort"},
    {"timeout_signal",
     "\nconst s = AbortSignal.timeout(9e5);\nawait new Promise((r) => s.addEventListener('abort', "
     "r));",
     "unref"},
    {"prepended",
     "import E from 'node:events';\nconst e = new E(); e.emit('ready');\n"
     "await new Promise((r) => e.prependOnceListener('ready', r));",
     "ready"}};

class NodeFunction : public ::testing::TestWithParam<Deed> {};

TEST_P(NodeFunction, IsBlamed) {
  const Scratch project;
  const std::string program = project.write("app.mjs", GetParam().source);
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Traced run({"--", node, program});
    const Json report = run.why();
    std::map<std::string, std::string> blamed;
    for (const Json& clue : report["findings"].at(0)["culprit"]) {
      blamed[place_of(clue["at"])] = clue["what"];
    }
    EXPECT_THAT(blamed, Not(Contains(::testing::Key("app.mjs:1")))) << run.outcome.err;
    EXPECT_THAT(blamed["app.mjs:2"], HasSubstr(GetParam().what)) << node << run.outcome.err;
  }
}

INSTANTIATE_TEST_SUITE_P(, NodeFunction, ::testing::ValuesIn(kDeeds),
                         ::testing::PrintToStringParamName());

TEST(Tsx, TheCallOfMainIsShownWhereItIsWritten) {
  const Scratch project;
  const std::string program = project.write("app.ts", R"(async function main(): Promise<void> {
  await new Promise<void>(() => {});
}
main();
)");
  const Traced run({"--", source_path("tests/node_modules/.bin/tsx"), program});
  const Json finding = run.why()["findings"].at(0);
  EXPECT_EQ(finding["root"]["name"], "main");
  EXPECT_EQ(places_of(finding["chain"]), Words({"app.ts:4", "app.ts:2"})) << run.outcome.err;
}

TEST(GuestIsolate, IsNamedInTheLimits) {
  const char* program =
      "new (require('isolated-vm').Isolate)().createContextSync().evalSync("
      "'void (async () => { await new Promise(() => {}); })()')";
  const Traced run({"--", all_nodes().front(), "--no-node-snapshot", "-e", program},
                   {.folder = source_path("tests")});
  EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
  EXPECT_THAT(run.why()["limits"].get<Words>(), Contains(HasSubstr("isolates of its own")));
}

TEST(UnhandledErrorEvent, PrintsAsItDoesUntraced) {
  const Scratch project;
  const std::string program = project.write(
      "app.cjs", "const error = Error('x');\nnew (require('events'))().emit('error', error);");
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const std::string plain = run({node, program}).err;
    EXPECT_THAT(plain, HasSubstr("Emitted 'error' event at"));
    EXPECT_THAT(Traced({"--", node, program}).outcome.err, ::testing::StartsWith(plain));
  }
}

}  // namespace
}  // namespace borescope::testing
