// The stepper's menu, tool bar and keys. Ctrl reverses a movement.

#include <QInputDialog>

#include "gui/stepper/views/bars.h"
#include "gui/stepper/views/code_view.h"
#include "gui/stepper/views/memory_panel.h"
#include "gui/stepper/views/source_view.h"
#include "gui/stepper/views/stepper_panel.h"

namespace borescope::gui {

using replay::Direction;

QAction* StepperPanel::add_command(const QString& text, const char* key, Needs needs,
                                   const std::function<void()>& act) {
  QAction* action = menu_.addAction(text, QKeySequence(key), this, [this, act] {
    if (on_command) on_command();
    act();
  });
  action->setToolTip(action->iconText() + " (" + key + ")");
  connect(&stepper_, &Stepper::status_changed, action, [=, this] {
    const bool can_move = stepper_.snapshot() && !stepper_.is_slow();
    const std::array is_met = {!stepper_.modules().empty(),
                               can_move || (launch_->can_start() && !stepper_.is_busy()),
                               stepper_.snapshot() != nullptr, can_move};
    action->setEnabled(is_met[static_cast<int>(needs)]);
  });
  return action;
}

// Before a bare module runs, a step forwards starts it, and Continue goes on from there.
QAction* StepperPanel::add_movement(const QString& text, const QString& key, Direction direction,
                                    void (Stepper::*move)(Direction)) {
  const bool is_forward = direction == Direction::kForward;
  return add_command(text, qPrintable(is_forward ? key : "Ctrl+" + key),
                     is_forward ? Needs::kStart : Needs::kMovement, [=, this] {
                       if (stepper_.snapshot()) return (stepper_.*move)(direction);
                       launch_->start();
                       const bool goes_on =
                           move == &Stepper::resume || move == &Stepper::run_to_cursor;
                       if (goes_on && stepper_.is_busy()) (stepper_.*move)(direction);
                     });
}

void StepperPanel::add_movements(QToolBar& bar) {
  struct Movement {
    const char* forward;
    const char* backward;
    const char* key;
    void (Stepper::*move)(Direction);
    std::optional<Glyph> glyph;
  };
  static constexpr Movement kMovements[] = {
      {"Step &Into", "Step Back Into", "F11", &Stepper::step_into, Glyph::kInto},
      {"Step &Over", "Step Back Over", "F10", &Stepper::step_over, Glyph::kOver},
      {"Step O&ut", "Step Back Out", "Shift+F11", &Stepper::step_out, Glyph::kOut},
      {"&Continue", "Continue Backwards", "F5", &Stepper::resume, Glyph::kContinue},
      {"&Run to Cursor", "Run Back to Cursor", "F4", &Stepper::run_to_cursor, {}}};
  QAction* middle = bar.addSeparator();
  for (const bool is_backward : {false, true}) {
    for (const Movement& each : kMovements) {
      QAction* action =
          add_movement(is_backward ? each.backward : each.forward, each.key,
                       is_backward ? Direction::kBackward : Direction::kForward, each.move);
      if (!each.glyph) {
        code_->addAction(action);
        source_->addAction(action);
        continue;
      }
      action->setIcon(make_icon(*each.glyph, is_backward));
      bar.insertAction(is_backward ? bar.actions().value(0, middle) : nullptr, action);
    }
    menu_.addSeparator();
  }
  QAction* pause = menu_.addAction(make_icon(Glyph::kPause), "&Pause", QKeySequence("F6"),
                                   &stepper_, &Stepper::pause);
  pause->setToolTip("Pause, or cancel a seek (F6)");
  // The key must work from the first moment, but the button would flicker at every step.
  QAction* button = bar.addAction(pause->icon(), pause->text(), pause, &QAction::trigger);
  button->setToolTip(pause->toolTip());
  connect(&stepper_, &Stepper::status_changed, pause, [=, this] {
    pause->setEnabled(stepper_.run() || stepper_.is_busy());
    button->setEnabled(stepper_.is_slow());
  });
}

void StepperPanel::add_jumps() {
  menu_.addSeparator();
  add_command("&Go to Step…", "Ctrl+G", Needs::kRun, [this] { position_->ask_for_step(); });
  add_command("Go to Start", "Ctrl+Home", Needs::kRun, [this] { stepper_.go_to(0); });
  add_command("Go to End", "Ctrl+End", Needs::kRun,
              [this] { stepper_.go_to(interp::Thread::kNoLimit); });
  add_command("Go to &Trap", "F12", Needs::kRun, [this] { stepper_.seek(&Run::go_to_trap); });
  add_command("Where Did the &Failure Come From?", "Shift+F12", Needs::kRun,
              [this] { stepper_.go_to_origin({}, "The failure"); });
  memory_->view().addAction(
      add_command("Go to &Last Write", "F7", Needs::kRun, [this] { memory_->go_to_last_write(); }));
  add_command("Go to &Address…", "Ctrl+M", Needs::kRun, [this] { memory_->ask_for_address(); });
  add_command("Go to Fu&nction…", "Ctrl+P", Needs::kModule, [this] {
    auto* filter = findChild<QLineEdit*>("function-filter");
    reveal(filter);
    filter->setFocus();
    filter->selectAll();
  });
  code_->addAction(add_command("Show Current Instruction", "F8", Needs::kRun,
                               [this] { stepper_.select_frame(stepper_.frame()); }));
  add_command("Caller's Frame", "Ctrl+Up", Needs::kRun,
              [this] { stepper_.select_frame(stepper_.frame() + 1); });
  add_command("Callee's Frame", "Ctrl+Down", Needs::kRun,
              [this] { stepper_.select_frame(stepper_.frame() - 1); });
}

void StepperPanel::ask_for_condition() {
  auto* dialog = new QInputDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Breakpoint Condition");
  dialog->setLabelText("Stop here only if:");
  dialog->setTextValue(stepper_.condition());
  connect(dialog, &QInputDialog::textValueSelected, &stepper_, &Stepper::set_condition);
  dialog->open();
}

void StepperPanel::add_points() {
  menu_.addSeparator();
  QAction* breakpoint = add_command("Toggle &Breakpoint", "F9", Needs::kModule,
                                    [this] { stepper_.toggle_breakpoint(); });
  code_->addAction(breakpoint);
  source_->addAction(breakpoint);
  QAction* condition = add_command("Breakpoint Con&dition…", "Ctrl+F9", Needs::kModule,
                                   [this] { ask_for_condition(); });
  code_->addAction(condition);
  source_->addAction(condition);
  QAction* throws = menu_.addAction("Stop at Throws");
  throws->setCheckable(true);
  connect(throws, &QAction::triggered, &stepper_, &Stepper::set_stops_at_throws);
  connect(&stepper_, &Stepper::points_changed, throws,
          [=, this] { throws->setChecked(stepper_.stops_at_throws()); });
  memory_->view().addAction(add_command("&Watch or Unwatch Bytes", "Shift+F9", Needs::kRun,
                                        [this] { memory_->toggle_watchpoint(); }));
  add_command("Remove All Breakpoints", "Ctrl+Shift+F9", Needs::kModule,
              [this] { stepper_.change_points(&StopPoints::clear); });
}

void StepperPanel::add_choices(QToolBar& bar) {
  menu_.addSeparator();
  QAction* by_line = menu_.addAction("Step by Source Line", QKeySequence("Ctrl+L"));
  by_line->setIconText("By line");
  by_line->setToolTip("Step by source line (Ctrl+L)");
  by_line->setCheckable(true);
  connect(by_line, &QAction::toggled, &stepper_, &Stepper::set_steps_by_line);
  bar.addSeparator();
  bar.addAction(by_line);
  menu_.addAction(source_folder_);
  connect(&stepper_, &Stepper::modules_changed, this, [=, this] {
    by_line->setEnabled(std::ranges::any_of(stepper_.modules(), &ListedModule::has_lines));
    source_folder_->setEnabled(!stepper_.modules().empty() && !stepper_.is_bare());
  });
}

}  // namespace borescope::gui
