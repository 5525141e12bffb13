#include "probes/v8/holders.h"

#include <algorithm>

namespace borescope::probe {
namespace {

constexpr record::Event kHolder = record::Event::kHolder;
// Each object that is looked up by its id costs a walk over the heap.
constexpr record::Nanoseconds kDescribeTime = 2 * record::kSecond;

}  // namespace

Holders::Holders(IsolateProbe& probe, bool can_run_script)
    : probe_(probe), can_run_script_(can_run_script && !probe.describe_holder.IsEmpty()) {
  std::vector<std::pair<Tracked*, v8::Local<v8::Promise>>> pending;
  probe.promises->table.for_each([&](Tracked& tracked) {
    if (!tracked.handle.IsEmpty())
      pending.emplace_back(&tracked, tracked.handle.Get(probe.isolate));
  });
  std::sort(pending.begin(), pending.end(),
            [](const auto& left, const auto& right) { return left.first->id < right.first->id; });

  v8::HeapProfiler& profiler = *probe.isolate->GetHeapProfiler();
  snapshot_ = profiler.TakeHeapSnapshot();
  std::vector<v8::SnapshotObjectId> nodes;
  for (const auto& [tracked, promise] : pending) {
    nodes.push_back(node_of_promise_[tracked->id] = profiler.GetObjectId(promise));
    promise_of_node_[nodes.back()] = tracked;
  }
  if (snapshot_)
    paths_.emplace(probe.isolate, *snapshot_, nodes, probe.promises->stacks.words_of_sources());
  describe_until_ = record::now() + kDescribeTime;
}

Holders::~Holders() {
  if (!snapshot_) return;
  v8::HeapProfiler& profiler = *probe_.isolate->GetHeapProfiler();
  const_cast<v8::HeapSnapshot*>(snapshot_)->Delete();
  // While it has ids, V8 reports every object that it moves, which slows a program that goes on.
  if (profiler.GetSnapshotCount() == 0) profiler.ClearObjectIds();
}

Tracked* Holders::record(const Tracked& leaf) {
  if (!paths_ || !node_of_promise_.contains(leaf.id)) return nullptr;
  const v8::SnapshotObjectId node = node_of_promise_[leaf.id];
  if (!paths_->has_resolver(node)) {
    probe_.holder_rows.push_back(record::open(kHolder, record::now(), {leaf.id}));
    return nullptr;
  }
  const HeapPaths::Path path = paths_->path_to_resolver(node);
  const TrackedRef behind = path.behind == node ? TrackedRef() : promise_of_node_[path.behind];
  const std::uint64_t reach = path.behind == 0      ? record::choice(kHolder, "reach", "path")
                              : path.behind == node ? record::choice(kHolder, "reach", "waiter")
                                                    : record::choice(kHolder, "reach", "behind");
  std::string names;
  for (const std::string& name : path.names) names.append(names.empty() ? "" : "\n").append(name);
  const Description holder = describe(path);
  probe_.holder_rows.push_back(
      record::open(kHolder, record::now(),
                   {leaf.id, reach, record::intern(names), behind.id(), holder.kind, holder.live,
                    holder.subject, holder.detail, holder.stack, holder.peer}));
  return behind.get();
}

// The timer or emitter nearest to the resolver.
Holders::Description Holders::describe(const HeapPaths::Path& path) {
  constexpr std::size_t kNearby = 8;
  for (std::size_t index = 0; index < std::min(path.objects.size(), kNearby); ++index) {
    const v8::HeapGraphNode* object = path.objects[index];
    if (!paths_->child(object, "_events") && !paths_->child(object, "_onTimeout") &&
        paths_->name_of(object) != "MessagePort") {
      continue;
    }
    if (!described_.contains(object)) described_[object] = ask_script(object);
    if (described_[object].kind != 0) return described_[object];
  }
  if (!path.held_natively) return {};
  return {.kind = record::choice(kHolder, "kind", "native"), .live = 1};
}

Holders::Description Holders::ask_script(const v8::HeapGraphNode* object) {
  if (!can_run_script_ || record::now() > describe_until_) return {};
  v8::Isolate* isolate = probe_.isolate;
  const v8::Local<v8::Function> describe = probe_.describe_holder.Get(isolate);
  const v8::Local<v8::Context> context = describe->GetCreationContextChecked();
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_checkpoint(isolate);
  const v8::TryCatch ignore_errors(isolate);
  v8::Local<v8::Value> value = isolate->GetHeapProfiler()->FindObjectById(object->GetId());
  v8::Local<v8::Value> answer;
  if (value.IsEmpty() || !describe->Call(context, describe, 1, &value).ToLocal(&answer) ||
      !answer->IsArray()) {
    return {};
  }
  const auto word = [&](std::uint32_t index) -> std::uint64_t {
    v8::Local<v8::Value> item;
    if (!answer.As<v8::Array>()->Get(context, index).ToLocal(&item) || !item->IsNumber()) return 0;
    return static_cast<std::uint64_t>(item.As<v8::Number>()->Value());
  };
  return {word(0), word(1), word(2), word(3), word(4), word(5)};
}

}  // namespace borescope::probe
