#pragma once

#include <QLabel>
#include <QTableView>

#include "gui/model/table_model.h"

namespace borescope::gui {

// A table under its caption. Choosing a row selects its event, and the other way round.
class TablePanel : public QWidget {
 public:
  // Takes ownership of `model`. The table's object name is `name`.
  TablePanel(Session& session, TableModel* model, const QString& name);

  // A table that nobody sees computes nothing.
  void set_watched(bool watched);
  void follow_selection();

 private:
  void set_up_columns();
  void copy_rows() const;

  TableModel* model_;
  QLabel* caption_ = new QLabel;
  QTableView* table_ = new QTableView;
  bool is_watched_ = false;
  bool is_syncing_ = false;
};

}  // namespace borescope::gui
