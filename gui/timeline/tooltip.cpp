#include "gui/model/names.h"
#include "gui/style/rich_text.h"
#include "gui/style/theme.h"
#include "gui/timeline/timeline_view.h"

namespace borescope::gui {
namespace {

QString shortened(const QString& text) {
  constexpr int kMostCharacters = 90;
  return text.size() > kMostCharacters ? text.left(kMostCharacters) + "…" : text;
}

RichText event_tooltip(const trace::Trace& trace, EventId event) {
  constexpr std::size_t kMostArguments = 6;
  const trace::Kind& kind = trace.kind_of(event);
  RichText text;
  text.add_paragraph(RichText(shortened(full_name(trace, kind))).bold());
  text.add_row("start", time_text(trace, trace.starts[event]));
  const QString duration = duration_text(trace.durations[event]);
  if (kind.unfinished) {
    text.add_row("duration",
                 RichText(fate_text(kind)).coloured(theme().danger) + (", open for " + duration));
  } else if (kind.shape != trace::Shape::kInstant) {
    text.add_row("duration", duration);
  }
  std::size_t count = 0;
  for (const trace::Argument& argument : trace.arguments(event)) {
    if (argument.key == "label" || argument.key == "unfinished") continue;
    if (++count > kMostArguments) break;
    text.add_row(shortened(one_line(argument.key)), shortened(one_line(argument.text())));
  }
  return text;
}

}  // namespace

QString tooltip_at(const Frame& frame, QPoint point) {
  const TrackId id = frame.track_at(point.y());
  if (id == kNone) return {};
  const trace::Trace& trace = frame.session.trace();
  const Track& track = frame.tracks[id];
  RichText text;
  if (point.x() < frame.header_width) {
    const bool on_pin = point.x() >= frame.header_width - Frame::kPinWidth;
    if (on_pin) return RichText(track.pinned ? "Unpin" : "Pin to the top").html();
    return (RichText(track.name + " ") + RichText(track.note).faint()).html();
  }
  if (track.type == Track::Type::kCounter) {
    const trace::Counter& counter = trace.counters[track.subject];
    const std::size_t count = counter.count_until(frame.scale().time_at(point.x()));
    if (count == 0) return {};
    text.add_row(track.name,
                 RichText(counter_value_text(counter, counter.values[count - 1])).bold());
    text.add_row("since", time_text(trace, counter.times[count - 1]));
    return text.html();
  }
  const EventId event = frame.event_at(point);
  return event == kNone ? QString() : event_tooltip(trace, event).html();
}

}  // namespace borescope::gui
