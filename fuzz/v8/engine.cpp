#include "fuzz/v8/engine.h"

#include <libplatform/libplatform.h>
#include <v8.h>

#include <cstdlib>
#include <cstring>
#include <memory>

// V8 keeps much until the process ends.
extern "C" __attribute__((visibility("default"))) int __lsan_is_turned_off() {
  return 1;
}

namespace borescope::fuzz::engine {
namespace {

constexpr int kWorkerCount = 2;

constexpr const char* kHelpers = R"js((() => {
  let module;
  const list = (values) => [].concat(values ?? []).join(' ');
  return {
    validate: WebAssembly.validate,
    compile(bytes) { module = new WebAssembly.Module(bytes); },
    compileAsynchronously: WebAssembly.compile,
    compileStreaming: WebAssembly.compileStreaming,
    run(name) {
      let exports;
      let outcome;
      try {
        ({ exports } = new WebAssembly.Instance(module));
        outcome = ['returned', '', '', list(exports[name]())];
      } catch (error) {
        if (!exports) return ['failed to instantiate', String(error), '', '', ''];
        const offset = /wasm-function\[\d+\]:(0x\w+)/.exec(error.stack)?.[1] ?? '';
        outcome = error instanceof Error ? ['trapped', error.message, offset, ''] : ['threw', '', '', ''];
      }
      const memories = Object.values(exports).filter((each) => each instanceof WebAssembly.Memory);
      return [...outcome, list(exports.state()), ...memories.map((each) => new Uint8Array(each.buffer))];
    },
  };
})())js";

std::shared_ptr<v8::WasmStreaming> stream;

void on_streaming(const v8::FunctionCallbackInfo<v8::Value>& call) {
  stream = v8::WasmStreaming::Unpack(call.GetIsolate(), call.Data());
}

struct Host {
  Host() {
#if V8_MAJOR_VERSION >= 14
    // Its check against mixing both kinds of exception handling is a race between its threads.
    v8::V8::SetFlagsFromString("--wasm-allow-mixed-eh-for-testing");
#endif
    if (const char* flags = std::getenv("BORESCOPE_FUZZ_V8_FLAGS"))
      v8::V8::SetFlagsFromString(flags);
    v8::V8::InitializePlatform(platform);
    v8::V8::Initialize();
    v8::Isolate::CreateParams parameters;
    parameters.array_buffer_allocator = v8::ArrayBuffer::Allocator::NewDefaultAllocator();
    isolate = v8::Isolate::New(parameters);
    isolate->Enter();
    isolate->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
    isolate->SetWasmStreamingCallback(on_streaming);

    const v8::HandleScope handles(isolate);
    const v8::Local<v8::Context> context = v8::Context::New(isolate);
    context->Enter();
    const auto source = v8::String::NewFromUtf8(isolate, kHelpers).ToLocalChecked();
    const auto script = v8::Script::Compile(context, source).ToLocalChecked();
    helpers.Set(isolate, script->Run(context).ToLocalChecked().As<v8::Object>());
  }

  v8::Platform* platform = v8::platform::NewDefaultPlatform(kWorkerCount).release();
  v8::Isolate* isolate = nullptr;
  v8::Eternal<v8::Object> helpers;
};

// The handles of one request.
class Request {
 public:
  Request() : handles_(isolate_), caught_(isolate_) {}
  Request(const Request&) = delete;
  // Collections finish in foreground tasks.
  ~Request() { pump(); }

  v8::Local<v8::Value> buffer(std::string_view bytes) const {
    const auto buffer = v8::ArrayBuffer::New(isolate_, bytes.size());
    if (!bytes.empty()) std::memcpy(buffer->Data(), bytes.data(), bytes.size());
    return buffer;
  }

  v8::Local<v8::Value> string(const char* text) const {
    return v8::String::NewFromUtf8(isolate_, text).ToLocalChecked();
  }

  std::string text(v8::Local<v8::Value> value) const {
    if (!value->IsUint8Array()) return *v8::String::Utf8Value(isolate_, value);
    std::string bytes(value.As<v8::Uint8Array>()->ByteLength(), '\0');
    value.As<v8::Uint8Array>()->CopyContents(bytes.data(), bytes.size());
    return bytes;
  }

  v8::Local<v8::Value> member(v8::Local<v8::Value> object, v8::Local<v8::Value> key) const {
    return object.As<v8::Object>()->Get(isolate_->GetCurrentContext(), key).ToLocalChecked();
  }

