#include <cstdlib>

#include "probes/node/node_probe.h"
#include "probes/v8/api.h"
#include "probes/v8/context_hooks.h"
#include "probes/v8/hidden_script.h"
#include "probes/v8/strings.h"

extern const char kNodeHooksScript[];

namespace borescope::probe {
namespace {

void clean_up(void* data, void (*done)(void*), void* done_data) {
  auto* node = static_cast<NodeProbe*>(data);
  NodeProbe::current() = nullptr;
  node->loop.close([=] {
    delete node;
    done(done_data);
  });
  // A worker that was terminated gets here without an 'exit' event, and is not worth a snapshot.
  node->probe.finish(IsolateProbe::Ending::kDisposed, 0, /*can_run_script=*/false);
  IsolateProbe::detach(node->probe.isolate, /*can_run_script=*/false);
}

void install_hooks(NodeProbe& node_probe, v8::Local<v8::Context> context,
                   v8::Local<v8::Value> node) {
  IsolateProbe& probe = node_probe.probe;
  v8::Isolate* isolate = probe.isolate;
  const v8::TryCatch caught(isolate);
  const char* counts = std::getenv(record::kCountsVariable);
  v8::Local<v8::Value> arguments[] = {
      make_bindings(context),
      context->Global(),
      node,
      v8::Boolean::New(isolate, probe.promises.has_value()),
      v8::Boolean::New(isolate, record::shared_header().settings.record_wasm != 0),
      v8_string(isolate, counts ? counts : "")};
  v8::Local<v8::Value> install;
  v8::Local<v8::Value> agent;
  if (!run_hidden_script(context, "borescope:node", kNodeHooksScript).ToLocal(&install) ||
      !install.As<v8::Function>()->Call(context, node, 6, arguments).ToLocal(&agent)) {
    record::note_gap(record::Gap::kNodeHooks);
  } else if (agent->IsObject()) {
    node_probe.host.adopt(agent.As<v8::Object>());
  }
}

// attach(entry, threadId, modules), from register.cjs.
void attach_to_node(const v8::FunctionCallbackInfo<v8::Value>& call) {
  v8::Isolate* isolate = call.GetIsolate();
  if (NodeProbe::current() || !start_recording({})) return;
  IsolateProbe* probe = IsolateProbe::attach(isolate, nullptr);
  if (!probe) return;
  if (!probe->state->platform_is_wrapped) record::note_gap(record::Gap::kPlatform);
  const std::uint64_t entry = record::intern(text_of(isolate, call[0]));
  (*probe)[isolate_field("host")] = record::word(record::HostKind::kNode);
  (*probe)[isolate_field("entry")] = entry;
  (*probe)[isolate_field("worker")] = static_cast<std::uint64_t>(call[1].As<v8::Number>()->Value());

  auto* node = new NodeProbe{*probe,
                             NodeHost(isolate),
                             {*probe, node::GetCurrentEventLoop(isolate), entry},
                             Roots(*probe)};
  probe->track_promises(node->host);
  node->loop.on_turn = [node](record::Nanoseconds time) { node->host.limit_counting(time); };
  NodeProbe::current() = node;
  node->cleanup = node::AddEnvironmentCleanupHook(isolate, clean_up, node);
  observe_context(*probe, isolate->GetCurrentContext());
  install_hooks(*node, isolate->GetCurrentContext(), call[2]);
}

}  // namespace

NodeProbe*& NodeProbe::current() {
  static constinit thread_local NodeProbe* node = nullptr;
  return node;
}

}  // namespace borescope::probe

extern "C" NODE_MODULE_EXPORT void NODE_MODULE_INITIALIZER(v8::Local<v8::Object> exports,
                                                           v8::Local<v8::Value>,
                                                           v8::Local<v8::Context> context) {
  borescope::probe::add_function(context, exports, "attach", borescope::probe::attach_to_node);
}
