#include "gui/panels/trace_panel.h"

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

void add_problems(const trace::Trace& trace, RichText& text) {
  text.add_heading("Repaired or not understood");
  if (!trace.damage.empty()) {
    text.add_paragraph(RichText(one_line(trace.damage)).coloured(theme().danger));
  }
  for (std::size_t problem = 0; problem < trace::kProblemTable.size(); ++problem) {
    if (const std::uint64_t count = trace.problems.counts[problem]) {
      text.add_row(count_text(count), one_line(trace::kProblemTable[problem].description));
    }
  }
  if (trace.problems.total() == 0) text.add_paragraph("Nothing.");
}

RichText describe_trace(const Session& session) {
  RichText text;
  if (!session.document()) return text;
  const trace::Trace& trace = session.trace();
  text.add_row("File", one_line(session.document()->path.toStdString()));
  text.add_row("Contents", counted_text(trace.entry_count, "event") + " over " +
                               duration_text(trace.end - trace.start) + ", from " +
                               counted_text(trace.threads.size(), "thread") + " in " +
                               counted_text(trace.processes.size(), "process", "processes"));
  text.add_row("Shown as",
               counted_text(trace.size(), "slice, span or instant", "slices, spans and instants") +
                   ", " + counted_text(trace.flows.size(), "flow") + " and " +
                   counted_text(trace.counters.size(), "counter"));
  add_problems(trace, text);
  const QStringList lacks = lacks_of(trace);
  if (!lacks.isEmpty()) text.add_heading("What the recording lacks");
  for (const QString& lack : lacks) text.add_paragraph(lack);
  return text;
}

}  // namespace

QStringList lacks_of(const trace::Trace& trace) {
  QStringList lacks;
  if (trace.dropped_events > 0) {
    lacks.append("The size cap dropped the oldest " + counted_text(trace.dropped_events, "event") +
                 ".");
  }
  for (const std::string& limit : trace.limits) lacks.append(one_line(limit));
  return lacks;
}

RichTextView* make_trace_panel(Session& session) {
  auto* view = new RichTextView([&session] { return describe_trace(session); });
  view->setObjectName("about-trace");
  view->setAccessibleName("About this trace");
  QObject::connect(&session, &Session::document_changed, view, &RichTextView::refresh);
  return view;
}

}  // namespace borescope::gui
