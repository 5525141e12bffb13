// The stepper in the real window, driven by mouse and keys.

#include <QAction>
#include <QComboBox>
#include <QInputDialog>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSlider>
#include <QTabWidget>
#include <QToolTip>

#include "core/wasm/source/module_file.h"
#include "gui/stepper/stepper_dock.h"
#include "gui/stepper/views/code_view.h"
#include "gui/stepper/views/hex_view.h"
#include "gui/stepper/views/parts.h"
#include "gui/stepper/views/source_view.h"
#include "gui/stepper/views/value_tree.h"
#include "tests/gui/window_fixture.h"

namespace borescope::gui {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using Arrow = LineView::Arrow;
using Lines = std::vector<std::string>;

// Stores 0, 1, 4 and 9 from address 16 on.
constexpr const char* kSquares = R"((module
  (memory 1)
  (global $calls (mut i32) (i32.const 0))
  (table $handlers funcref (elem $square))
  (func $square (param $x i32) (result i32)
    (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
    (i32.mul (local.get $x) (local.get $x)))
  (func $fill (export "fill") (local $i i32)
    (loop $next
      (i32.store offset=16 (i32.shl (local.get $i) (i32.const 2)) (call $square (local.get $i)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 4)))))))";

class Stepping : public WindowTest {
 protected:
  void extend(MainWindow& window) override { add_stepper(window); }

  void start(const char* module, const QString& arguments = {}) {
    open(scratch_.write("module.wat", module));
    type(arguments);
    press("Return");
  }
  void press_times(const char* keys, int count) {
    while (count-- > 0) press(keys);
  }
  void enter(const char* keys, const QString& text) {
    press(keys);
    type(text);
    press("Return");
  }

  template <typename Widget>
  Widget& part(const char* name) {
    return dynamic_cast<Widget&>(*widget<QWidget>("stepper").findChild<QWidget*>(name));
  }
  template <typename Widget>
  Widget& shown(const char* name) {
    auto& found = part<Widget>(name);
    reveal(&found);
    settle();
    return found;
  }
  std::string label(const char* name) { return part<QLabel>(name).text().toStdString(); }
  std::string step() { return part<QLineEdit>("step").text().toStdString(); }

  // Each row of a list or a tree, with its cells joined by bars.
  Lines rows(const char* name, const QModelIndex& parent = {}) {
    const QAbstractItemModel& model = *shown<QAbstractItemView>(name).model();
    Lines lines;
    for (int row = 0; row < model.rowCount(parent); ++row) {
      QStringList cells;
      for (int column = 0; column < model.columnCount(parent); ++column) {
        cells.append(model.index(row, column, parent).data().toString());
      }
      cells.removeAll("");
      lines.push_back(cells.join('|').toStdString());
    }
    return lines;
  }
  void click_row(const char* name, int row) {
    auto& view = shown<QAbstractItemView>(name);
    view.scrollTo(view.model()->index(row, 0));
    click(view.viewport(), view.visualRect(view.model()->index(row, 0)).center());
  }
  Lines unfold(const char* name, int row) {
    click_row(name, row);
    press("Right");
    return rows(name, part<ValueTree>(name).model()->index(row, 0));
  }
  static void double_click(QWidget* widget, QPoint point) {
    click(widget, point);
    QTest::mouseDClick(widget, Qt::LeftButton, {}, point);
    settle();
  }

