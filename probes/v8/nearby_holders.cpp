#include "probes/v8/nearby_holders.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/heap/paths.h"
#include "probes/v8/live_heap.h"
#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

constexpr record::Nanoseconds kSearchTime = 100 * record::kMillisecond;
constexpr std::size_t kMaxSteps = 300'000;

class NearbySearch {
 public:
  NearbySearch(IsolateProbe& probe, const LiveHeap& heap) : probe_(probe), heap_(heap) {}

  void search(const std::vector<Tracked*>& leaves) {
    const record::Nanoseconds deadline = record::now() + kSearchTime;
    const v8::Isolate::DisallowJavascriptExecutionScope no_getters(
        probe_.isolate, v8::Isolate::DisallowJavascriptExecutionScope::THROW_ON_FAILURE);
    for (Tracked* leaf : leaves) {
      if (leaf->handle.IsEmpty()) continue;
      wanted_.insert(leaf);
      steps_.push_back({leaf->handle.Get(probe_.isolate), {}, kStart});
    }
    for (std::size_t at = 0; at < steps_.size() && steps_.size() < kMaxSteps; ++at) {
      if (wanted_.empty() || record::now() > deadline) break;
      heap_.for_each_child(
          steps_[at].object,
          [&](const LiveHeap::Edge& edge, LiveHeap::Data child) { reach({child, edge, at}); });
    }
  }

  void record() {
    if (found_.empty()) return;
    words_ = probe_.promises->stacks.words_of_sources();
    for (const auto& [leaf, last] : found_) {
      probe_.picture.push_back(record::open(
          record::Event::kResolver, record::now(),
          {leaf->id, record::word(record::Reach::kPath), record::intern(spell(last))}));
      for (const Step* step = &last; step->from != kStart; step = &steps_[step->from]) {
        if (step->edge.kind != EdgeKind::kProperty ||
            !probe_.host->names().holds_callbacks(key_of(*step))) {
          continue;
        }
        if (probe_.host->describe(object_of(steps_[step->from]), *leaf)) break;
      }
    }
  }

 private:
  using EdgeKind = LiveHeap::Edge::Kind;
  static constexpr std::size_t kStart = SIZE_MAX;

  struct Step {
    LiveHeap::Data object;
    LiveHeap::Edge edge;
    std::size_t from;
  };

  void reach(const Step& step) {
    const v8::Local<v8::Promise> promise = heap_.promise_resolved_by(step.object);
    if (!promise.IsEmpty()) {
      Tracked* leaf = probe_.promises->table.peek(promise);
      if (is_stored(step) && wanted_.erase(leaf) != 0) found_.emplace_back(leaf, step);
      return;
    }
    const auto [known, is_new] =
        seen_.try_emplace(LiveHeap::address_of(step.object), steps_.size());
    if (is_new) return steps_.push_back(step);
    // What was first met as `this` or in a register is better known by a variable's name.
    Step& earlier = steps_[known->second];
    if (earlier.edge.kind == EdgeKind::kInternal && step.edge.kind == EdgeKind::kVariable &&
        earlier.object == step.object) {
      earlier.edge = step.edge;
    }
  }

  // The waiter's own copy of a resolver, alone or as `withResolvers` gave it, says nothing of who
  // is to call it.
  bool is_stored(const Step& last) const {
    int members = 0;
    for (const Step* step = &last; step->from != kStart; step = &steps_[step->from]) {
      if (step->edge.kind > EdgeKind::kVariable) ++members;
    }
    const bool is_in_a_record = last.edge.kind == EdgeKind::kProperty && key_of(last) == "resolve";
    return members > (is_in_a_record ? 1 : 0);
  }

  static v8::Local<v8::Object> object_of(const Step& step) {
    return step.object.As<v8::Value>().As<v8::Object>();
  }

  std::string key_of(const Step& step) const {
    const v8::Local<v8::Value> key = step.edge.key.As<v8::Value>();
    if (key->IsString()) return text_of(probe_.isolate, key);
    if (!key->IsName()) return {};
    const std::string description =
        text_of(probe_.isolate, key.As<v8::Symbol>()->Description(probe_.isolate));
    return description.starts_with('#') ? description : "[Symbol(" + description + ")]";
  }

  std::string name_of(const Step& step) const {
    if (step.edge.kind == EdgeKind::kElement) return "[" + std::to_string(step.edge.index) + "]";
    if (step.edge.kind == EdgeKind::kEntry) return "[…]";
    const std::string key = key_of(step);
    // A key that the code does not spell out is the program's data.
    const bool is_word = step.edge.kind == EdgeKind::kVariable ||
                         !step.edge.key.As<v8::Value>()->IsString() || words_.contains(key) ||
                         probe_.host->names().holds_callbacks(key);
    return is_word ? key : "[…]";
  }

  // From the last variable that has members after it, or else from the class of the first object.
  std::string spell(const Step& last) const {
    std::vector<std::string> names;
    bool has_members = false;
    for (const Step* step = &last; step->from != kStart; step = &steps_[step->from]) {
      const bool is_member = step->edge.kind > EdgeKind::kVariable;
      const bool is_first = has_members && !is_member;
      if (step->edge.kind != EdgeKind::kInternal) names.push_back(name_of(*step));
      if (is_first && step->edge.kind == EdgeKind::kVariable && names.back() == "this")
        names.pop_back();
      else if (is_first && step->edge.kind == EdgeKind::kVariable)
        break;
      if (is_first) {
        names.push_back(text_of(probe_.isolate, object_of(*step)->GetConstructorName()));
        break;
      }
      has_members = has_members || is_member;
    }
    std::reverse(names.begin(), names.end());
    return heap::as_lines(std::move(names));
  }

  IsolateProbe& probe_;
  const LiveHeap& heap_;
  std::unordered_set<Tracked*> wanted_;
  std::vector<Step> steps_;
  std::unordered_map<std::uintptr_t, std::size_t> seen_;
  std::vector<std::pair<Tracked*, Step>> found_;
  std::unordered_set<std::string> words_;
};

}  // namespace

void record_nearby_holders(IsolateProbe& probe, const std::vector<Tracked*>& leaves) {
  if (probe.canary.IsEmpty()) return;
  const v8::HandleScope handles(probe.isolate);
  const v8::Local<v8::Value> canary = probe.canary.Get(probe.isolate);
  const v8::Local<v8::Context> context = canary.As<v8::Object>()->GetCreationContextChecked();
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_checkpoint(probe.isolate);
  const v8::TryCatch ignore_errors(probe.isolate);
  const std::optional<LiveHeap> heap =
      LiveHeap::open(context, canary, probe.canary_resolver.Get(probe.isolate));
  if (!heap) return;
  NearbySearch search(probe, *heap);
  search.search(leaves);
  search.record();
}

}  // namespace borescope::probe
