#include "core/heap/connection.h"

#include <algorithm>

namespace borescope::heap {
namespace {

constexpr std::size_t kMaxSteps = 24;
constexpr int kMaxFields = 200;

const Node* socket_in(const Graph& graph, const HostNames& host, const Node* keeper,
                      bool may_be_wrapped) {
  for (int index = 0; index < std::min(graph.edge_count(keeper), kMaxFields); ++index) {
    const Edge* edge = graph.edge(keeper, index);
    const Node* value = graph.to(edge);
    const bool is_field =
        graph.kind(edge) == EdgeKind::kProperty || graph.kind(edge) == EdgeKind::kVariable;
    if (!is_field || graph.kind(value) != NodeKind::kObject) continue;
    if (host.is_socket(graph.name(value))) return value;
    // Under another name, it is a client that the keeper merely uses.
    if (!may_be_wrapped || !host.names_a_connection(graph.name(edge))) continue;
    if (const Node* wrapped = socket_in(graph, host, value, false)) return wrapped;
  }
  return nullptr;
}

}  // namespace

const Node* connection_of_keeper(const Graph& graph, const HostNames& host,
                                 const std::vector<const Edge*>& edges) {
  bool is_stored = false;
  for (std::size_t step = 0; step < std::min(edges.size(), kMaxSteps); ++step) {
    const Edge* edge = edges[step];
    const bool is_property = graph.kind(edge) == EdgeKind::kProperty;
    const bool is_variable = graph.kind(edge) == EdgeKind::kVariable;
    if (graph.is_module_variable(edge)) break;
    // An emitter is asked about its own source. It may belong to a client, as a cursor does.
    if (is_property && host.holds_callbacks(graph.name(edge))) continue;
    is_stored = is_stored || is_property || graph.kind(edge) == EdgeKind::kElement ||
                (graph.kind(edge) == EdgeKind::kInternal && graph.name(edge) == "table");
    if (!is_stored || (!is_property && !is_variable)) continue;
    const Node* socket = socket_in(graph, host, graph.from(edge), true);
    // Who reaches a scope is mere chance.
    if (socket || is_variable) return socket;
  }
  return nullptr;
}

}  // namespace borescope::heap
