#include "probes/wasm/record_wasm.h"

#include <v8.h>

#include "probes/v8/hidden_script.h"
#include "probes/wasm/natives.h"

// The files of js/, as one function of (native, realm) that returns a Recorder.
extern const char kWasmRecorderScript[];

namespace borescope::probe {
namespace {

bool install_wasm_recorder(v8::Isolate* isolate, v8::Local<v8::Context> context) {
  v8::Local<v8::Value> script;
  v8::Local<v8::Object> natives;
  if (!run_hidden_script(context, "borescope:wasm", kWasmRecorderScript).ToLocal(&script) ||
      !script->IsFunction() || !make_wasm_natives(context).ToLocal(&natives)) {
    return false;
  }
  v8::Local<v8::Value> arguments[] = {natives, builtins_of(context)};
  v8::Local<v8::Value> recorder;
  return script.As<v8::Function>()->Call(context, natives, 2, arguments).ToLocal(&recorder) &&
         context->Global()
             ->SetPrivate(context, wasm_recorder_key(isolate), recorder)
             .FromMaybe(false);
}

}  // namespace

void record_wasm(v8::Local<v8::Context> context) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::HandleScope handles(isolate);
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_microtasks(isolate);
  const v8::TryCatch caught(isolate);
#ifdef V8_ENABLE_SANDBOX
  note_wasm_limit("V8's sandbox keeps JavaScript from writing to the spool");
#else
  if (context->Global()->HasPrivate(context, wasm_recorder_key(isolate)).FromMaybe(true)) return;
  if (!install_wasm_recorder(isolate, context))
    note_wasm_limit("the recorder could not start in this V8");
#endif
}

void finish_wasm_recording(v8::Local<v8::Context> context) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::HandleScope handles(isolate);
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_microtasks(isolate);
  const v8::TryCatch caught(isolate);
  v8::Local<v8::Value> recorder;
  v8::Local<v8::Value> finish;
  if (context->Global()->GetPrivate(context, wasm_recorder_key(isolate)).ToLocal(&recorder) &&
      recorder->IsObject() &&
      recorder.As<v8::Object>()
          ->Get(context, v8::String::NewFromUtf8Literal(isolate, "finish"))
          .ToLocal(&finish)) {
    // If it fails, the log reads as cut short, which it is.
    (void)finish.As<v8::Function>()->Call(context, finish, 0, nullptr).IsEmpty();
  }
}

}  // namespace borescope::probe
