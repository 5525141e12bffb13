#include "gui/panels/selection_panel.h"

#include "core/trace/json_cursor.h"
#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

RichText value_text(const trace::Argument& argument, const std::string& folder) {
  if (argument.key == "at") return short_path(argument.text(), folder);
  if (argument.key.ends_with("_us")) {
    if (const auto time = trace::parse_microseconds(argument.json)) return duration_text(*time);
  }
  const std::optional<double> number = trace::parse_number(argument.json);
  if (argument.key.ends_with("bytes") && number.value_or(0) >= 1000) {
    return RichText(QString::fromStdString(trace::format_bytes(*number) + " ")) +
           RichText(one_line(argument.json)).faint();
  }
  return RichText::lines(argument.text());
}

// Members of nested objects become rows of their own, as "outer.inner".
void flatten(const trace::Argument& argument, int depth, std::vector<trace::Argument>& rows) {
  const std::size_t before = rows.size();
  trace::JsonCursor cursor(argument.json);
  if (depth > 0) {
    cursor.object([&](std::string_view key) {
      std::string_view value;
      if (!cursor.value(value)) return false;
      flatten({argument.key + "." + trace::unescaped(key), std::string(value)}, depth - 1, rows);
      return true;
    });
  }
  if (rows.size() == before) rows.push_back(argument);
}

void add_arguments(const Document& document, EventId event, RichText& text) {
  const trace::Trace& trace = document.trace;
  constexpr std::size_t kMostRows = 200;
  std::vector<trace::Argument> rows;
  for (const trace::Argument& argument : trace.arguments(event)) {
    const bool is_in_title = argument.key == "label" && trace.kind_of(event).label != 0;
    if (argument.key != "unfinished" && !is_in_title) flatten(argument, /*depth=*/3, rows);
  }
  if (trace.text.read(trace.offsets[event], 1).empty()) {
    text.add_heading("Arguments");
    text.add_paragraph("The file has changed. Reload it to see them.");
  }
  if (!rows.empty()) text.add_heading("Arguments");
  for (const trace::Argument& row : std::span(rows).first(std::min(rows.size(), kMostRows))) {
    text.add_row(one_line(row.key), value_text(row, document.diagnosis.folder));
  }
  if (rows.size() > kMostRows) text.add_row("and", count_text(rows.size() - kMostRows) + " more");
}

void add_relations(const trace::Trace& trace, const QString& heading,
                   const std::vector<trace::Relation>& relations, RichText& text) {
  if (relations.empty()) return;
  const bool is_full = relations.size() == trace::Relations::kMostListed;
  text.add_heading(is_full ? heading + ", the first " + count_text(relations.size()) : heading);
  for (const trace::Relation& relation : relations) {
    const trace::Kind& kind = trace.kind_of(relation.event);
    QString name = full_name(trace, kind);
    if (name == "task.post") {
      if (const auto poster = trace.argument(relation.event, "poster"))
        name += " · " + one_line(*poster);
    }
    RichText link = RichText(name).linked(QString::number(relation.event));
    if (kind.unfinished) link += RichText(" " + fate_text(kind)).coloured(theme().danger);
    text.add_paragraph(RichText(one_line(relation.how) + " ").faint() + link);
  }
}

RichText describe_selection(const Session& session) {
  RichText text;
  const EventId event = session.selection();
  if (const std::optional<TimeRange> range = session.range()) {
    text.add_paragraph(RichText("A range of " + duration_text(range->length())).bold());
    text.add_row("From", time_text(session.trace(), range->from, 1));
    text.add_row("To", time_text(session.trace(), range->to, 1));
    text.add_paragraph(
        RichText(
            "\nTotals and Events now cover this range. F fits it, M marks it and Esc clears it.")
            .faint());
    if (event == kNone) return text;
  }
  if (event == kNone) {
    text.add_paragraph(RichText("Click an event to see what it is and what caused it.").faint());
    text.add_heading("Getting around");
    text.add_row("W  S", "zoom, as Ctrl+wheel does");
    text.add_row("A  D", "pan, as Shift+drag does");
    text.add_row("Drag", "select a range");
    text.add_row("F", "centre, then fit");
    text.add_row("[  ]", "go to cause, to effect");
    text.add_row("/", "search");
    text.add_row("?", "all keys");
    return text;
  }
  const trace::Trace& trace = session.trace();
  const trace::Kind& kind = trace.kind_of(event);
  const trace::Lane& lane = trace.lane_of(event);
  text.add_paragraph(RichText(full_name(trace, kind)).bold());
  const QString duration = duration_text(trace.durations[event]);
  if (kind.unfinished) {
    text.add_row("Fate", RichText(fate_text(kind)).bold().coloured(theme().danger));
    text.add_row("Open for", duration);
  } else if (kind.shape != trace::Shape::kInstant) {
    text.add_row("Duration", duration);
  }
  text.add_row("Start", time_text(trace, trace.starts[event],
                                  (trace.starts[event] - trace.origin) % 1000 == 0 ? 1000 : 1));
  text.add_row("Category",
               RichText("■ ").coloured(theme().hues[session.document()->hues[kind.category]]) +
                   one_line(trace.categories[kind.category].name));
  if (lane.thread != kNone) text.add_row("Thread", thread_name(trace, lane.thread));
  if (lane.thread == kNone || trace.processes.size() > 1) {
    text.add_row("Process", process_name(trace, lane.process));
  }
  add_relations(trace, "Causes", session.relations().causes, text);
  add_relations(trace, "Effects", session.relations().effects, text);
  add_arguments(*session.document(), event, text);
  return text;
}

}  // namespace

RichTextView* make_selection_panel(Session& session) {
  auto* view = new RichTextView([&session] { return describe_selection(session); });
  view->setObjectName("selection");
  view->setAccessibleName("Selection");
  for (const auto signal :
       {&Session::document_changed, &Session::selection_changed, &Session::range_changed}) {
    QObject::connect(&session, signal, view, &RichTextView::refresh);
  }
  // Queued, because going to the event replaces the text that is handling the click.
  QObject::connect(
      view, &RichTextView::link_chosen, &session,
      [&session](const QString& target) {
        if (session.document() && target.toUInt() < session.trace().size())
          session.go_to(target.toUInt());
      },
      Qt::QueuedConnection);
  return view;
}

}  // namespace borescope::gui
