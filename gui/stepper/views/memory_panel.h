#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

#include "gui/stepper/views/hex_view.h"
#include "gui/stepper/views/parts.h"

namespace borescope::gui {

// The hex view, and the ways of choosing what it shows.
class MemoryPanel : public QWidget {
 public:
  explicit MemoryPanel(Stepper& stepper);

  HexView& view() { return *view_; }
  void ask_for_address();
  // These act on the selected bytes.
  void toggle_watchpoint();
  void go_to_last_write();

 private:
  void list_memories();
  void follow_move();
  void go_to_typed_address();
  void show_range(interp::AddressRange range);
  void describe_selection();
  std::optional<interp::Place> selection_or_complain();

  Stepper& stepper_;
  HexView* view_;
  QComboBox* memories_ = new QComboBox;
  QLineEdit* address_ = new QLineEdit;
  QCheckBox* follows_ = new QCheckBox("Follow");
  LineLabel* description_ = new LineLabel("memory-selection", LineLabel::Tone::kFaint);
  const interp::Instance* listed_instance_ = nullptr;
  std::optional<std::uint64_t> followed_step_;
};

}  // namespace borescope::gui
