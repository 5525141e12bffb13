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
  // The name of such a root is its path or its callee, which the graph gives already.
  using enum diagnose::Root::Kind;
  const diagnose::Root::Kind kind = finding.root.kind;
  const bool is_top = is_root && (kind == kModule || kind == kScript || kind == kCall);
  if (is_root && !is_top && !finding.root.name.empty()) title = one_line(finding.root.name);
  if (title.isEmpty()) title = is_top ? "top level" : "(anonymous)";
  if (link.repeats > 1) title += " ×" + count_text(link.repeats);
  return {.title = title,
          .detail = short_place(link.at),
          .edge = one_line(name_of(link.verb)),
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
  const bool is_parked = finding.cause == diagnose::Cause::kWaitingForNoWork;
  if (finding.cause != diagnose::Cause::kThreadBlocked && !is_parked) return;
  Node thread = {.type = Node::Type::kThread,
                 .title = is_parked ? "the thread, in PumpMessageLoop" : "the thread",
                 .detail = is_parked ? "waits for work" : "blocked",
                 .event = unfinished_slice(finding, trace)};
  const auto seen =
      std::ranges::find_if(finding.culprit, [](const auto& clue) { return clue.at.has_value(); });
  if (!finding.chain.empty() && finding.chain.back().verb == diagnose::Link::Verb::kRuns) {
    thread.at = finding.chain.back().at;
    graph.nodes.erase(graph.nodes.begin() + std::ssize(finding.chain) - 1);
  } else if (seen != finding.culprit.end()) {
    thread.at = seen->at;
  }
  if (thread.at) thread.detail = short_place(*thread.at);
  if (thread.at && !thread.at->function.empty()) {
    thread.title += ", in " + one_line(thread.at->function);
  }
  if (!graph.nodes.empty()) graph.nodes.back().edge = "is held up by";
  // What a parked host has left waiting says more than its pump does.
  if (!is_parked || graph.nodes.empty()) graph.stuck = graph.nodes.size();
  graph.nodes.push_back(std::move(thread));
}

void add_holders(const diagnose::Finding& finding, WaitGraph& graph) {
  if (finding.held_by.empty()) {
    if (!finding.held_by_known || finding.cause != diagnose::Cause::kResolverDropped) return;
    return append(graph, "can be settled by", {.type = Node::Type::kNobody, .title = "nothing"});
  }

  append(
      graph, "can be settled by",
      {.type = Node::Type::kHolders, .title = one_line(diagnose::spelled_path(finding.held_by))});
}

// Adds the ends of the scripts, tasks and drains that `event` began in.
void add_edges_around(const trace::Trace& trace, trace::EventId event, std::vector<Time>& edges) {
  const Time start = trace.starts[event];
  for (const trace::Lane& lane : trace.lanes) {
    if (lane.thread != trace.lane_of(event).thread || !is_nested(lane.role) ||
        lane.role == trace::LaneRole::kLoop || lane.row_count == 0) {
      continue;
    }
    const auto events =
        std::views::iota(trace.row_starts[lane.first_row], trace.row_starts[lane.first_row + 1]);
    const auto around = std::ranges::partition_point(
        events, [&](trace::EventId other) { return trace.end_of(other) < start; });
    if (around == events.end() || trace.starts[*around] > start) continue;
    edges.insert(edges.end(), {trace.starts[*around], trace.end_of(*around)});
  }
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

TimeRange onset_of(const WaitGraph& graph, const trace::Trace& trace, TimeRange bounds) {
  constexpr Time kShortestOnset = 500'000;
  std::vector<Time> waits;
  std::vector<Time> edges;
  for (const Node& node : graph.nodes) {
    if (node.event == trace::kNone) continue;
    waits.push_back(trace.starts[node.event]);
    edges.push_back(waits.back());
    add_edges_around(trace, node.event, edges);
  }
  if (waits.empty()) return bounds;
  const auto [from, to] = std::ranges::minmax(edges);
  const Time length = std::max(to - from, kShortestOnset);
  const Time first_wait = std::ranges::min(waits);
  const Time right = to + 2 * std::min(length, (bounds.to - to) / 2);
  // The waits get at least two thirds of the view, however long the script that led to them ran.
  const Time most_before = std::max((right - first_wait) / 2, kShortestOnset);
  return {std::max(from - length / 4, first_wait - most_before), right};
}

QString short_place(const diagnose::Location& location) {
  if (location.file.empty()) return {};
  const std::string_view file =
      std::string_view(location.file).substr(location.file.rfind('/') + 1);
  return one_line(file) + ':' + QString::number(location.line);
}

QString cause_title(const diagnose::Finding& finding) {
  const QString words = one_line(name_of(finding.cause)).replace('-', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

}  // namespace borescope::gui
