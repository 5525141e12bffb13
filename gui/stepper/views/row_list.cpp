#include "gui/stepper/views/row_list.h"

#include "gui/stepper/views/parts.h"
#include "gui/style/theme.h"

namespace borescope::gui {

class RowList::Model : public QAbstractTableModel {
 public:
  Model(std::vector<int> widths, std::function<Row(int)> describe, QObject* parent)
      : QAbstractTableModel(parent), widths_(std::move(widths)), describe_(std::move(describe)) {}

  void set_count(int count) {
    described_row_ = -1;
    if (count == count_) return;
    beginResetModel();
    count_ = count;
    endResetModel();
  }

  int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count_; }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(widths_.size());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    if (std::exchange(described_row_, index.row()) != index.row()) row_ = describe_(index.row());
    const bool is_main = widths_[index.column()] == 0;
    switch (role) {
      case Qt::DisplayRole:
        return row_.cells.value(index.column());
      case Qt::ToolTipRole:
        return plain_tooltip(row_.cells.value(index.column()));
      case Qt::TextAlignmentRole:
        return ((is_main ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
      case Qt::ForegroundRole:
        return std::array{theme().text, theme().faint_text, theme().warning,
                          theme().danger}[static_cast<int>(is_main ? row_.tone : Tone::kFaint)];
      case Qt::BackgroundRole:
        return row_.is_current ? theme().tint(theme().accent, 0.2) : QVariant();
      default:
        return {};
    }
  }

 private:
  std::vector<int> widths_;
  std::function<Row(int)> describe_;
  int count_ = 0;
  // A view asks for each role of each cell in turn.
  mutable int described_row_ = -1;
  mutable Row row_;
};

RowList::RowList(const char* name, std::vector<int> widths, std::function<Row(int)> describe)
    : rows_(new Model(widths, std::move(describe), this)) {
  setObjectName(name);
  setFont(code_font());
  setFrameShape(NoFrame);
  setModel(rows_);
  setShowGrid(false);
  setVerticalScrollMode(ScrollPerItem);
  setWordWrap(false);
  setTabKeyNavigation(false);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  horizontalHeader()->hide();
  horizontalHeader()->setMinimumSectionSize(1);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
  for (int column = 0; column < std::ssize(widths); ++column) {
    set_width(column, widths[column]);
    if (widths[column] == 0) horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);
  }
  connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
    if (on_chosen) on_chosen(index.row());
  });
}

void RowList::set_width(int column, qsizetype digits) {
  setColumnWidth(column, fontMetrics().horizontalAdvance(QString(digits, '0')) + 10);
}

void RowList::set_row_count(int count) {
  centred_row_ = -1;
  rows_->set_count(count);
  clearSelection();
  viewport()->update();
}

void RowList::centre_on(int row) {
  centred_row_ = row;
  selectionModel()->setCurrentIndex(rows_->index(row, 0), QItemSelectionModel::NoUpdate);
  updateGeometries();
  scrollTo(rows_->index(row, 0), PositionAtCenter);
}

void RowList::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  if (centred_row_ >= 0) centre_on(centred_row_);
}

void RowList::paintEvent(QPaintEvent* event) {
  QTableView::paintEvent(event);
  if (rows_->rowCount({}) == 0) paint_empty_text(viewport(), empty_text_);
}

void RowList::keyPressEvent(QKeyEvent* event) {
  const bool is_return = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (is_return && currentIndex().isValid() && on_chosen) return on_chosen(currentIndex().row());
  QTableView::keyPressEvent(event);
}

void paint_empty_text(QWidget* viewport, const QString& text) {
  QPainter painter(viewport);
  painter.setFont(QApplication::font());
  painter.setPen(theme().faint_text);
  painter.drawText(viewport->rect().adjusted(8, 6, -8, 0), Qt::TextWordWrap, text);
}

}  // namespace borescope::gui
