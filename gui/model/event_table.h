#pragma once

#include "gui/model/table_model.h"

namespace borescope::gui {

// Every event that passes the category filter, the search and the selected range.
class EventTable : public TableModel {
 public:
  enum Field : std::uint8_t { kName, kCategory, kThread, kStart, kDuration };

  explicit EventTable(Session& session);

  QString caption() const override;
  EventId event_at(int row) const override { return events_[row]; }
  int row_for_selection() const override;

 private:
  QString text(int row, int column) const override;
  BackgroundJob::Work compute() override;

  std::vector<EventId> events_;
};

}  // namespace borescope::gui
