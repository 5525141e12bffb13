#include "probes/wasm/natives.h"

#include <v8.h>

#include <cstring>
#include <mutex>
#include <set>
#include <string>

#include "core/record/recorder.h"
#include "core/record/wasm_log_limit.h"
#include "probes/v8/isolate_probe.h"
#include "probes/wasm/native_calls.h"

namespace borescope::probe {
namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;
using v8::Local;

// As in core/recording/host_log.h, which a host's build does not see.
constexpr const char* kLogPrefix = "host-log-";
constexpr const char* kLimitPrefix = "Wasm not recorded: ";
constexpr std::uint64_t kNanosecondsPerTick = 100;

constinit std::atomic<const RecorderLibrary*> recorder_library = nullptr;

Local<v8::String> to_string(v8::Isolate* isolate, std::string_view text) {
  return v8::String::NewFromUtf8(isolate, text.data(), v8::NewStringType::kNormal,
                                 static_cast<int>(text.size()))
      .FromMaybe(v8::String::Empty(isolate));
}

Local<v8::ArrayBuffer> to_buffer(v8::Isolate* isolate, std::string_view bytes) {
  const Local<v8::ArrayBuffer> buffer = v8::ArrayBuffer::New(isolate, bytes.size());
  if (!bytes.empty()) std::memcpy(buffer->Data(), bytes.data(), bytes.size());
  return buffer;
}

std::string text_of(v8::Isolate* isolate, Local<v8::Value> value) {
  const v8::String::Utf8Value text(isolate, value);
  return {*text, static_cast<std::size_t>(text.length())};
}

std::uint64_t number_of(Local<v8::Value> value) {
  return static_cast<std::uint64_t>(value.As<v8::Number>()->Value());
}

void define(v8::Isolate* isolate, Local<v8::Object> object, const char* name,
            Local<v8::Value> value) {
  (void)object->CreateDataProperty(isolate->GetCurrentContext(), to_string(isolate, name), value)
      .IsJust();
}

void new_id(Call call) {
  call.GetReturnValue().Set(static_cast<double>(record::new_id()));
}

void open_log(Call call) {
  const std::uint64_t id = record::new_id();
  const std::string name = kLogPrefix + std::to_string(id);
  record::emit_now(record::Event::kAttachment, {record::intern(name), id});
  call.GetReturnValue().Set(static_cast<double>(id));
}

void reserve_page(Call call) {
  char* page =
      record::reserve_string(number_of(call[0]), number_of(call[1]), record::kMaxTextBytes);
  if (page == nullptr) return;
  call.GetReturnValue().Set(v8::ArrayBuffer::New(
      call.GetIsolate(),
      v8::ArrayBuffer::NewBackingStore(page, record::kMaxTextBytes, v8::BackingStore::EmptyDeleter,
                                       nullptr)));
}

void note_limit(Call call) {
  note_wasm_limit(text_of(call.GetIsolate(), call[0]));
}

void read_clock(Call call) {
  const std::uint64_t ticks = record::now() / kNanosecondsPerTick;
  call.GetReturnValue().Set(static_cast<double>(ticks));
}

void to_utf8(Call call) {
  call.GetReturnValue().Set(to_buffer(call.GetIsolate(), text_of(call.GetIsolate(), call[0])));
}

void hash(Call call) {
  const Local<v8::ArrayBuffer> buffer = call[0].As<v8::ArrayBuffer>();
  const RecorderLibrary::Bytes bytes{static_cast<char*>(buffer->Data()), buffer->ByteLength()};
  call.GetReturnValue().Set(
      v8::BigInt::NewFromUnsigned(call.GetIsolate(), recorder_library.load()->hash(bytes)));
}

void is_module(Call call) {
  call.GetReturnValue().Set(call[0]->IsWasmModuleObject());
}

void is_error(Call call) {
  call.GetReturnValue().Set(call[0]->IsNativeError());
}

void recorder_of(Call call) {
  Local<v8::Context> context;
  Local<v8::Value> recorder;
  if (call[0].As<v8::Object>()->GetCreationContext().ToLocal(&context) &&
      context->Global()
          ->GetPrivate(context, wasm_recorder_key(call.GetIsolate()))
          .ToLocal(&recorder)) {
    call.GetReturnValue().Set(recorder);
  }
}

void caller_script(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  const Local<v8::StackTrace> stack = v8::StackTrace::CurrentStackTrace(isolate, 1);
  Local<v8::String> name;
  if (stack->GetFrameCount() > 0) name = stack->GetFrame(isolate, 0)->GetScriptName();
  call.GetReturnValue().Set(name.IsEmpty() ? v8::String::Empty(isolate) : name);
}

void peek(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  const Local<v8::Promise> promise = call[0].As<v8::Promise>();
  const Local<v8::Object> result = v8::Object::New(isolate);
  constexpr const char* kStates[] = {"pending", "fulfilled", "rejected"};
  define(isolate, result, "state", to_string(isolate, kStates[promise->State()]));
  if (promise->State() != v8::Promise::kPending)
    define(isolate, result, "value", promise->Result());
  call.GetReturnValue().Set(result);
}

// The recorder's own promises would lead `why` away from the program's.
void untrack(Call call) {
  IsolateProbe* probe = probe_of(call.GetIsolate());
  if (probe == nullptr || !probe->promises) return;
  PromiseTable& table = probe->promises->table;
  if (Tracked* tracked = table.find(call[0].As<v8::Promise>())) {
    table.remove(*tracked, /*on_timeline=*/false);
  }
}

void attach_once(const std::string& name, std::string_view bytes) {
  static constinit std::mutex mutex;
  // Never destroyed, because a worker may still run while the process exits.
  static auto* attached = new std::set<std::string>;
  // Held throughout, so that no other thread's log can name a module that is half written.
  const std::lock_guard lock(mutex);
  if (!attached->insert(name).second) return;
  const std::uint64_t id = record::new_id();
  record::write_string(id, 0, bytes);
  record::emit_now(record::Event::kAttachment, {record::intern(name), id});
}

void prepare(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  v8::CompiledWasmModule compiled = call[0].As<v8::WasmModuleObject>()->GetCompiledModule();
  const auto wire = compiled.GetWireBytesRef();
  const RecorderLibrary::Bytes bytes{reinterpret_cast<const char*>(wire.data()), wire.size()};
  auto answer = [&](const RecorderLibrary::Plan& plan) {
    const auto view = [](RecorderLibrary::Bytes it) { return std::string_view(it.data, it.size); };
    attach_once(std::string(view(plan.attachment)), view(bytes));
    const Local<v8::Object> result = v8::Object::New(isolate);
    define(isolate, result, "json", to_string(isolate, view(plan.json)));
    define(isolate, result, "rewritten", to_buffer(isolate, view(plan.rewritten)));
    define(isolate, result, "bridge", to_buffer(isolate, view(plan.bridge)));
    call.GetReturnValue().Set(result);
  };
  recorder_library.load()->plan(
      bytes, [](const auto& plan, void* to) { (*static_cast<decltype(answer)*>(to))(plan); },
      &answer);
}

}  // namespace

