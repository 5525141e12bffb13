// Real programs, recorded on real V8, opened in the window.

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeView>

#include "gui/diagnosis/wait_graph_view.h"
#include "tests/gui/window_fixture.h"

namespace borescope::gui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kLeakedLock = R"(globalThis.lock = { waiters: [] };
function acquire() {
  return new Promise((resolve) => lock.waiters.push(resolve));
}
async function transfer() {
  await acquire();  // <b>stuck</b>
}
await transfer();
)";

constexpr const char* kCycle = R"(let token;
async function request() {
  await null;
  await token;
}
async function renew() {
  await request();
}
token = renew();
await token;
)";

class Recorded : public WindowTest {
 protected:
  void SetUp() override {
    WindowTest::SetUp();
    if (!kHasProbes) GTEST_SKIP() << "the probes are not built";
  }

  void record_and_open(const char* name, const char* program,
                       std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"run", "-o", scratch_.path("trace.json")});
    options.push_back(scratch_.write(name, program));
    testing::run_borescope(options);
    open(scratch_.path("trace.json"));
  }

  void start_in_dialog(const QString& command) {
    press("Ctrl+Shift+R");
    ASSERT_TRUE(QTest::qWaitForWindowActive(&widget<QDialog>()));
    widget<QLineEdit>("folder").setText(QString::fromStdString(scratch_.folder()));
    type(command);
    press("Return");
  }

  bool wait_for_output(const char* text) {
    return QTest::qWaitFor(
        [&] { return widget<QPlainTextEdit>("output").toPlainText().contains(text); }, 60'000);
  }

  bool wait_for_trace() {
    const bool opened = QTest::qWaitFor([&] { return session().document() != nullptr; }, 60'000);
    settle();
    return opened;
  }

  WaitGraphView& graph() { return widget<WaitGraphView>("wait-graph"); }

  std::vector<std::string> nodes() {
    std::vector<std::string> lines;
    for (const WaitGraph::Node& node : graph().graph().nodes) {
      lines.push_back((node.title + '|' + node.detail).toStdString());
    }
    return lines;
  }

  static constexpr bool kHasProbes = BORESCOPE_HAS_PROBES;
};

TEST_F(Recorded, TheTreeShowsEverySuspendedCall) {
  record_and_open("lock.mjs", kLeakedLock);
  widget<QCheckBox>("shows_tree").click();
  QTreeView& tree = widget<QTreeView>("wait_tree");
  ASSERT_TRUE(tree.isVisible());
  const QAbstractItemModel& rows = *tree.model();
  ASSERT_EQ(rows.rowCount(), 1);
  const QModelIndex call = rows.index(0, 0, rows.index(0, 0));
  EXPECT_THAT(call.data().toString().toStdString(), HasSubstr("transfer at lock.mjs:6"));
  EXPECT_THAT(rows.index(0, 0, call).data().toString().toStdString(),
              HasSubstr("held by lock.waiters[0]"));
  tree.setCurrentIndex(rows.index(0, 0));
  EXPECT_THAT(widget<QTextBrowser>("source").toPlainText().toStdString(), HasSubstr("lock.mjs:8"));
}

TEST_F(Recorded, AHangOpensOnItsFinding) {
  record_and_open("lock.mjs", kLeakedLock);
  EXPECT_TRUE(is_in_front("diagnosis"));
  EXPECT_THAT(text_of("explanation"), HasSubstr("Hung: resolver never called"));
  EXPECT_THAT(text_of("explanation"),
              HasSubstr(session().document()->diagnosis.findings.at(0).advice));
  EXPECT_THAT(nodes(),
              ElementsAre("top level|lock.mjs:8", "transfer|lock.mjs:6",
                          "a promise from acquire|lock.mjs:3", HasSubstr("lock.waiters[0]")));
  EXPECT_THAT(text_of("explanation"), HasSubstr("Culprit"));
  EXPECT_THAT(text_of("source"), HasSubstr("▶ 3\n"));
  EXPECT_THAT(text_of("source"), HasSubstr("await acquire();  // <b>stuck</b>"));
  EXPECT_THAT(text_of("selection"), HasSubstr("never settled"));
}

TEST_F(Recorded, TheChainAndTheTimelineFollowEachOther) {
  record_and_open("lock.mjs", kLeakedLock);
  const EventId stuck = session().selection();
  click(graph().viewport(), graph().area_of(2).center());
  EXPECT_EQ(selected_title(), "acquire lock.mjs:3");
  EXPECT_THAT(text_of("source"), HasSubstr("▶ 3\n"));
  press("Up");
  press("Up");
  EXPECT_THAT(text_of("source"), HasSubstr("▶ 8\n"));
  EXPECT_NE(session().selection(), stuck);

  click(timeline().viewport(), point_of(stuck));
  EXPECT_EQ(graph().current(), 1U);
  EXPECT_THAT(text_of("source"), HasSubstr("▶ 6\n"));
}

TEST_F(Recorded, ACycleIsDrawnBackToItsStart) {
  record_and_open("cycle.mjs", kCycle);
  EXPECT_THAT(nodes(),
              ElementsAre("top level|cycle.mjs:10", "renew|cycle.mjs:7", "request|cycle.mjs:4"));
  ASSERT_EQ(graph().graph().cycle_to, 1U);
  const QImage picture = graph().viewport()->grab().toImage();
  const auto beside = [&](std::size_t node) {
    return picture.pixelColor(graph().area_of(node).left() - 6, graph().area_of(node).center().y());
  };
  EXPECT_EQ(beside(0), theme().base);
  EXPECT_EQ(beside(1), theme().danger);
}

TEST_F(Recorded, AnUnpumpedLoopOpensOnTheTaskThatNeverRan) {
  record_and_open(
      "compile.js",
      "WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(console.log);",
      {"--loop", "none"});
  EXPECT_THAT(text_of("explanation"), HasSubstr("loop not pumped"));
  ASSERT_NE(session().selection(), kNone);
  EXPECT_EQ(session().trace().kind_of(session().selection()).role, trace::LaneRole::kNeverRan);
  EXPECT_THAT(text_of("selection"), HasSubstr("wasm.job"));
}

TEST_F(Recorded, TheRuntimesPromisesAndDelayedTasksAreKeptApart) {
  record_and_open("lock.mjs", kLeakedLock);
  const trace::Trace& trace = session().trace();
  std::set<trace::LaneRole> roles;
  for (EventId event = 0; event < trace.size(); ++event) {
    const trace::Kind& kind = trace.kind_of(event);
    roles.insert(kind.role);
    if (kind.role == trace::LaneRole::kPendingPromises)
      EXPECT_THAT(trace.title_of(kind), HasSubstr("lock.mjs"));
    if (kind.role == trace::LaneRole::kNeverRan)
      EXPECT_EQ(trace.argument(event, "delay_us"), "0.000");
  }
  EXPECT_THAT(roles, ::testing::IsSupersetOf(
                         {trace::LaneRole::kPendingPromises, trace::LaneRole::kRuntimePromises}));
}

TEST_F(Recorded, ABlockedThreadOpensOnTheLineThatItRuns) {
  record_and_open("spin.mjs", "function spin() {\n  for (;;);\n}\nawait null;\nspin();\n",
                  {"--timeout", "3"});
  EXPECT_THAT(nodes(), ::testing::Contains(HasSubstr("the thread, in spin|spin.mjs:")));
  ASSERT_NE(session().selection(), kNone);
  EXPECT_THAT(text_of("selection"), HasSubstr("never ended"));
}

TEST_F(Recorded, EachIsolateHasAQueueDepthOfItsOwn) {
  record_and_open("worker.cjs", "new (require('worker_threads').Worker)('1', { eval: true });");
  std::vector<QString> owners;
  const TrackList& tracks = timeline().tracks();
  for (TrackId id = 0; id < tracks.size(); ++id) {
    if (tracks[id].name == "Queue depth") owners.push_back(tracks[tracks[id].parent].name);
  }
  EXPECT_THAT(owners, ElementsAre("main", "Worker 1"));
}

TEST_F(Recorded, AStaticNodeSaysWhichLanesItCannotGive) {
  const QString node = qEnvironmentVariable("BORESCOPE_SYSTEM_NODE");
  if (node.isEmpty()) GTEST_SKIP() << "the system has no Node of its own";
  record_and_open("app.js", "1;", {"--", node.toStdString()});
  if (std::ranges::contains(session().trace().categories, "task", &trace::Category::name)) {
    GTEST_SKIP() << "the system's Node has a shared V8";
  }
  EXPECT_THAT(window_->notice().toStdString(), HasSubstr("no platform tasks"));
}

TEST_F(Recorded, AParkedHostOpensOnItsPump) {
  record_and_open("idle.js", "1;", {"--loop", "wait", "--timeout", "2"});
  EXPECT_THAT(nodes(), ElementsAre(HasSubstr("PumpMessageLoop")));
  ASSERT_EQ(selected_title(), "loop.pump");
  EXPECT_TRUE(session().trace().kind_of(session().selection()).waiting);
}

TEST_F(Recorded, TheDialogGivesAProgramTheUsersOwnVariables) {
  const std::map<const char*, const char*> launched = {{"FONTS", "bundled"},
                                                       {"BORESCOPE_USERS_FONTS", "mine"},
                                                       {"KEYS", "bundled"},
                                                       {"BORESCOPE_USERS_KEYS", ""}};
  for (const auto& [name, value] : launched) qputenv(name, value);
  scratch_.write("app.js", "console.log(process.env.FONTS, process.env.KEYS);");
  start_in_dialog("app.js");
  for (const auto& [name, value] : launched) qunsetenv(name);
  ASSERT_TRUE(wait_for_trace());
  EXPECT_THAT(*session().trace().argument(event("console.message"), "text"),
              HasSubstr("mine undefined"));
}

TEST_F(Recorded, TheDialogRunsACommandWithoutAShell) {
  scratch_.write("my app.js", "console.log(process.argv[2]);");
  start_in_dialog("\"my app.js\" $(date);");
  ASSERT_TRUE(wait_for_trace());
  EXPECT_THAT(*session().trace().argument(event("console.message"), "text"), HasSubstr("$(date);"));
  EXPECT_TRUE(is_in_front("totals"));
  EXPECT_THAT(text_of("explanation"), HasSubstr("Nothing hung"));
}

TEST_F(Recorded, TheDialogStopsAProgramThatHangs) {
  scratch_.write("hang.mjs",
                 "setInterval(() => {}, 1000); console.log('ready'); await new Promise((r) => { "
                 "globalThis.r = r; });");
  start_in_dialog("hang.mjs");
  ASSERT_TRUE(wait_for_output("ready"));
  QTest::mouseClick(&widget<QPushButton>("record"), Qt::LeftButton);
  ASSERT_TRUE(wait_for_trace());
  EXPECT_TRUE(is_in_front("diagnosis"));
}

TEST_F(Recorded, TheDialogSaysWhyThereIsNoTrace) {
  start_in_dialog("missing.js");
  EXPECT_TRUE(wait_for_output("No trace was written"));
  EXPECT_TRUE(wait_for_output("missing.js"));
}

}  // namespace
}  // namespace borescope::gui
