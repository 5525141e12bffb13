#pragma once

#include <QTreeWidget>
#include <map>

#include "gui/stepper/model/value_nodes.h"

namespace borescope::gui {

// Values that unfold. What was unfolded stays so from step to step.
class ValueTree : public QTreeWidget {
 public:
  enum Column : std::uint8_t { kName, kValue, kType, kNote };
  // Which earlier values to compare with, to mark those that have changed since the last stop.
  enum class Changes : std::uint8_t { kUnmarked, kWithinFrame, kAnywhere };
  // Of an item's first column: whether it is marked as changed.
  static constexpr int kChangedRole = Qt::UserRole;

  ValueTree(Stepper& stepper, const char* name, ValueNodes (*roots)(const Stepper&),
            Changes changes, QString empty_text);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  struct Item;

  void refresh();
  void fill(QTreeWidgetItem* parent, const QString& path, ValueNodes nodes);
  void decorate(Item& item);
  void fit_columns();

  Stepper& stepper_;
  ValueNodes (*roots_)(const Stepper&);
  Changes changes_;
  QString empty_text_;
  QSet<QString> unfolded_;
  std::map<QString, interp::Value> before_;
  std::map<QString, interp::Value> now_;
  QString scope_;
  bool is_filling_ = false;
};

}  // namespace borescope::gui
