#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/heap/graph.h"
#include "core/heap/host_names.h"

namespace borescope::heap {

// The shortest paths through a heap to the functions that resolve some promises, which are named
// by their nodes' ids. Making one takes time and memory in proportion to the heap.
class Paths {
 public:
  struct Path {
    // The pending promise among whose waiters it starts. Zero if it starts at the GC roots, or in a
    // scope that is shared with some waiter that may yet be woken.
    std::uint32_t behind = 0;
    std::vector<std::string> names;    // As a programmer would spell it.
    std::vector<const Node*> objects;  // From the resolver outwards.
    const Node* scope = nullptr;       // The innermost one on the way.
    bool held_natively = false;        // It starts at an operation of the host's.
    // The host's own objects and handles, if only functions lie between them and the resolver.
    std::vector<const Node*> callers;
    // If a listener has the resolver in its own scopes.
    const Node* emitter = nullptr;
    std::string event;
    const Node* connection = nullptr;  // Of the client that has stored the resolver.
  };
  // Whether the program's code spells out a key. A path names no other, since that would be data.
  using IsWord = std::function<bool(const std::string&)>;

  struct Promises {
    std::vector<std::uint32_t> pending;  // The oldest first.
    // Those of them that the host may yet settle. Nothing, once the thread has ended.
    std::optional<std::vector<std::uint32_t>> hosts;
  };

  // Paths that avoid the waiters of pending promises are preferred, then those from waiters that
  // may yet be woken, then those from the waiters of older promises.
  Paths(const Graph& graph, const HostNames& host, const Promises& promises, IsWord is_word);

  bool has_resolver(std::uint32_t promise) const { return resolvers_.contains(promise); }
  // Whether one can be reached without going through the waiters of any pending promise.
  bool is_reached_from_roots(std::uint32_t promise) const {
    return reached_from_roots_.contains(promise);
  }
  Path path_to_resolver(std::uint32_t promise) const;

  // Whether the host may know what the object is doing.
  bool can_be_described(const Node* node) const;

 private:
  struct Pending {
    std::size_t rank = 0;  // By age.
    const Node* node = nullptr;
    bool may_settle = false;
  };

  bool rejects(const Node* resolver) const { return graph_.runs_builtin(resolver, "Reject"); }
  void search_from(const Node* start);
  void reach_promise(const Edge* edge, std::deque<const Node*>& queue);
  void note_may_settle(std::uint32_t promise);
  std::uint32_t promise_behind(const std::vector<const Edge*>& edges, std::uint32_t promise) const;
  bool is_programs_property(const Edge* edge) const;
  const Edge* edge_before(const Edge* edge) const;
  void note_if_resolver(const Node* closure);
  bool is_operation(const Node* node) const;
  std::uint32_t promise_resolved_by(const Node* closure) const;
  void prefer_the_awaited_event(std::vector<const Edge*>& edges, std::uint32_t promise) const;
  void note_listener(const std::vector<const Edge*>& edges, Path& path) const;
  std::vector<std::string> spell(const std::vector<const Edge*>& edges) const;

  const Graph& graph_;
  const HostNames& host_;
  IsWord is_word_;
  bool past_the_roots_ = false;
  std::unordered_set<std::uint32_t> reached_from_roots_;
  std::unordered_map<std::uint32_t, Pending> pending_;
  bool follows_wakers_;
  // Promises that may settle, and whose waiters have not been searched yet.
  std::deque<const Node*> wakers_;
  std::unordered_map<const Node*, const Edge*> reached_by_;
  // Whoever holds a pending promise reaches its properties, and not its waiters.
  std::unordered_set<const Node*> unvisited_promises_;
  std::unordered_map<const Node*, const Edge*> promises_reached_by_;
  std::unordered_map<std::uint32_t, const Node*> resolvers_;
};

// A path as a row of `resolvers` has it. A long one loses its middle.
std::string as_lines(std::vector<std::string> names);

}  // namespace borescope::heap
