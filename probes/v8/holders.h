#pragma once

#include <optional>

#include "core/heap/paths.h"
#include "probes/v8/capture.h"
#include "probes/v8/snapshot_graph.h"
#include "probes/v8/snapshot_guard.h"

namespace borescope::probe {

// Says who can still settle a promise, from a heap snapshot. Of the snapshot, which holds all the
// program's data, only names on a path are written. It needs a HandleScope for as long as it lives.
class Holders {
 public:
  Holders(IsolateProbe& probe, const CaptureOptions& options);
  Holders(const Holders&) = delete;

  record::Snapshot outcome() const { return snapshot_->outcome(); }

  // Returns the promise that must settle before anything can reach the resolver, if there is one.
  Tracked* record(const Tracked& leaf);

 private:
  void describe(const heap::Paths::Path& path, const Tracked& leaf);
  // Empty, unless the host can be asked about it.
  v8::Local<v8::Value> object_of(const heap::Node* node);
  bool ask_host(const heap::Node* object, const Tracked& leaf);

  IsolateProbe& probe_;
  bool can_run_script_;
  std::optional<GuardedSnapshot> snapshot_;  // First, so that it is the last to be freed.
  std::optional<SnapshotGraph> graph_;
  std::optional<heap::Paths> paths_;
  std::unordered_map<std::uint64_t, v8::SnapshotObjectId> node_of_promise_;
  std::unordered_map<v8::SnapshotObjectId, TrackedRef> promise_of_node_;
  std::unordered_map<const heap::Node*, v8::Local<v8::Value>> objects_;
  record::Nanoseconds describe_until_;
};

}  // namespace borescope::probe