  void choose_from_menu(const char* name, int row, const QString& text) {
    click_row(name, row);
    QContextMenuEvent event(QContextMenuEvent::Mouse, {}, {});
    QApplication::sendEvent(part<ValueTree>(name).viewport(), &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    const QList<QAction*> actions = menu->actions();
    const auto chosen = std::ranges::find(actions, text, &QAction::text);
    if (chosen == actions.end()) throw std::runtime_error("no such item: " + text.toStdString());
    click(menu, menu->actionGeometry(*chosen).center());
    window_->activateWindow();
    settle();
  }

  std::string marked(const char* name, Arrow arrow = Arrow::kCurrent) {
    const auto& view = part<LineView>(name);
    for (int row = 0; row < view.row_count(); ++row) {
      if (view.arrow_at(row) == arrow) return view.row_text(row).trimmed().toStdString();
    }
    return "nothing";
  }
  int row_with(const char* name, const char* text) {
    const auto& view = part<LineView>(name);
    for (int row = 0; row < view.row_count(); ++row) {
      if (view.row_text(row).contains(text)) return row;
    }
    throw std::runtime_error(std::string("no row holds ") + text);
  }
  void click_line(const char* name, const char* text, bool in_gutter = false) {
    auto& view = part<LineView>(name);
    const int row = row_with(name, text);
    view.verticalScrollBar()->setValue(row);
    click(view.viewport(), {in_gutter ? 8 : 100, view.row_rect(row).center().y()});
  }
};

TEST_F(Stepping, AddsTwoNumbersForwardsAndBackwards) {
  open(testing::source_path("traces/add.wat"));
  EXPECT_EQ(label("signature"), "add($lhs i32, $rhs i32) → i32");
  type("2 40");
  press("Return");
  const auto expect = [&](const char* instruction, const Lines& stack) {
    EXPECT_EQ(marked("code"), instruction);
    EXPECT_THAT(rows("locals"), ElementsAre("$lhs|2|i32|param", "$rhs|40|i32|param"));
    EXPECT_EQ(rows("stack"), stack);
  };
  expect("local.get $lhs", {});
  press("F11");
  expect("local.get $rhs", {"0|2|i32|pushed"});
  press("F11");
  expect("i32.add", {"1|40|i32|pushed, will pop", "0|2|i32|will pop"});
  press("F11");
  EXPECT_EQ(label("last-step"), "i32.add: 2 + 40 → 42");
  EXPECT_THAT(rows("locals"), ElementsAre("$lhs|2|i32|at return", "$rhs|40|i32|at return"));
  EXPECT_THAT(rows("stack"), ElementsAre("0|42|i32|result"));
  EXPECT_EQ(label("status"), "Finished with 42");

  press("Ctrl+F11");
  expect("i32.add", {"1|40|i32|pushed, will pop", "0|2|i32|will pop"});
  press_times("Ctrl+F11", 3);
  expect("local.get $lhs", {});
}

TEST_F(Stepping, TheLocalsOfAFinishedRunIncludeItsLastStep) {
  start("(module (func (local $n i32) (local.set $n (i32.const 5))))");
  press("F5");
  EXPECT_THAT(rows("locals"), ElementsAre("$n|5|i32|at return"));
}

TEST_F(Stepping, WrongArgumentsAreExplained) {
  open(testing::source_path("traces/add.wat"));
  type("2");
  press("Return");
  EXPECT_THAT(label("status"), HasSubstr("takes 2 arguments, not 1"));
  type(", forty");
  press("Return");
  EXPECT_THAT(label("status"), StartsWith("Argument 2: "));
}

TEST_F(Stepping, StopsAtABreakpointInBothDirections) {
  start(kSquares);
  click_line("code", "i32.store", /*in_gutter=*/true);
  press_times("F5", 3);
  EXPECT_THAT(label("status"), StartsWith("Breakpoint in fill"));
  EXPECT_THAT(label("next-step"), HasSubstr("0x8, 4  (writes 4 bytes at 0x18)"));
  press("Ctrl+F5");
  EXPECT_THAT(rows("locals"), ElementsAre("$i|1|i32|changed"));
  press("F9");
  EXPECT_THAT(rows("points"), IsEmpty());
  press("F5");
  EXPECT_EQ(label("status"), "Finished");
}

TEST_F(Stepping, WatchesBytesAndFindsTheirLastWrite) {
  start(kSquares);
  enter("Ctrl+M", "0x18 4");
  press("Shift+F9");
  press("F5");
  EXPECT_THAT(label("status"), StartsWith("Watchpoint on 4 bytes at 0x18"));
  EXPECT_EQ(label("memory-selection"), "4 bytes at 0x18 = 4");
  EXPECT_EQ(part<HexView>("memory").last_access()->range.address, 0x18U);
  press("F5");
  EXPECT_EQ(part<HexView>("memory").byte_at(0x1c), 9);

  auto& memory = part<HexView>("memory");
  click(memory.viewport(), memory.cell_of(0x14).center().toPoint());
  press("F7");
  EXPECT_THAT(label("next-step"), HasSubstr("writes 4 bytes at 0x14"));
  EXPECT_EQ(memory.byte_at(0x14), 0);
  enter("Ctrl+M", "0x10000");
  EXPECT_THAT(label("status"), HasSubstr("outside the memory"));
}

TEST_F(Stepping, GoesIntoOverAndOutOfCallsInBothDirections) {
  start(kSquares);
  click_line("code", "call $square");
  press("F4");
  EXPECT_EQ(step(), "4");
  press("F10");
  EXPECT_THAT(marked("code"), StartsWith("i32.store"));
  EXPECT_THAT(rows("globals"), ElementsAre(StartsWith("$calls|1|i32")));
  press("Ctrl+F10");
  EXPECT_EQ(marked("code"), "call $square");
  press_times("F11", 2);
  EXPECT_THAT(rows("frames"), ElementsAre(StartsWith("square|"), StartsWith("fill|")));
  click_row("frames", 1);
  EXPECT_EQ(marked("code", Arrow::kCaller), "call $square");
  EXPECT_THAT(rows("locals"), ElementsAre("$i|0|i32"));
  click_row("frames", 0);
  press("Ctrl+Shift+F11");
  EXPECT_EQ(step(), "4");
  press("F11");
  press("Shift+F11");
  EXPECT_EQ(step(), "12");
  click_line("code", "i32.shl");
  press("Ctrl+F4");
  EXPECT_EQ(step(), "2");
  EXPECT_THAT(unfold("tables", 0), ElementsAre(StartsWith("[0]|square")));
}

TEST_F(Stepping, TheSliderTheHistoryAndTheStepBoxSeek) {
  start(kSquares);
  EXPECT_EQ(label("length"), "of 80");
  enter("Ctrl+G", "30");
  EXPECT_EQ(part<QSlider>("slider").value(), 30);
  EXPECT_THAT(rows("history")[31], StartsWith("31|  i32.mul: 1 × 1 → 1"));
  click_row("history", 31);
  EXPECT_EQ(marked("code"), "i32.mul");
  auto& slider = part<QSlider>("slider");
  click(&slider, {slider.width() - 2, slider.height() / 2});
  EXPECT_EQ(label("status"), "Finished");
}

TEST_F(Stepping, FindsAFunctionAndFollowsItsBranches) {
  open(scratch_.write("module.wat", R"((module (func $first) (func $_ZN4math6squareEi
    (block $done (br $done) (nop)))))"));
  enter("Ctrl+P", "squ");
  EXPECT_THAT(rows("functions"), ElementsAre("math::square(int)|1"));
  auto& code = part<CodeView>("code");
  double_click(code.viewport(), code.row_rect(row_with("code", "br ")).center());
  EXPECT_THAT(code.row_text(code.cursor_row()).toStdString(), StartsWith("end"));
}

