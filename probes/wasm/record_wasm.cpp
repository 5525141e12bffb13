#include "probes/wasm/record_wasm.h"

#include <dlfcn.h>
#include <v8.h>

#include <atomic>
#include <string>

#include "probes/v8/hidden_script.h"
#include "probes/wasm/natives.h"

#define BORESCOPE_NAME_OF(symbol) BORESCOPE_SPELL(symbol)
#define BORESCOPE_SPELL(symbol) #symbol

namespace borescope::probe {
namespace {

constinit std::atomic<const std::string*> chosen_recorder = nullptr;

// That of a `borescope run` around us; or else the host's choice; or else the one beside this code.
std::string recorder_path() {
  void* preload = dlsym(RTLD_DEFAULT, "borescope_preload_stand_down");
  if (preload == nullptr && chosen_recorder != nullptr) return *chosen_recorder;
  Dl_info found = {};
  dladdr(preload != nullptr ? preload : &chosen_recorder, &found);
  const std::string neighbour = found.dli_fname != nullptr ? found.dli_fname : "";
  return neighbour.substr(0, neighbour.rfind('/') + 1) + kRecorderLibraryFile;
}

const RecorderLibrary* load_recorder() {
  void* file = dlopen(recorder_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* library = file ? dlsym(file, BORESCOPE_NAME_OF(BORESCOPE_RECORDER_LIBRARY)) : nullptr;
  if (library == nullptr) note_wasm_limit(std::string("cannot load the recorder: ") + dlerror());
  return static_cast<const RecorderLibrary*>(library);
}

[[maybe_unused]] bool install_wasm_recorder(v8::Isolate* isolate, v8::Local<v8::Context> context) {
  static const RecorderLibrary* const library = load_recorder();
  if (library == nullptr) return true;
  v8::Local<v8::Value> script;
  v8::Local<v8::Object> natives;
  if (!run_hidden_script(context, "borescope:wasm", library->script).ToLocal(&script) ||
      !script->IsFunction() || !make_wasm_natives(context, *library).ToLocal(&natives)) {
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

void choose_wasm_recorder(const char* path) {
  if (path != nullptr) chosen_recorder = new std::string(path);
}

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
