#pragma once

#include "gui/model/table_model.h"

namespace borescope::gui {

// Console output and uncaught errors, in time order.
class ConsoleTable : public TableModel {
 public:
  enum Field : std::uint8_t { kTime, kThread, kLevel, kText };

  explicit ConsoleTable(Session& session);

  QString caption() const override;
  EventId event_at(int row) const override { return events_[row]; }
  // The last message at or before the playhead, the selection or the left edge of the view.
  int row_for_selection() const override;
  QVariant data(const QModelIndex& index, int role) const override;

 private:
  QString text(int row, int column) const override;
  BackgroundJob::Work compute() override;

  std::vector<EventId> events_;
};

}  // namespace borescope::gui
