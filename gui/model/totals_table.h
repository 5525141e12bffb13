#pragma once

#include "core/trace/statistics.h"
#include "gui/model/table_model.h"

namespace borescope::gui {

// Count, total, self and worst time by name, in the selected range or else the whole trace.
class TotalsTable : public TableModel {
 public:
  enum Field : std::uint8_t { kName, kCount, kTotal, kSelf, kMean, kWorst };

  explicit TotalsTable(Session& session);

  QString caption() const override;
  EventId event_at(int row) const override { return rows_[row].totals.worst_event; }

 private:
  QString text(int row, int column) const override;
  BackgroundJob::Work compute() override;

  std::vector<trace::NamedTotals> rows_;
};

}  // namespace borescope::gui