TEST_F(Stepping, ValuesAreReadInEveryFormatAndUnfold) {
  start(R"((module (func (result i32 v128 f32)
    (i32.const -1) (v128.const i32x4 1 2 3 4) (f32.div (f32.const 0) (f32.const 0)))))");
  press_times("F11", 5);
  EXPECT_THAT(label("last-step"), HasSubstr("may differ between engines"));
  EXPECT_THAT(rows("stack")[0], HasSubstr("may differ"));
  EXPECT_THAT(unfold("stack", 1), Contains("i16x8|[1 0 2 0 3 0 4 0]"));
  for (const char* text : {"0|-1|", "0|4294967295|", "0|0xffffffff|", "0|-nan"}) {
    EXPECT_THAT(rows("stack")[2], StartsWith(text));
    press("Ctrl+H");
  }
}

TEST_F(Stepping, AGcObjectUnfolds) {
  // (type (struct (field i32) (field i64))) (func (result (ref 0)) (struct.new 0 7 8))
  const QByteArray bytes = QByteArray::fromHex(
      "0061736d01000000 010c025f027f007e006000016400 03020101 0a0b01090041074208fb00000b");
  open(scratch_.write("gc.wasm", bytes.toStdString()));
  press("F5");
  EXPECT_THAT(unfold("stack", 0), ElementsAre(HasSubstr("|7|i32"), HasSubstr("|8|i64")));
}

