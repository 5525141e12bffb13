#pragma once

// The traced thread or request at the other end of a wait.

#include "core/diagnose/roots.h"

namespace borescope::diagnose {

struct Party {
  const Isolate* isolate;
  BlockedRoot root;              // What is stuck there. It has no kind if only the thread may be.
  std::string name;              // Such as "worker 1".
  const Object* link = nullptr;  // The connection that leads there.
};

class Parties {
 public:
  Parties(const State& state, const WaitGraph& graph, const std::map<const Isolate*, Roots>& roots)
      : state_(state), graph_(graph), roots_(roots) {}

  // `leaf` is null for a request that has no promise.
  std::optional<Party> behind(const Isolate& isolate, const BlockedRoot& root,
                              const Promise* leaf) const;

  // Whether its answer is to come over a connection whose other end is not traced.
  bool talks_to_an_outsider(const Promise& leaf) const;

  // A call that a library is making of a function that the chain gave it, such as the body of a
  // transaction. The library's promise will settle only after that.
  const Promise* work_given_by(const WaitGraph::Chain& chain) const;

 private:
  std::optional<Party> worker(const Isolate& parent, std::uint64_t thread_id) const;
  std::optional<Party> child(std::uint64_t pid) const;
  std::optional<Party> server(const Isolate& client, const Object* socket, double since,
                              std::uint64_t other_than_port = 0) const;

  const State& state_;
  const WaitGraph& graph_;
  const std::map<const Isolate*, Roots>& roots_;
};

}  // namespace borescope::diagnose