  std::vector<std::string> texts(v8::Local<v8::Value> array) const {
    std::vector<std::string> items;
    for (std::uint32_t index = 0; index < array.As<v8::Array>()->Length(); ++index) {
      items.push_back(text(member(array, v8::Integer::NewFromUnsigned(isolate_, index))));
    }
    return items;
  }

  v8::MaybeLocal<v8::Value> call(const char* helper, v8::Local<v8::Value> argument) const {
    const auto function = member(host().helpers.Get(isolate_), string(helper)).As<v8::Function>();
    return function->Call(isolate_->GetCurrentContext(), v8::Undefined(isolate_), 1, &argument);
  }

  std::string exception() const { return text(caught_.Exception()); }

  void pump() const {
    do {
      isolate_->PerformMicrotaskCheckpoint();
    } while (v8::platform::PumpMessageLoop(host().platform, isolate_));
  }

  Verdict settle(v8::Local<v8::Promise> promise) const {
    for (pump(); promise->State() == v8::Promise::kPending; pump()) {
      if (!isolate_->HasPendingBackgroundTasks()) return {Verdict::Kind::kUnsettled};
      v8::platform::PumpMessageLoop(host().platform, isolate_,
                                    v8::platform::MessageLoopBehavior::kWaitForWork);
    }
    if (promise->State() == v8::Promise::kFulfilled) return {};
    return {Verdict::Kind::kInvalid, text(promise->Result())};
  }

 private:
  static const Host& host() {
    static const Host instance;
    return instance;
  }

  v8::Isolate* const isolate_ = host().isolate;
  v8::HandleScope handles_;
  v8::TryCatch caught_;
};

}  // namespace

std::string Verdict::describe() const {
  if (kind == Kind::kUnsettled) return "its promise never settled";
  return kind == Kind::kValid ? "valid" : message;
}

std::string Verdict::reason() const {
  std::string text = message.substr(0, message.rfind(" @+"));
  for (const std::string_view lead : {"(): ", " failed: "}) {
    if (const auto at = text.find(lead); at != std::string::npos) text.erase(0, at + lead.size());
  }
  return text;
}

std::optional<std::uint32_t> Verdict::offset() const {
  const std::size_t mark = message.rfind("@+");
  if (mark == std::string::npos) return std::nullopt;
  return std::strtoul(&message[mark + 2], nullptr, 10);
}

bool validate(std::string_view bytes) {
  const Request request;
  return request.call("validate", request.buffer(bytes)).ToLocalChecked()->IsTrue();
}

Verdict compile(std::string_view bytes) {
  const Request request;
  if (!request.call("compile", request.buffer(bytes)).IsEmpty()) return {};
  return {Verdict::Kind::kInvalid, request.exception()};
}

Verdict compile_asynchronously(std::string_view bytes) {
  const Request request;
  auto promise = request.call("compileAsynchronously", request.buffer(bytes));
  return request.settle(promise.ToLocalChecked().As<v8::Promise>());
}

Verdict compile_streaming(std::string_view bytes, std::span<const Chunk> chunks) {
  const Request request;
  const auto promise = request.call("compileStreaming", request.string("")).ToLocalChecked();
  request.pump();
  for (const Chunk& chunk : chunks) {
    // A copy that is freed at once shows a decoder that keeps the pointer.
    const std::vector<std::uint8_t> piece(bytes.begin(), bytes.begin() + chunk.size);
    bytes.remove_prefix(chunk.size);
    stream->OnBytesReceived(piece.data(), piece.size());
    if (chunk.pumps) request.pump();
  }
  // Its parameter differs between versions, and in each this declines a cached module.
  stream->Finish({});
  stream.reset();
  return request.settle(promise.As<v8::Promise>());
}

Run run(const std::string& name) {
  const Request request;
  std::vector<std::string> parts =
      request.texts(request.call("run", request.string(name.c_str())).ToLocalChecked());
  Run run{.ending = parts[0], .message = parts[1], .results = parts[3], .state = parts[4]};
  if (!parts[2].empty()) run.trap_offset = std::strtoul(parts[2].c_str(), nullptr, 16);
  run.memories.assign(std::move_iterator(parts.begin() + 5), std::move_iterator(parts.end()));
  return run;
}

}  // namespace borescope::fuzz::engine
