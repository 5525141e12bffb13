#include "gui/panels/table_panel.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include "gui/style/theme.h"
#include "gui/timeline/legend.h"

namespace borescope::gui {
namespace {

// Turns the model's hues and alarms into the theme's colours.
class ThemedDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->state &= ~QStyle::State_HasFocus;
    if (const QVariant hue = index.data(TableModel::kHueRole); hue.isValid()) {
      option->features |= QStyleOptionViewItem::HasDecoration;
      option->icon = swatch(hue.toInt());
      option->decorationSize = {12, 12};
    }
    if (index.data(TableModel::kAlarmRole).toBool()) {
      option->palette.setColor(QPalette::Text, theme().danger);
      option->palette.setColor(QPalette::HighlightedText, theme().danger);
    }
  }
};

}  // namespace

TablePanel::TablePanel(Session& session, TableModel* model, const QString& name) : model_(model) {
  model->setParent(this);
  caption_->setTextFormat(Qt::PlainText);
  caption_->setForegroundRole(QPalette::PlaceholderText);
  caption_->setContentsMargins(8, 3, 8, 3);
  caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  table_->setObjectName(name);
  table_->setAccessibleName(name);
  table_->setModel(model);
  table_->setItemDelegate(new ThemedDelegate(this));
  table_->setFrameShape(QFrame::NoFrame);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->setShowGrid(false);
  table_->setWordWrap(false);
  table_->setAlternatingRowColors(true);
  table_->setTabKeyNavigation(false);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  table_->addAction("&Copy", QKeySequence::Copy, this, &TablePanel::copy_rows)
      ->setShortcutContext(Qt::WidgetShortcut);
  set_up_columns();

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(caption_);
  layout->addWidget(table_);
  setFocusProxy(table_);

  connect(model, &TableModel::busy_changed, this, [this] {
    caption_->setText(model_->is_busy() ? "Working…" : model_->caption());
    if (!model_->is_busy()) follow_selection();
  });
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [&session, this] {
    const int row = table_->currentIndex().row();
    if (is_syncing_ || row < 0 || !table_->selectionModel()->hasSelection()) return;
    const QScopedValueRollback syncing(is_syncing_, true);
    session.go_to(model_->event_at(row));
  });
  connect(table_, &QTableView::activated, this, [&session, this](const QModelIndex& index) {
    session.fit(session.extent_of(model_->event_at(index.row())));
    session.go_to(model_->event_at(index.row()));
    session.activate_selection();
  });
  connect(&session, &Session::selection_changed, this, &TablePanel::follow_selection);
}

void TablePanel::set_up_columns() {
  table_->verticalHeader()->hide();
  table_->verticalHeader()->setMinimumSectionSize(0);
  table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
  QHeaderView* header = table_->horizontalHeader();
  header->setHighlightSections(false);
  header->setMinimumSectionSize(fontMetrics().horizontalAdvance('0') * 10);
  for (int column = 0; column < model_->columnCount(); ++column) {
    const int characters = model_->columns()[column].characters;
    header->resizeSection(column, characters * fontMetrics().horizontalAdvance('0'));
    if (characters == 0) header->setSectionResizeMode(column, QHeaderView::Stretch);
  }
  if (model_->sort_column() < 0) return;
  header->setSortIndicator(model_->sort_column(), model_->sort_order());
  table_->setSortingEnabled(true);
  for (int column = 0; column < model_->columnCount(); ++column) {
    const auto sort = [this, column] {
      const bool again =
          model_->sort_column() == column && model_->sort_order() == Qt::AscendingOrder;
      table_->sortByColumn(column, again ? Qt::DescendingOrder : Qt::AscendingOrder);
    };
    table_
        ->addAction("Sort by " + model_->columns()[column].heading,
                    QKeySequence(QString::number(column + 1)), this, sort)
        ->setShortcutContext(Qt::WidgetShortcut);
  }
}

void TablePanel::set_watched(bool watched) {
  is_watched_ = watched;
  model_->set_watched(watched);
  follow_selection();
}

void TablePanel::follow_selection() {
  if (is_syncing_ || !is_watched_) return;
  const QScopedValueRollback syncing(is_syncing_, true);
  const int row = model_->row_for_selection();
  if (row < 0) return table_->clearSelection();
  table_->selectionModel()->setCurrentIndex(
      model_->index(row, 0), QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void TablePanel::copy_rows() const {
  constexpr int kMostRows = 100'000;
  QStringList lines;
  for (const QItemSelectionRange& range : table_->selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom() && lines.size() < kMostRows; ++row) {
      QStringList cells;
      for (int column = 0; column < model_->columnCount(); ++column) {
        cells.append(model_->index(row, column).data().toString());
      }
      lines.append(cells.join('\t'));
    }
  }
  QApplication::clipboard()->setText(lines.join('\n'));
}

}  // namespace borescope::gui
