#include "probes/v8/isolate_state.h"

#include <map>

#include "core/record/recorder.h"

namespace borescope::probe {
namespace {

constinit std::mutex registry_mutex;
constinit std::atomic<std::uint32_t> registry_version = 1;

// Never destroyed, because other threads may post tasks while the process exits.
std::map<v8::Isolate*, std::shared_ptr<IsolateState>>& registry() {
  static auto* states = new std::map<v8::Isolate*, std::shared_ptr<IsolateState>>;
  return *states;
}

}  // namespace

std::shared_ptr<IsolateState> state_of(v8::Isolate* isolate) {
  const std::lock_guard lock(registry_mutex);
  std::shared_ptr<IsolateState>& state = registry()[isolate];
  if (!state) {
    state = std::make_shared<IsolateState>();
    state->isolate = isolate;
    state->id = record::new_id();
    ++registry_version;
  }
  return state;
}

void forget_state_of(v8::Isolate* isolate) {
  const std::lock_guard lock(registry_mutex);
  registry().erase(isolate);
  ++registry_version;
}

std::vector<std::shared_ptr<IsolateState>> attached_isolates() {
  const std::lock_guard lock(registry_mutex);
  std::vector<std::shared_ptr<IsolateState>> states;
  for (const auto& [_, state] : registry()) {
    if (state->probe) states.push_back(state);
  }
  return states;
}

IsolateProbe* probe_of(v8::Isolate* isolate) {
  struct Cache {
    v8::Isolate* isolate;
    IsolateState* state;
    std::uint32_t version;
  };
  static constinit thread_local Cache cache = {};
  // In the child of a fork, the lock may belong to a thread that no longer exists.
  if (!record::active()) return nullptr;
  if (cache.isolate != isolate || cache.version != registry_version) {
    const std::lock_guard lock(registry_mutex);
    const auto found = registry().find(isolate);
    cache = {isolate, found == registry().end() ? nullptr : found->second.get(), registry_version};
  }
  return cache.state ? cache.state->probe.load(std::memory_order_relaxed) : nullptr;
}

}  // namespace borescope::probe
