#include "probes/v8/holders.h"

#include <algorithm>

namespace borescope::probe {
namespace {

using record::Reach;

// Each object that is looked up by its id costs a walk over the heap.
constexpr record::Nanoseconds kDescribeTime = 2 * record::kSecond;

}  // namespace

Holders::Holders(IsolateProbe& probe, const CaptureOptions& options)
    : probe_(probe), can_run_script_(options.can_run_script) {
  std::vector<std::pair<Tracked*, v8::Local<v8::Promise>>> pending;
  probe.promises->table.for_each([&](Tracked& tracked) {
    if (!tracked.handle.IsEmpty())
      pending.emplace_back(&tracked, tracked.handle.Get(probe.isolate));
  });
  std::sort(pending.begin(), pending.end(),
            [](const auto& left, const auto& right) { return left.first->id < right.first->id; });

  v8::HeapProfiler& profiler = *probe.isolate->GetHeapProfiler();
  const v8::Local<v8::Value> canary = probe.canary.Get(probe.isolate);
  const v8::HeapSnapshot* snapshot = snapshot_.emplace(probe.isolate).get();
  if (!snapshot) return;
  heap::Paths::Promises promises;
  if (options.answer != Answer::kEnd) promises.hosts.emplace();
  std::vector<v8::SnapshotObjectId>& nodes = promises.pending;
  for (const auto& [tracked, promise] : pending) {
    nodes.push_back(node_of_promise_[tracked->id] = profiler.GetObjectId(promise));
    promise_of_node_[nodes.back()] = tracked;
    if (promises.hosts && tracked->kind == Tracked::Kind::kNative)
      promises.hosts->push_back(nodes.back());
  }
  if (!canary.IsEmpty()) nodes.push_back(profiler.GetObjectId(canary));
  paths_.emplace(graph_.emplace(probe.isolate, *snapshot), probe.host->names(), promises,
                 [words = probe.promises->stacks.words_of_sources()](const std::string& key) {
                   return words.contains(key);
                 });
  // Otherwise every resolver would seem to have been dropped.
  if (!canary.IsEmpty() && !paths_->has_resolver(nodes.back())) {
    record::note_gap(record::Gap::kV8Internal, "HeapProfiler::TakeHeapSnapshot");
    paths_.reset();
  }
  describe_until_ = record::now() + kDescribeTime;
}

Tracked* Holders::record(const Tracked& leaf) {
  if (!paths_ || !node_of_promise_.contains(leaf.id)) return nullptr;
  const v8::SnapshotObjectId node = node_of_promise_[leaf.id];
  if (!paths_->has_resolver(node)) {
    probe_.picture.push_back(record::open(record::Event::kResolver, record::now(),
                                          {leaf.id, record::word(Reach::kNobody)}));
    return nullptr;
  }
  const heap::Paths::Path path = paths_->path_to_resolver(node);
  const TrackedRef behind = path.behind == node ? TrackedRef() : promise_of_node_[path.behind];
  const Reach reach = path.behind == 0      ? Reach::kPath
                      : path.behind == node ? Reach::kWaiter
                                            : Reach::kBehind;
  probe_.picture.push_back(record::open(
      record::Event::kResolver, record::now(),
      {leaf.id, record::word(reach), record::intern(heap::as_lines(path.names)), behind.id()}));
  describe(path, leaf);
  if (const v8::Local<v8::Value> socket = object_of(path.connection); !socket.IsEmpty()) {
    probe_.host->describe_connection(socket, leaf);
  }
  return behind.get();
}

// The timer, emitter or stream nearest to the resolver.
void Holders::describe(const heap::Paths::Path& path, const Tracked& leaf) {
  constexpr std::size_t kNearby = 8;
  for (std::size_t index = 0; index < std::min(path.objects.size(), kNearby); ++index) {
    if (ask_host(path.objects[index], leaf)) return;
  }
  if (path.held_natively) {
    probe_.picture.push_back(record::open(
        record::Event::kObject, record::now(),
        {leaf.id, probe_.id(), record::word(record::Relation::kHolder),
         record::word(record::ObjectKind::kOperation), record::word(record::ObjectState::kOpen),
         /*live=*/1}));
    return;
  }
  // The runtime's iterator over a stream keeps the resolver in a variable beside that stream.
  if (!path.scope || leaf.stack->frames.empty() || !leaf.stack->frames[0]->script->is_runtime()) {
    return;
  }
  for (int index = 0; index < graph_->edge_count(path.scope); ++index) {
    const heap::Edge* edge = graph_->edge(path.scope, index);
    if (graph_->kind(edge) == heap::EdgeKind::kVariable && ask_host(graph_->to(edge), leaf)) {
      return;
    }
  }
}

v8::Local<v8::Value> Holders::object_of(const heap::Node* node) {
  if (!can_run_script_ || !node || !paths_->can_be_described(node)) return {};
  v8::Local<v8::Value>& object = objects_[node];
  if (object.IsEmpty() && record::now() < describe_until_) {
    object = probe_.isolate->GetHeapProfiler()->FindObjectById(graph_->id(node));
  }
  return object;
}

bool Holders::ask_host(const heap::Node* node, const Tracked& leaf) {
  const v8::Local<v8::Value> object = object_of(node);
  return !object.IsEmpty() && probe_.host->describe(object, leaf);
}

}  // namespace borescope::probe
