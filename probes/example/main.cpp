// A complete V8 host, with `console.log`, `setTimeout` and a correct event loop.
//
//   example SCRIPT [SPOOL]
//
// It records to SPOOL, Wasm included, or to the trace of a `borescope run` around it.

#include <borescope/probe.h>

#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;

struct Host {
  v8::Platform* platform = nullptr;  // The default platform, which is the one to pump.
  std::shared_ptr<v8::TaskRunner> tasks;
  int timers = 0;
  bool failed = false;
};

Host& host_of(v8::Isolate* isolate) {
  return *static_cast<Host*>(isolate->GetData(0));
}

// The part to copy.
void run_event_loop(v8::Isolate* isolate) {
  using v8::platform::MessageLoopBehavior;
  Host& host = host_of(isolate);
  for (;;) {
    // Tasks only resolve promises. Their reactions run here, outside any call from JavaScript.
    isolate->PerformMicrotaskCheckpoint();
    if (host.failed) return;
    // An empty queue is not the end: a Wasm compile on another thread has yet to post its result.
    // But to wait when nothing will post a task is to wait for ever.
    const bool more_will_come = isolate->HasPendingBackgroundTasks() || host.timers > 0;
    const MessageLoopBehavior behavior =
        more_will_come ? MessageLoopBehavior::kWaitForWork : MessageLoopBehavior::kDoNotWait;
    if (!borescope::pump(host.platform, isolate, behavior)) return;
  }
}

// A timer is a task of V8's own queue, so that one wait covers both. Other threads of a host wake
// the loop in the same way, by posting to `tasks`.
class Timer : public v8::Task {
 public:
  Timer(v8::Isolate* isolate, v8::Local<v8::Function> callback)
      : isolate_(isolate), callback_(isolate, callback) {
    ++host_of(isolate).timers;
  }

  void Run() override {
    --host_of(isolate_).timers;
    const v8::HandleScope handles(isolate_);
    const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
    // An exception goes to report_error().
    callback_.Get(isolate_)->Call(context, context->Global(), 0, nullptr).IsEmpty();
  }

 private:
  v8::Isolate* isolate_;
  v8::Global<v8::Function> callback_;
};

void set_timeout(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  if (!call[0]->IsFunction() || !call[1]->IsUint32()) {
    isolate->ThrowError("setTimeout takes a function and whole milliseconds");
    return;
  }
  host_of(isolate).tasks->PostDelayedTask(
      std::make_unique<Timer>(isolate, call[0].As<v8::Function>()),
      call[1].As<v8::Uint32>()->Value() / 1000.0);
}

void print_line(Call call) {
  const v8::String::Utf8Value text(call.GetIsolate(), call[0]);
  if (!*text) return;
  borescope::note_console(*text);
  std::puts(*text);
}

void report_error(v8::Local<v8::Message> message, v8::Local<v8::Value>) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::String::Utf8Value text(isolate, message->Get());
  borescope::note_error(*text);
  std::fprintf(stderr, "%s\n", *text);
  host_of(isolate).failed = true;
}

void run(v8::Isolate* isolate, const char* path, const std::string& source) {
  const v8::HandleScope handles(isolate);
  const v8::Local<v8::Context> context = v8::Context::New(isolate);
  const v8::Context::Scope in_context(context);
  const auto string = [&](const char* text) {
    return v8::String::NewFromUtf8(isolate, text).ToLocalChecked();
  };
  const auto define = [&](v8::Local<v8::Value> on, const char* name, v8::FunctionCallback body) {
    const v8::Local<v8::Function> function = v8::Function::New(context, body).ToLocalChecked();
    on.As<v8::Object>()->Set(context, string(name), function).Check();
  };
  define(context->Global(), "setTimeout", set_timeout);
  define(context->Global()->Get(context, string("console")).ToLocalChecked(), "log", print_line);

#if V8_MAJOR_VERSION * 100 + V8_MINOR_VERSION >= 1204
  v8::ScriptOrigin origin(string(path));
#else
  v8::ScriptOrigin origin(isolate, string(path));
#endif
  v8::Local<v8::Script> script;
  if (!v8::Script::Compile(context, string(source.c_str()), &origin).ToLocal(&script)) return;
  if (!borescope::run_script(context, script).IsEmpty()) run_event_loop(isolate);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::fputs("usage: example SCRIPT [SPOOL]\n", stderr);
    return 2;
  }
  const std::ifstream file(argv[1]);
  if (!file) {
    std::perror(argv[1]);
    return 2;
  }
  std::ostringstream source;
  source << file.rdbuf();

  borescope::start({.spool_path = argv[2], .record_wasm = true});
  const auto platform = v8::platform::NewDefaultPlatform();
  const auto traced = borescope::wrap_platform(platform.get());
  v8::V8::InitializeICUDefaultLocation(argv[0]);
  v8::V8::InitializePlatform(traced.get());
  v8::V8::Initialize();

  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator_shared.reset(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate* isolate = v8::Isolate::New(parameters);
  // Tasks that are posted through the wrapper show on the timeline.
  Host host{.platform = platform.get(), .tasks = traced->GetForegroundTaskRunner(isolate)};
  {
    const v8::Isolate::Scope entered(isolate);
    isolate->SetData(0, &host);
    isolate->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
    isolate->AddMessageListener(report_error);
    borescope::attach(isolate);
    run(isolate, argv[1], source.str());
    borescope::detach(isolate);
  }
  // This destroys the timers that never fired, while their isolate is still there.
  v8::platform::NotifyIsolateShutdown(platform.get(), isolate);
  isolate->Dispose();
  v8::V8::Dispose();
  v8::V8::DisposePlatform();
  return host.failed ? 1 : 0;
}