TEST_F(Stepping, ATrapShowsItsInstructionAndOperands) {
  start("(module (func (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1))))",
        "7 0");
  press("F5");
  EXPECT_THAT(label("status"), HasSubstr("divide by zero"));
  EXPECT_EQ(marked("code", Arrow::kFault), "i32.div_s");
  EXPECT_EQ(label("next-step"), "i32.div_s: 7 ÷ 0 → trap");
  EXPECT_THAT(rows("stack"), ElementsAre("1|0|i32|pushed, operand", "0|7|i32|operand"));
}

TEST_F(Stepping, AnInvalidModuleOpensOnTheOffendingByte) {
  std::string bytes = *wasm::read_module_file(testing::source_path("traces/add.wat"));
  bytes[bytes.find("\x6a\x0b")] = '\x7c';
  open(scratch_.write("invalid.wasm", bytes));
  EXPECT_THAT(label("status"), StartsWith("Invalid at "));
  EXPECT_EQ(marked("code", Arrow::kFault), "i64.add");
  EXPECT_THAT(part<CodeView>("code").row_text(row_with("code", "i64.add") + 1).toStdString(),
              HasSubstr("i32"));
}

class OpenedAtAnOffset : public Stepping {
 protected:
  void extend(MainWindow& window) override { add_stepper(window, {.offset = 0x1e}); }
};

TEST_F(OpenedAtAnOffset, ItsFunctionIsTheOneToCall) {
  open(scratch_.write("module.wat", "(module (func) (func (param i32) nop nop nop nop nop nop))"));
  EXPECT_THAT(part<QLineEdit>("arguments").placeholderText().toStdString(), HasSubstr("such as"));
}

TEST_F(OpenedAtAnOffset, AValidModuleHasItsCursorThere) {
  open(scratch_.write("module.wat", "(module (func) (func nop i32.const 0 drop nop))"));
  const CodeView& code = part<CodeView>("code");
  EXPECT_THAT(code.row_text(code.cursor_row()).toStdString(), HasSubstr("drop"));
}

TEST_F(Stepping, EveryTruncationOfAModuleIsListedWithItsError) {
  const std::string bytes = *wasm::read_module_file(scratch_.write("whole.wat", kSquares));
  int invalid = 0;
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    const auto module = ListedModule::decode(bytes.substr(0, size), "cut.wasm");
    if (!module->error()) continue;
    ++invalid;
    const Listing listing(*module, site_of_error(*module).function);
    ASSERT_TRUE(listing.error_row) << size;
    EXPECT_EQ(listing.lines[*listing.error_row + 1].text, module->error()->message) << size;
  }
  EXPECT_GT(invalid, 100);
}

