#pragma once

#include <QStandardItemModel>
#include <QTreeView>
#include <map>

#include "gui/stepper/model/value_nodes.h"

namespace borescope::gui {

// Values that unfold. What was unfolded stays so from step to step.
class ValueTree : public QTreeView {
 public:
  enum Column : std::uint8_t { kName, kValue, kType, kNote };
  // Which earlier values to compare with, to mark those that have changed since the last stop.
  enum class Changes : std::uint8_t { kUnmarked, kWithinFrame, kAnywhere };

  ValueTree(Stepper& stepper, const char* name, ValueNodes (*roots)(const Stepper&),
            Changes changes, QString empty_text);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  struct Item;
  class Model;

  void refresh();
  void fill(QStandardItem* parent, const QString& path, int depth, ValueNodes nodes);
  void decorate(Item& item);
  void widen_columns(const ValueNode& node, int depth);

  Stepper& stepper_;
  Model* model_;
  ValueNodes (*roots_)(const Stepper&);
  Changes changes_;
  QString empty_text_;
  QSet<QString> unfolded_;
  std::map<QString, std::string> before_;
  std::map<QString, std::string> now_;
  QString scope_;
  std::array<qreal, kNote> widths_ = {};
  bool is_filling_ = false;
};

}  // namespace borescope::gui
