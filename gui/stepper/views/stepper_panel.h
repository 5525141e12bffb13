#pragma once

#include <QMenu>
#include <QToolBar>

#include "gui/stepper/model/stepper.h"
#include "gui/stepper/views/icons.h"

namespace borescope::gui {

class CodeView;
class LaunchBar;
class MemoryPanel;
class PositionBar;
class SourceView;

// The whole stepper: its controls above, and its panels around the code.
class StepperPanel : public QWidget {
 public:
  // Its commands go in `menu`.
  explicit StepperPanel(QMenu& menu);
  ~StepperPanel() override;

  Stepper& stepper() { return stepper_; }
  SourceView& source() { return *source_; }
  // Asks the user for the sources of a recorded module.
  QAction* source_folder_action() const { return source_folder_; }
  // Called before each command, which should bring the panel into view.
  std::function<void()> on_command;

 protected:
  virtual void use_sources(const QString& folder) = 0;

  // Offered when a source file is missing. A trace alone never causes another file to be read.
  QStringList likely_folders_;

 private:
  QWidget* make_code_pane();
  QWidget* make_source_pane();
  QWidget* make_panels();
  QWidget* make_format_box();

  // In stepper_commands.cpp.
  enum class Needs : std::uint8_t { kModule, kStart, kRun, kMovement };
  QAction* add_command(const QString& text, const char* key, Needs needs,
                       const std::function<void()>& act);
  QAction* add_movement(const QString& text, const QString& key, replay::Direction direction,
                        void (Stepper::*move)(replay::Direction));
  void add_movements(QToolBar& bar);
  void add_jumps();
  void add_points();
  void ask_for_condition();
  void add_choices(QToolBar& bar);

  Stepper stepper_;
  QMenu& menu_;
  CodeView* code_;
  SourceView* source_;
  MemoryPanel* memory_;
  PositionBar* position_;
  LaunchBar* launch_;
  QAction* source_folder_;
};

}  // namespace borescope::gui
