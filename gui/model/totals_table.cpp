#include "gui/model/totals_table.h"

#include "gui/model/names.h"

namespace borescope::gui {
namespace {

std::int64_t number_in(const trace::Totals& totals, int column) {
  const auto count = static_cast<std::int64_t>(totals.count);
  const std::int64_t numbers[] = {
      0, count, totals.total, totals.self, totals.total / count, totals.worst};
  return numbers[column];
}

}  // namespace

TotalsTable::TotalsTable(Session& session)
    : TableModel(session,
                 {{"Name"},
                  {"Count", 13, true},
                  {"Total", 13, true},
                  {"Self", 13, true},
                  {"Mean", 13, true},
                  {"Worst", 13, true}},
                 kSelf, Qt::DescendingOrder) {
  connect(&session, &Session::filter_changed, this, &TotalsTable::invalidate);
  connect(&session, &Session::range_changed, this, &TotalsTable::invalidate);
}

QString TotalsTable::caption() const {
  if (!session_.range()) return "The whole trace. Drag across the timeline to count a range.";
  const TimeRange range = *session_.range();
  return "The selected " + duration_text(range.length()) + ", from " +
         time_text(session_.trace(), range.from) + " to " + time_text(session_.trace(), range.to);
}

QString TotalsTable::text(int row, int column) const {
  const trace::Kind& kind = session_.trace().kinds[rows_[row].kind];
  const trace::Totals& totals = rows_[row].totals;
  if (column == kName) return full_name(session_.trace(), kind);
  if (column == kCount) return count_text(totals.count);
  if (totals.total == 0 && kind.shape == trace::Shape::kInstant) return {};
  if (column == kSelf && totals.self == 0 && !trace::is_nested(kind.role)) return {};
  return duration_text(number_in(totals, column));
}

BackgroundJob::Work TotalsTable::compute() {
  return [this, document = session_.document(), index = session_.index(),
          range = session_.range().value_or(session_.document()->bounds()), column = sort_column(),
          order = sort_order()](trace::Progress& progress) {
    const trace::Trace& trace = document->trace;
    auto rows = std::make_shared<std::vector<trace::NamedTotals>>(
        trace::totals_by_name(trace, *index, range.from, range.to, &progress));
    const auto key = [&](const trace::NamedTotals& row) {
      const trace::Kind& kind = trace.kinds[row.kind];
      return std::tuple(number_in(row.totals, column), trace.strings[kind.name],
                        trace.strings[kind.label]);
    };
    std::ranges::sort(*rows, {}, key);
    if (order == Qt::DescendingOrder) std::ranges::reverse(*rows);
    return [this, rows] {
      rows_ = std::move(*rows);
      set_row_count(rows_.size());
    };
  };
}

}  // namespace borescope::gui
