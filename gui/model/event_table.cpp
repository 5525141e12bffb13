#include "gui/model/event_table.h"

#include "core/trace/search.h"
#include "gui/model/names.h"

namespace borescope::gui {
namespace {

// The place of each of `count` things in the alphabetical order of their names.
std::vector<std::int64_t> ranks(std::size_t count, const std::function<QString(int)>& name_of) {
  std::map<QString, std::vector<int>> by_name;
  for (int index = 0; index < static_cast<int>(count); ++index) {
    by_name[name_of(index).toCaseFolded()].push_back(index);
  }
  std::vector<std::int64_t> places(count);
  std::int64_t place = 0;
  for (const auto& [name, indices] : by_name) {
    for (const int index : indices) places[index] = place;
    ++place;
  }
  return places;
}

std::function<std::int64_t(EventId)> key_function(const trace::Trace& trace, int column) {
  switch (column) {
    case EventTable::kName:
      return [&trace, places = ranks(trace.kinds.size(), [&](int kind) {
                        return full_name(trace, trace.kinds[kind]);
                      })](EventId event) { return places[trace.kind_ids[event]]; };
    case EventTable::kCategory:
      return [&trace, places = ranks(trace.categories.size(), [&](int category) {
                        return one_line(trace.categories[category].name);
                      })](EventId event) { return places[trace.kind_of(event).category]; };
    case EventTable::kThread:
      return [&trace, places = ranks(trace.lanes.size(), [&](int lane) {
                        return owner_name(trace, trace.lanes[lane]);
                      })](EventId event) { return places[trace.lane_index_of(event)]; };
    case EventTable::kStart:
      return [&trace](EventId event) { return trace.starts[event]; };
    default:
      return [&trace](EventId event) { return trace.durations[event]; };
  }
}

}  // namespace

EventTable::EventTable(Session& session)
    : TableModel(
          session,
          {{"Name"}, {"Category", 34}, {"Thread", 24}, {"Start", 16, true}, {"Duration", 15, true}},
          kStart, Qt::AscendingOrder) {
  for (const auto signal :
       {&Session::filter_changed, &Session::matches_changed, &Session::range_changed}) {
    connect(&session, signal, this, &EventTable::invalidate);
  }
}

QString EventTable::caption() const {
  QString caption = counted_text(rowCount(), "event");
  if (rowCount() > 0 && static_cast<std::size_t>(rowCount()) < events_.size()) {
    caption = "The first " + caption + " of " + count_text(events_.size());
  }
  if (session_.matches()) caption += " found by the search";
  if (session_.range()) caption += " in the selected " + duration_text(session_.range()->length());
  return caption;
}

int EventTable::row_for_selection() const {
  const auto last = events_.begin() + rowCount();
  const auto found = std::find(events_.begin(), last, session_.selection());
  return found == last ? -1 : static_cast<int>(found - events_.begin());
}

QString EventTable::text(int row, int column) const {
  const trace::Trace& trace = session_.trace();
  const EventId event = events_[row];
  const trace::Kind& kind = trace.kind_of(event);
  switch (column) {
    case kName:
      return full_name(trace, kind);
    case kCategory:
      return one_line(trace.categories[kind.category].name);
    case kThread:
      return owner_name(trace, trace.lane_of(event));
    case kStart:
      return time_text(trace, trace.starts[event]);
    default:
      if (kind.shape == trace::Shape::kInstant) return {};
      return kind.unfinished ? fate_text(kind) : duration_text(trace.durations[event]);
  }
}

BackgroundJob::Work EventTable::compute() {
  return [this, document = session_.document(),
          index = session_.matches() ? session_.matches()->index : session_.index(),
          range = session_.range().value_or(session_.document()->bounds()), column = sort_column(),
          sign = sort_order() == Qt::AscendingOrder ? 1 : -1](trace::Progress& progress) {
    const trace::Trace& trace = document->trace;
    const auto key_of = key_function(trace, column);
    std::vector<trace::KeyedEvent> keyed;
    keyed.reserve(trace.size());
    for (EventId event = 0; event < trace.size() && !progress.cancelled; ++event) {
      if (index->includes(event) && trace.starts[event] <= range.to &&
          trace.end_of(event) >= range.from) {
        keyed.push_back({sign * key_of(event), event});
      }
    }
    trace::sort_by_key(keyed, progress);
    auto events = std::make_shared<std::vector<EventId>>(keyed.size());
    std::ranges::transform(keyed, events->begin(), &trace::KeyedEvent::event);
    return [this, events] {
      events_ = std::move(*events);
      set_row_count(events_.size());
    };
  };
}

}  // namespace borescope::gui
