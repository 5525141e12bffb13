#pragma once

#include <vector>

#include "core/heap/graph.h"
#include "core/heap/host_names.h"

namespace borescope::heap {

// The socket of the object or the closure that has stored a resolver, as a database's client stores
// a query. `edges` lead from the resolver outwards. Null if there is none.
const Node* connection_of_keeper(const Graph& graph, const HostNames& host,
                                 const std::vector<const Edge*>& edges);

}  // namespace borescope::heap
