#include "gui/diagnosis/wait_tree_view.h"

#include <QHeaderView>

#include "gui/model/names.h"
#include "gui/model/wait_graph.h"

namespace borescope::gui {

WaitTreeView::WaitTreeView(OnChosen on_chosen) {
  setObjectName("wait_tree");
  setAccessibleName("Suspended calls");
  setModel(rows_);
  setEditTriggers(NoEditTriggers);
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(fontMetrics().height());
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  connect(selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this, on_chosen = std::move(on_chosen)](QModelIndex row) {
            for (; row.isValid(); row = row.parent()) {
              const auto& at = branches_[row.data(Qt::UserRole).toULongLong()].at;
              if (at) return on_chosen(*at);
            }
          });
}

void WaitTreeView::set_tree(std::vector<diagnose::Branch> branches) {
  rows_->clear();
  branches_ = std::move(branches);
  std::vector<QStandardItem*> above = {rows_->invisibleRootItem()};
  for (qulonglong index = 0; index < branches_.size(); ++index) {
    const auto& [depth, what, at, count] = branches_[index];
    above.resize(depth + 1);
    QString text = (count > 1 ? count_text(count) + " × " : "") + one_line(what);
    if (at) text += " at " + short_place(*at);
    above.push_back(new QStandardItem(text));
    above.back()->setData(index, Qt::UserRole);
    above[depth]->appendRow(above.back());
  }
  expandAll();
}

}  // namespace borescope::gui
