#include "probes/v8/context_hooks.h"

#include "probes/v8/hidden_script.h"
#include "probes/v8/strings.h"
#include "probes/wasm/record_wasm.h"

extern const char kContextHooksScript[];

namespace borescope::probe {
namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;

std::uint64_t byte_length(v8::Local<v8::Value> value) {
  if (value->IsArrayBufferView()) return value.As<v8::ArrayBufferView>()->ByteLength();
  return value->IsArrayBuffer() ? value.As<v8::ArrayBuffer>()->ByteLength() : 0;
}

std::uint64_t native_promise(IsolateProbe& probe, v8::Local<v8::Value> value,
                             record::Builtin builtin = record::Builtin::kOther) {
  if (!probe.promises || !value->IsPromise()) return 0;
  return TrackedRef(probe.promises->mark_native(value.As<v8::Promise>(), builtin)).id();
}

void begin_wasm(Call call) {
  IsolateProbe* probe = probe_of(call.GetIsolate());
  if (!probe) return;
  probe->wasm_jobs.begin_call(record::intern(text_of(probe->isolate, call[0])),
                              call[1].As<v8::Uint32>()->Value(), byte_length(call[2]),
                              probe->promises ? probe->promises->stacks.capture().stack->id : 0);
}

void end_wasm(Call call) {
  if (IsolateProbe* probe = probe_of(call.GetIsolate())) {
    probe->wasm_jobs.end_call(call[0], call[1]->IsTrue(), native_promise(*probe, call[0]));
  }
}

void mark_wait_async(Call call) {
  if (IsolateProbe* probe = probe_of(call.GetIsolate())) {
    native_promise(*probe, call[0], record::Builtin::kWaitAsync);
  }
}

void expect_builtin(Call call) {
  if (IsolateProbe* probe = probe_of(call.GetIsolate())) {
    probe->expected_builtin = static_cast<record::Builtin>(call[0].As<v8::Uint32>()->Value());
  }
}

void keep_canary(Call call) {
  if (IsolateProbe* probe = probe_of(call.GetIsolate())) {
    probe->canary.Reset(probe->isolate, call[0]);
    probe->canary_resolver.Reset(probe->isolate, call[1]);
  }
}

void start_wasm_recording(IsolateProbe& probe, v8::Local<v8::Context> context) {
  record_wasm(context);
  std::erase_if(probe.observed_contexts, [](const auto& handle) { return handle.IsEmpty(); });
  probe.observed_contexts.emplace_back(probe.isolate, context).SetWeak();
}

}  // namespace

void observe_context(IsolateProbe& probe, v8::Local<v8::Context> context) {
  v8::Isolate* isolate = probe.isolate;
  const v8::HandleScope handles(isolate);
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_checkpoint(isolate);
  const v8::TryCatch ignore_errors(isolate);
  const v8::Local<v8::Private> mark = v8::Private::ForApi(isolate, v8_string(isolate, "borescope"));
  if (context->Global()->HasPrivate(context, mark).FromMaybe(true)) return;
  context->Global()->SetPrivate(context, mark, v8::True(isolate)).FromMaybe(false);

  // First, so that the jobs seen below are the program's and not the recorder's.
  if (record::shared_header().settings.record_wasm != 0) start_wasm_recording(probe, context);

  const v8::Local<v8::Object> host = v8::Object::New(isolate);
  add_function(context, host, "beginWasm", begin_wasm);
  add_function(context, host, "endWasm", end_wasm);
  add_function(context, host, "markWaitAsync", mark_wait_async);
  add_function(context, host, "expectBuiltin", expect_builtin);
  add_function(context, host, "keepCanary", keep_canary);
  probe.learning_builtins = probe.promises && !std::exchange(probe.has_learned_builtins, true);
  v8::Local<v8::Value> arguments[] = {host, builtins_of(context),
                                      v8::Boolean::New(isolate, probe.learning_builtins)};
  v8::Local<v8::Value> install;
  if (!run_hidden_script(context, "borescope:context", kContextHooksScript).ToLocal(&install) ||
      !install->IsFunction() ||
      install.As<v8::Function>()->Call(context, host, 3, arguments).IsEmpty()) {
    record::note_gap(record::Gap::kContextHooks);
  }
  if (std::exchange(probe.learning_builtins, false) && !probe.promises->stacks.knows_builtins()) {
    record::note_gap(record::Gap::kV8Internal, "Isolate::GetStackSample");
  }
}

void finish_contexts(IsolateProbe& probe) {
  const v8::HandleScope handles(probe.isolate);
  for (const v8::Global<v8::Context>& context : probe.observed_contexts) {
    if (!context.IsEmpty()) finish_wasm_recording(context.Get(probe.isolate));
  }
}

}  // namespace borescope::probe