Local<v8::Private> wasm_recorder_key(v8::Isolate* isolate) {
  return v8::Private::ForApi(isolate, to_string(isolate, "borescope.recorder"));
}

void note_wasm_limit(std::string_view reason) {
  record::note_limit(std::string(kLimitPrefix).append(reason));
}

v8::MaybeLocal<v8::Object> make_wasm_natives(Local<v8::Context> context,
                                             const RecorderLibrary& library) {
  recorder_library = &library;
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const Local<v8::ObjectTemplate> shape = v8::ObjectTemplate::New(isolate);
  shape->SetInternalFieldCount(1);
  Local<v8::Object> natives;
  if (!shape->NewInstance(context).ToLocal(&natives)) return {};

  constexpr std::pair<const char*, v8::FunctionCallback> kFunctions[] = {
      {"newId", new_id},
      {"openLog", open_log},
      {"reservePage", reserve_page},
      {"noteLimit", note_limit},
      {"now", read_clock},
      {"toUtf8", to_utf8},
      {"hash", hash},
      {"isModule", is_module},
      {"isError", is_error},
      {"peek", peek},
      {"untrack", untrack},
      {"callerScript", caller_script},
      {"recorderOf", recorder_of},
      {"prepare", prepare},
      {"setControl", set_control},
      {"doubleStack", double_stack},
      {"call", call_watched},
      {"enter", enter_wasm},
      {"callApart", call_apart},
      {"makeFunction", make_function}};
  for (const auto& [name, callback] : kFunctions) {
    Local<v8::Function> function;
    if (!v8::Function::New(context, callback, natives).ToLocal(&function)) return {};
    define(isolate, natives, name, function);
  }
  define(isolate, natives, "pageBytes", v8::Number::New(isolate, record::kMaxTextBytes));
  define(isolate, natives, "limitBytes", v8::Number::New(isolate, record::wasm_log_limit_bytes()));
  define(isolate, natives, "hasMultiMemory", v8::Boolean::New(isolate, V8_MAJOR_VERSION >= 12));
  define(isolate, natives, "thrown", v8::Undefined(isolate));
  return natives;
}

}  // namespace borescope::probe
