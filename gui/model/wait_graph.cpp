#include "gui/model/wait_graph.h"

#include <algorithm>
#include <ranges>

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
  // The name of such a root is its path, which the node's place gives already.
  const bool is_top = is_root && (finding.root.kind == "module" || finding.root.kind == "script");
  if (is_root && !is_top && !finding.root.name.empty()) title = one_line(finding.root.name);
  if (title.isEmpty()) title = is_top ? "top level" : "(anonymous)";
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

// The innermost slice that the finding's thread never left.
trace::EventId unfinished_slice(const diagnose::Finding& finding, const trace::Trace& trace) {
  trace::EventId innermost = trace::kNone;
  for (const trace::Lane& lane : trace.lanes) {
    if (!is_nested(lane.role) || trace.threads[lane.thread].tid != std::to_string(finding.tid))
      continue;
    for (trace::RowId row = lane.first_row; row < lane.first_row + lane.row_count; ++row) {
      const trace::EventId last = trace.row_starts[row + 1] - 1;
      if (!trace.kind_of(last).unfinished) continue;
      if (innermost == trace::kNone || trace.starts[last] > trace.starts[innermost])
        innermost = last;
    }
  }
  return innermost;
}

// Where a blocked thread is matters more than what waits for it.
void add_blocked_thread(const diagnose::Finding& finding, const trace::Trace& trace,
                        WaitGraph& graph) {
  const auto seen = std::ranges::find_if(
      finding.evidence, [](const auto& evidence) { return evidence.at.has_value(); });
  if (finding.cause != "thread-blocked" || seen == finding.evidence.end()) return;
  const QString function = one_line(seen->at->function);
  graph.stuck = graph.nodes.size();
  append(graph, "is held up by",
         {.type = Node::Type::kThread,
          .title = function.isEmpty() ? "its thread" : "its thread, in " + function,
          .detail = short_place(*seen->at),
          .at = seen->at,
          .event = unfinished_slice(finding, trace)});
  if (graph.stuck > 0) graph.nodes[graph.stuck - 1].edge = "is held up by";
}

void add_holders(const diagnose::Finding& finding, WaitGraph& graph) {
  if (finding.held_by.empty()) {
    if (!finding.held_by_known || finding.cause != "resolver-dropped") return;
    return append(graph, "can be settled by", {.type = Node::Type::kNobody, .title = "nothing"});
  }

  append(
      graph, "can be settled by",
      {.type = Node::Type::kHolders, .title = one_line(diagnose::spelled_path(finding.held_by))});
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
    append(
        graph, "needs the task",
        {.type = Node::Type::kTask,
         .title = task == trace::kNone ? "a task" : one_line(trace.title_of(trace.kind_of(task))),
         .detail = "never ran",
         .event = task});
  }
  add_holders(finding, graph);
  add_blocked_thread(finding, trace, graph);
  return graph;
}

std::optional<TimeRange> onset_of(const WaitGraph& graph, const trace::Trace& trace) {
  std::optional<TimeRange> onset;
  const auto cover = [&](Time from, Time to) {
    onset =
        TimeRange{std::min(from, onset ? onset->from : from), std::max(to, onset ? onset->to : to)};
  };
  for (const Node& node : graph.nodes) {
    if (node.event == trace::kNone) continue;
    const Time start = trace.starts[node.event];
    cover(start, start);
    for (const trace::Lane& lane : trace.lanes) {
      if (lane.thread != trace.lane_of(node.event).thread || !is_nested(lane.role) ||
          lane.role == trace::LaneRole::kLoop || lane.row_count == 0)
        continue;
      const auto events =
          std::views::iota(trace.row_starts[lane.first_row], trace.row_starts[lane.first_row + 1]);
      const auto around = std::ranges::partition_point(
          events, [&](trace::EventId event) { return trace.end_of(event) < start; });
      if (around == events.end() || trace.starts[*around] > start) continue;
      cover(trace.starts[*around], trace.end_of(*around));
    }
  }
  return onset;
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
