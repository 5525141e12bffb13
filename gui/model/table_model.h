#pragma once

#include <QAbstractTableModel>
#include <vector>

#include "gui/model/session.h"

namespace borescope::gui {

// A table about the session's trace whose rows are computed off the UI thread, and only while
// someone is looking.
class TableModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  struct Column {
    QString heading;
    int characters = 0;  // Its usual width. The one column without takes what is left.
    bool is_number = false;
  };
  // The hue of the row's category, in the widest column.
  static constexpr int kHueRole = Qt::UserRole;
  // True for a row that reports an error.
  static constexpr int kAlarmRole = Qt::UserRole + 1;

  TableModel(Session& session, std::vector<Column> columns, int sort_column, Qt::SortOrder order);

  const std::vector<Column>& columns() const { return columns_; }
  int sort_column() const { return sort_column_; }
  Qt::SortOrder sort_order() const { return sort_order_; }
  void set_watched(bool watched);
  bool is_busy() const { return job_.is_running(); }

  // A line about what the rows are.
  virtual QString caption() const = 0;
  virtual EventId event_at(int row) const = 0;
  // The row that belongs with the session's selection, or -1.
  virtual int row_for_selection() const { return -1; }

  int rowCount(const QModelIndex& parent = {}) const final;
  int columnCount(const QModelIndex& parent = {}) const final;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const final;
  QVariant data(const QModelIndex& index, int role) const override;
  void sort(int column, Qt::SortOrder order) final;

 signals:
  void busy_changed();

 protected:
  virtual QString text(int row, int column) const = 0;
  // Work whose result installs the new rows by calling set_row_count().
  virtual BackgroundJob::Work compute() = 0;
  void set_row_count(std::size_t count);
  void invalidate();

  Session& session_;

 private:
  void refresh();

  std::vector<Column> columns_;
  int sort_column_;
  Qt::SortOrder sort_order_;
  int row_count_ = 0;
  bool watched_ = false;
  bool stale_ = true;
  BackgroundJob job_;
};

}  // namespace borescope::gui
