#pragma once

#include <QStandardItemModel>
#include <QTreeView>
#include <functional>

#include "core/diagnose/diagnosis.h"

namespace borescope::gui {

// The tree that `why --tree` prints.
class WaitTreeView : public QTreeView {
 public:
  // Called with the place of the row that becomes current, or else of the nearest above it.
  using OnChosen = std::function<void(const diagnose::Location&)>;

  explicit WaitTreeView(OnChosen on_chosen);

  void set_tree(std::vector<diagnose::Branch> branches);

 private:
  QStandardItemModel* rows_ = new QStandardItemModel(this);
  std::vector<diagnose::Branch> branches_;
};

}  // namespace borescope::gui
