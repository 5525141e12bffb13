#pragma once

// The strips above the stepper's panels. Each follows the stepper, which must outlive it.

#include <QLineEdit>
#include <QSlider>

#include "gui/stepper/model/stepper.h"
#include "gui/stepper/views/parts.h"

namespace borescope::gui {

// A slider over the whole run, and the number of the step. Both move during a long seek.
class PositionBar : public QWidget {
 public:
  explicit PositionBar(Stepper& stepper);
  void ask_for_step();

 private:
  void refresh();
  void go_to_typed_step();

  Stepper& stepper_;
  QSlider* slider_;
  QLineEdit* step_ = new QLineEdit;
  QLabel* length_ = new QLabel;
  std::uint64_t span_ = 0;  // The steps that the slider covers.
};

// For a bare module: runs the function at the cursor with the arguments that are typed.
class LaunchBar : public QWidget {
 public:
  explicit LaunchBar(Stepper& stepper);
  bool can_start() const { return function_.has_value(); }
  void start();

 private:
  void choose_function();

  Stepper& stepper_;
  LineLabel* signature_ = new LineLabel("signature");
  QLineEdit* arguments_ = new QLineEdit;
  std::optional<std::uint32_t> function_;
  std::map<std::uint32_t, QString> typed_;  // By function.
};

// Why the run stopped, and what else the user should know.
QWidget* make_status_bar(Stepper& stepper);
// The last step and the next, spelled out.
QWidget* make_step_lines(Stepper& stepper);

}  // namespace borescope::gui
