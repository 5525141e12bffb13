#include "gui/model/wait_graph.h"

#include "core/diagnose/report.h"
#include "core/trace/relations.h"
#include "gui/model/names.h"

namespace borescope::gui {
namespace {

using Node = WaitGraph::Node;
using Subject = trace::Mention::Subject;

trace::EventId span_of(const trace::Trace& trace, const diagnose::Finding& finding, Subject subject,
                       std::uint64_t id) {
  return id == 0 ? trace::kNone : trace::find_span(trace, std::to_string(finding.pid), subject, id);
}

Node wait_node(const diagnose::Link& link, bool is_root, const diagnose::Finding& finding,
               const trace::Trace& trace) {
  QString title = one_line(link.at.function);
  if (is_root && !finding.root.name.empty()) title = one_line(finding.root.name);
  if (title.isEmpty()) {
    const bool is_top = is_root && (finding.root.kind == "module" || finding.root.kind == "script");
    title = is_top ? "top level" : "(anonymous)";
  }
  if (link.repeats > 1) title += " ×" + count_text(link.repeats);
  return {.title = title,
          .detail = short_place(link.at),
          .edge = one_line(link.what),
          .at = link.at,
          .event = span_of(trace, finding, Subject::kPromise, link.promise)};
}

void append(WaitGraph& graph, const char* edge, Node node) {
  if (!graph.nodes.empty() && graph.nodes.back().edge.isEmpty()) graph.nodes.back().edge = edge;
  graph.nodes.push_back(std::move(node));
}

void add_holders(const diagnose::Finding& finding, WaitGraph& graph) {
  if (finding.held_by.empty()) {
    if (!finding.held_by_known || finding.cause != "resolver-dropped") return;
    return append(graph, "can be settled by", {.type = Node::Type::kNobody, .title = "nothing"});
  }
  
  append(graph, "can be settled by", {.type = Node::Type::kHolders, .title = one_line(diagnose::spelled_path(finding.held_by))});
}

}  // namespace

WaitGraph wait_graph_of(const diagnose::Finding& finding, const trace::Trace& trace) {
  WaitGraph graph;
  for (const diagnose::Link& link : finding.chain) {
    if (link.at.origin == diagnose::Location::Origin::kUser) graph.stuck = graph.nodes.size();
    graph.nodes.push_back(wait_node(link, graph.nodes.empty(), finding, trace));
  }
  if (finding.cycle_to && *finding.cycle_to < graph.nodes.size()) {
    graph.cycle_to = finding.cycle_to;
    return graph;
  }
  if (finding.origin) {
    const QString maker = one_line(finding.origin->function);
    append(graph, "waits for",
           {.type = Node::Type::kPromise,
            .title = maker.isEmpty() ? "a promise" : "a promise from " + maker,
            .detail = short_place(*finding.origin),
            .at = finding.origin,
            .event = span_of(trace, finding, Subject::kPromise, finding.origin_promise)});
  }
  if (finding.task != 0) {
    const trace::EventId task = span_of(trace, finding, Subject::kTask, finding.task);
    graph.stuck = graph.nodes.size();
append(graph, "needs the task",
        {.type = Node::Type::kTask,
         .title = task == trace::kNone ? "a task" : one_line(trace.title_of(trace.kind_of(task))),
         .detail = "never ran",
         .event = task});
  }
  add_holders(finding, graph);
  return graph;
}

QString short_place(const diagnose::Location& location) {
  if (location.file.empty()) return {};
  const std::string_view file =
      std::string_view(location.file).substr(location.file.rfind('/') + 1);
  return one_line(file) + ':' + QString::number(location.line);
}

QString cause_title(const diagnose::Finding& finding) {
  const QString words = one_line(finding.cause).replace('-', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

}  // namespace borescope::gui