TEST_F(Stepping, AnEndlessRunShowsProgressAndPauses) {
  start("(module (func (loop (br 0))))");
  QTest::keySequence(window_.get(), QKeySequence("Ctrl+End"));
  ASSERT_TRUE(QTest::qWaitFor([&] { return label("status").starts_with("Running, at"); }, 60'000));
  const std::string earlier = step();
  EXPECT_TRUE(QTest::qWaitFor([&] { return step() != earlier; }, 60'000));
  press("F6");
  EXPECT_THAT(label("status"), StartsWith("Paused"));
  EXPECT_THAT(marked("code"), StartsWith("br "));
}

TEST_F(Stepping, ScrollsToTheEndOfTwoGigabytes) {
  start("(module (memory 32768) (func (i32.store8 (i32.const 0x7fffffff) (i32.const 7))))");
  press("F5");
  enter("Ctrl+M", "0");
  EXPECT_FALSE(part<HexView>("memory").byte_at(0x7fffffff));
  press("End");
  EXPECT_EQ(part<HexView>("memory").byte_at(0x7fffffff), 7);
}

TEST_F(Stepping, AStepOnTheTimelineOpensAndThePlayheadFollows) {
  const std::string trace = scratch_.path("steps.json");
  testing::run_borescope(
      {"wasm", "run", scratch_.write("module.wat", kSquares), "-o", trace, "--invoke", "fill"});
  open(trace);
  const EventId multiply = event("i32.mul");
  double_click(timeline().viewport(), point_of(multiply));
  EXPECT_TRUE(timeline().viewport()->rect().contains(point_of(multiply)));
  EXPECT_TRUE(is_in_front("stepper"));
  EXPECT_EQ(marked("code"), "i32.mul");
  EXPECT_TRUE(session().extent_of(multiply).contains(session().playhead().value()));
  press("F11");
  EXPECT_GT(session().playhead(), session().extent_of(multiply).to);
  EXPECT_EQ(session().playhead_label(), "step 12");
}

class Overrun : public Stepping {
 protected:
  void SetUp() override {
    Stepping::SetUp();
    if (!BORESCOPE_HAS_PROBES) GTEST_SKIP() << "the probes are not built";

    testing::run_borescope({"run", "--wasm", "-o", scratch_.path("trace.json"),
                            testing::source_path("traces/overrun/ledger.mjs")});
    open(scratch_.path("trace.json"));
  }
};

TEST_F(Overrun, TheTrapLeadsToTheLineOfTheBadStore) {
  EXPECT_TRUE(is_in_front("stepper"));
  EXPECT_THAT(label("status"), HasSubstr("out of bounds"));
  EXPECT_EQ(selected_title(), "audit");
  // A trace opens no file unasked, but the likely folder is the first link.
  EXPECT_EQ(part<LineView>("source").row_count(), 0);
  part<QTextBrowser>("source-missing").setFocus();
  press("Tab");
  press("Return");
  EXPECT_EQ(marked("source", Arrow::kFault), "report(account, *accounts[account].balance);");

  auto& stack = part<ValueTree>("stack");
  double_click(stack.viewport(), stack.visualRect(stack.model()->index(0, 0)).center());
  EXPECT_THAT(label("next-step"), HasSubstr("reads 4 bytes at 0x1006c"));
  press("F7");
  EXPECT_EQ(marked("source"), "to[index] = from[index];");
  EXPECT_THAT(marked("code"), StartsWith("i32.store8"));
  EXPECT_THAT(rows("frames"), ElementsAre("copy_name|ledger.c:22", "open_account|ledger.c:30"));

  press("Ctrl+L");
  press("F10");
  EXPECT_THAT(marked("source"), StartsWith("for (int index = 0;"));
  click_line("source", "report(account, *", /*in_gutter=*/true);
  press("F5");
  EXPECT_EQ(label("status"), "Breakpoint in audit at ledger.c:40");
}

class Variables : public Stepping {
 protected:
  void start_bank(const char* function, const QString& arguments = {}) {
    scratch_.write("bank.c",
                   testing::contents(testing::source_path("tests/debugger/programs/bank.c")));
    const testing::Outcome built = testing::run({"clang", "--target=wasm32", "-g", "-nostdlib",
                                                 "-Wl,--no-entry", "bank.c", "-o", "bank.wasm"},
                                                {.folder = scratch_.folder()});
    ASSERT_EQ(built.status, 0) << built.err;
    open(scratch_.path("bank.wasm"));
    enter("Ctrl+P", function);
    part<QLineEdit>("arguments").setFocus();
    type(arguments);
    press("Return");
  }
  void set_condition(const QString& text) {
    press("Ctrl+F9");
    auto* dialog = window_->findChild<QInputDialog*>();
    dialog->setTextValue(text);
    dialog->accept();
    window_->activateWindow();
    settle();
  }
};

TEST_F(Variables, AConditionStopsWhereTheTreeAndTheSourceShowTheValues) {
  start_bank("month");
  click_line("source", "// PAY");
  set_condition("day == 3");
  EXPECT_THAT(label("status"), HasSubstr("no variable day here"));
  EXPECT_THAT(rows("points"), IsEmpty());
  set_condition("amount == 30");
  EXPECT_THAT(rows("points"), ElementsAre(HasSubstr("if amount == 30")));
  press("F5");
  EXPECT_THAT(rows("variables"),
              ElementsAre(StartsWith("account|0x"), "amount|30|int", "kind|kFee|enum kind"));
  EXPECT_THAT(unfold("variables", 0), Contains("balance|35|int"));

  auto& source = part<SourceView>("source");
  const int row = row_with("source", "// PAY");
  const QPoint point = source.point_of(row, source.row_text(row).indexOf("lance"));
  QHelpEvent hover(QEvent::ToolTip, point, source.viewport()->mapToGlobal(point));
  QApplication::sendEvent(source.viewport(), &hover);
  EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("balance = 35"));

  part<QLineEdit>("expression").setFocus();
  type("account->balance * 2");
  press("Return");
  EXPECT_EQ(rows("variables")[0], "account->balance * 2|70|int|expression");
  press("Ctrl+L");
  press("F10");
  EXPECT_EQ(rows("variables")[0], "account->balance * 2|36|int|changed");
  EXPECT_EQ(rows("variables")[2], "amount|30|int");
  choose_from_menu("variables", 0, "Remove Expression");
  EXPECT_THAT(rows("variables")[0], StartsWith("account|"));
}

TEST_F(Variables, AnOriginListsHopsThatCanBeClicked) {
  start_bank("ship", "0 5");
  press("F5");
  press("Shift+F12");
  EXPECT_TRUE(part<QWidget>("origin").isVisible());
  EXPECT_THAT(marked("source"), HasSubstr("// PRODUCT"));
  const Lines hops = rows("origin");
  const auto copy =
      std::ranges::find_if(hops, [](const std::string& hop) { return hop.contains("copied"); });
  ASSERT_NE(copy, hops.end());
  click_row("origin", static_cast<int>(copy - hops.begin()));
  EXPECT_THAT(marked("source"), HasSubstr("// COPY"));
  choose_from_menu("variables", 1, "Where Did This Come From?");
  EXPECT_EQ(label("origin-title"), "second = 5");
  EXPECT_THAT(rows("origin"), ElementsAre(HasSubstr("the host passes 5 as argument 2")));
}

TEST_F(Variables, AnInlinedCallIsAFrameOfItsOwn) {
  start_bank("churn", "5");
  enter("Ctrl+G", "500");
  EXPECT_THAT(rows("frames"), ElementsAre(StartsWith("spin (inlined)|"), StartsWith("churn|")));
  click_row("frames", 1);
  EXPECT_THAT(marked("source"), HasSubstr("// CHURN CALL"));
  EXPECT_EQ(rows("variables")[0], "seed|5|int");
}

TEST_F(Overrun, ACallOnTheTimelineOpensWithItsHostCalls) {
  const EventId audit = event("audit");
  session().fit(session().extent_of(audit));
  session().go_to(audit);
  double_click(timeline().viewport(), point_of(audit));
  EXPECT_THAT(rows("frames"), ElementsAre(StartsWith("audit|")));
  const Time first = session().playhead().value();
  EXPECT_TRUE(session().extent_of(audit).contains(first));
  press_times("F10", 5);
  EXPECT_GT(session().playhead(), first);
  EXPECT_THAT(rows("host-calls"), Contains(HasSubstr("report(1, 7498)")));
}

}  // namespace
}  // namespace borescope::gui
