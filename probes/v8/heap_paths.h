#pragma once

#include <v8-profiler.h>

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "probes/v8/host.h"

namespace borescope::probe {

// The shortest paths through a heap snapshot to the functions that resolve some promises.
class HeapPaths {
 public:
  struct Path {
    // The pending promise among whose waiters it starts, or zero if it starts at the GC roots.
    v8::SnapshotObjectId behind = 0;
    std::vector<std::string> names;                 // As a programmer would spell it.
    std::vector<const v8::HeapGraphNode*> objects;  // From the resolver outwards.
    const v8::HeapGraphNode* scope = nullptr;       // The innermost one on the way.
    bool held_natively = false;  // It starts at a request or a handle of the host.
  };

  // Paths that avoid the waiters of `pending` promises are preferred, then those of earlier ones.
  HeapPaths(v8::Isolate* isolate, const Host& host, const v8::HeapSnapshot& snapshot,
            const std::vector<v8::SnapshotObjectId>& pending,
            std::unordered_set<std::string> words);

  bool has_resolver(v8::SnapshotObjectId promise) const { return resolvers_.contains(promise); }
  Path path_to_resolver(v8::SnapshotObjectId promise) const;

  // Whether the host may know what the object is doing.
  bool can_be_described(const v8::HeapGraphNode* node) const;

 private:
  std::string name_of(const v8::HeapGraphNode* node) const;
  const v8::HeapGraphNode* child(const v8::HeapGraphNode* node, std::string_view name) const;
  bool rejects(const v8::HeapGraphNode* resolver) const;
  void search_from(const v8::HeapGraphNode* start);
  void note_if_resolver(const v8::HeapGraphNode* closure);
  bool is_module_variable(const v8::HeapGraphEdge* edge) const;
  v8::SnapshotObjectId promise_resolved_by(const v8::HeapGraphNode* closure) const;
  void prefer_the_awaited_event(std::vector<const v8::HeapGraphEdge*>& edges,
                                v8::SnapshotObjectId promise) const;
  std::string name_of(const v8::HeapGraphEdge* edge) const;
  std::vector<std::string> spell(const std::vector<const v8::HeapGraphEdge*>& edges) const;

  v8::Isolate* isolate_;
  const Host& host_;
  std::unordered_set<std::string> words_;  // The only keys that a path may name.
  bool past_the_roots_ = false;
  std::unordered_set<v8::SnapshotObjectId> reached_from_roots_;
  std::unordered_map<v8::SnapshotObjectId, const v8::HeapGraphNode*> pending_;
  std::unordered_map<const v8::HeapGraphNode*, const v8::HeapGraphEdge*> reached_by_;
  std::unordered_map<v8::SnapshotObjectId, const v8::HeapGraphNode*> resolvers_;
};

}  // namespace borescope::probe
