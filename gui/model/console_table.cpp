#include "gui/model/console_table.h"

#include "core/trace/search.h"
#include "gui/model/names.h"

namespace borescope::gui {

ConsoleTable::ConsoleTable(Session& session)
    : TableModel(session, {{"Time", 16, true}, {"Thread", 18}, {"Level", 20}, {"Text"}},
                 /*sort_column=*/-1, Qt::AscendingOrder) {}

QString ConsoleTable::caption() const {
  if (rowCount() == 0) return "This trace has no console output.";
  return counted_text(rowCount(), "message") + ". The last one before the selection is marked.";
}

int ConsoleTable::row_for_selection() const {
  if (rowCount() == 0) return -1;
  const trace::Trace& trace = session_.trace();
  const EventId selection = session_.selection();
  auto now = std::pair(session_.view().from, kNone);
  if (session_.playhead()) now.first = *session_.playhead();
  if (selection != kNone) {
    const bool is_message = trace.kind_of(selection).role == trace::LaneRole::kConsole;
    if (is_message || !session_.playhead()) {
      now = {trace.starts[selection], is_message ? selection : kNone};
    }
  }
  const auto after = std::ranges::upper_bound(
      events_, now, {}, [&](EventId event) { return std::pair(trace.starts[event], event); });
  return static_cast<int>(after - events_.begin()) - 1;
}

QVariant ConsoleTable::data(const QModelIndex& index, int role) const {
  if (role == kHueRole) return {};
  if (role == kAlarmRole) return index.isValid() && text(index.row(), kLevel) != "log";
  return TableModel::data(index, role);
}

QString ConsoleTable::text(int row, int column) const {
  const trace::Trace& trace = session_.trace();
  const EventId event = events_[row];
  if (column == kTime) return time_text(trace, trace.starts[event]);
  if (column == kThread) return owner_name(trace, trace.lane_of(event));
  if (column == kLevel) {
    const char* const key = trace.name_of(event) == "script.error" ? "kind" : "level";
    return one_line(trace.argument(event, key).value_or(""));
  }
  std::string text = trace.argument(event, "text").value_or("");
  if (text.ends_with('\n')) text.pop_back();
  return one_line(text);
}

BackgroundJob::Work ConsoleTable::compute() {
  return [this, document = session_.document()](trace::Progress& progress) {
    const trace::Trace& trace = document->trace;
    std::vector<trace::KeyedEvent> keyed;
    for (const trace::Lane& lane : trace.lanes) {
      if (lane.role != trace::LaneRole::kConsole) continue;
      for (EventId event = trace.row_starts[lane.first_row];
           event < trace.row_starts[lane.first_row + lane.row_count]; ++event) {
        keyed.push_back({trace.starts[event], event});
      }
    }
    trace::sort_by_key(keyed, progress);
    return [this, keyed = std::move(keyed)] {
      events_.resize(keyed.size());
      std::ranges::transform(keyed, events_.begin(), &trace::KeyedEvent::event);
      set_row_count(events_.size());
    };
  };
}

}  // namespace borescope::gui
