#include "gui/model/table_model.h"

namespace borescope::gui {

TableModel::TableModel(Session& session, std::vector<Column> columns, int sort_column,
                       Qt::SortOrder order)
    : session_(session),
      columns_(std::move(columns)),
      sort_column_(sort_column),
      sort_order_(order) {
  connect(&session, &Session::document_changed, this, [this] {
    beginResetModel();
    row_count_ = 0;
    endResetModel();
    invalidate();
  });
}

void TableModel::set_watched(bool watched) {
  watched_ = watched;
  refresh();
}

void TableModel::invalidate() {
  job_.cancel();
  stale_ = true;
  refresh();
}

void TableModel::refresh() {
  if (!stale_ || !watched_ || !session_.document()) return;
  stale_ = false;
  job_.start([this, work = compute()](trace::Progress& progress) {
    return [this, install = work(progress)] {
      beginResetModel();
      install();
      endResetModel();
      emit busy_changed();
    };
  });
  emit busy_changed();
}

void TableModel::set_row_count(std::size_t count) {
  // A view measures its height in an int.
  constexpr std::size_t kMostRows = 40'000'000;
  row_count_ = static_cast<int>(std::min(count, kMostRows));
}

int TableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : row_count_;
}

int TableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  if (role == Qt::DisplayRole) {
    const char* const arrow = sort_order_ == Qt::AscendingOrder ? " ↑" : " ↓";
    return columns_[section].heading + (section == sort_column_ ? arrow : "");
  }
  if (role != Qt::TextAlignmentRole) return {};
  const Qt::Alignment side = columns_[section].is_number ? Qt::AlignRight : Qt::AlignLeft;
  return QVariant::fromValue(side | Qt::AlignVCenter);
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  if (role == Qt::DisplayRole) return text(index.row(), index.column());
  if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
  if (role == kHueRole && columns_[index.column()].characters == 0) {
    return int{session_.document()->hues[session_.trace().kind_of(event_at(index.row())).category]};
  }
  return {};
}

void TableModel::sort(int column, Qt::SortOrder order) {
  if (column < 0 || (column == sort_column_ && order == sort_order_)) return;
  sort_column_ = column;
  sort_order_ = order;
  emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
  invalidate();
}

}  // namespace borescope::gui
