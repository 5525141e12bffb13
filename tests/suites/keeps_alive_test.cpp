#include <gmock/gmock.h>

#include "tests/support/traced.h"

namespace borescope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Leftover {
  const char* name;
  const char* source;
  const char* what;
};

void PrintTo(const Leftover& leftover, std::ostream* out) {
  *out << leftover.name;
}

constexpr Leftover kLeftovers[] = {
    {"server", "require('http').createServer().listen(0, '127.0.0.1');", "a server on 127.0.0.1:"},
    {"intervals", "for (const ms of [50, 50, 50]) setInterval(() => {}, ms);",
     "an interval of 50 ms and 2 more like it, "},
    {"timeout", "setTimeout(() => {}, 3e6);", "a timer of 50 min"},
    {"sleep", "require('timers/promises').setTimeout(3e6);", "a timer that Node set"},
    {"worker", "new (require('worker_threads').Worker)('setInterval(() => {}, 99)', {eval: true});",
     "a worker"},
    {"child", "require('child_process').spawn('sleep', ['60']);", "a child process, sleep"},
    {"watcher", "require('fs').watch(__filename, () => {});", "call close()"},
    {"poller", "require('fs').watchFile(__filename, () => {});", "call unwatchFile()"},
    {"port", "(globalThis.kept = new MessageChannel()).port1.on('message', () => {});",
     "a message port"},
    {"datagram", "require('dgram').createSocket('udp4').bind(0, '127.0.0.1');", "a UDP socket"},
    {"connection",
     "const s = require('net').createServer((c) => c.unref()).unref().listen(0, '127.0.0.1', "
     "() => require('net').connect(s.address().port, '127.0.0.1'));",
     "a connection to 127.0.0.1:"},
    {"rescheduled", "require('poller').tick();", "a timer of 80 ms"},
    {"library", "require('poller').start();", "an interval of 70 ms"}};

// None of this holds the loop.
constexpr const char* kReleased =
    "console.log('done'); setInterval(() => {}, 50).unref(); clearTimeout(setTimeout(() => {}, "
    "1e6)); require('net').createServer().listen(0, '127.0.0.1').unref();\n";

class KeepsAlive : public ::testing::TestWithParam<Leftover> {};

TEST_P(KeepsAlive, NamesTheUsersLineFirst) {
  const Scratch project;
  std::filesystem::create_directory(project.path("node_modules"));
  project.write("node_modules/poller.js",
                "exports.start = async () => { await null; setInterval(() => {}, 70); };"
                "exports.tick = function tick() { setTimeout(tick, 80); };");
  project.write("app.cjs", std::string(kReleased) + GetParam().source);
  for (const std::string& node : {all_nodes().front(), all_nodes().back()}) {
    const Traced run({"--timeout", "3", "--", node, "app.cjs"}, {.folder = project.folder()});
    const Json report = run.why();
    EXPECT_EQ(report["verdict"], "ok") << run.outcome.err;
    Words places;
    for (const Json& clue : report["keeps_alive"]) places.push_back(place_of(clue["at"]));
    if (GetParam().name == std::string("worker")) places.resize(1);  // Its interval follows.
    ASSERT_THAT(places, ElementsAre("app.cjs:2")) << node << run.outcome.err;
    EXPECT_THAT(report["keeps_alive"][0]["what"].get<std::string>(), HasSubstr(GetParam().what));
    EXPECT_THAT(run.outcome.err, HasSubstr("kept alive by:\n  --> app.cjs:2:"));
  }
}

INSTANTIATE_TEST_SUITE_P(, KeepsAlive, ::testing::ValuesIn(kLeftovers),
                         ::testing::PrintToStringParamName());

TEST(NoFinding, OnlyAFailureIsToldWhatWasLookedAt) {
  const Scratch project;
  const Traced passed({project.write("passes.cjs", kReleased)});
  EXPECT_EQ(passed.why()["keeps_alive"], Json::array());
  EXPECT_THAT(passed.outcome.err, Not(HasSubstr("why --all")));
  const Traced failed({project.write("fails.cjs", "new Promise(() => {}); process.exit(3);")});
  EXPECT_THAT(failed.outcome.err, HasSubstr("in 1 process"));
  EXPECT_THAT(failed.outcome.err, HasSubstr("why --all"));
}

}  // namespace
}  // namespace borescope::testing
