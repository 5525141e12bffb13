// A host that links the probe library, and has a tracing controller and a promise hook of its own.
//
//   linked_host hooks|late-start|stuck [SPOOL]

#include <borescope/probe.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>

namespace {

constexpr const char* kScript =
    "(async () => {\n"
    "  await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));\n"
    "  for (let round = 0; round < 10; round++) await round;\n"
    "})()";
constexpr const char* kStuckScript = "(async () => {\n  await 0;\n  block();\n})()";

int hook_calls = 0;

// It wants one category that Borescope records too, and those of the collector, which it does not.
class CountingController : public v8::TracingController {
 public:
  const std::uint8_t* GetCategoryGroupEnabled(const char* name) override {
    return &flags_[std::strcmp(name, "v8.wasm") == 0 ? 1 : std::strstr(name, "v8.gc") ? 2 : 0];
  }

  std::uint64_t AddTraceEvent(char, const std::uint8_t* flag, const char* name, const char*,
                              std::uint64_t, std::uint64_t, std::int32_t, const char**,
                              const std::uint8_t*, const std::uint64_t*,
                              std::unique_ptr<v8::ConvertableToTraceFormat>*, unsigned) override {
    unwanted += flag != &flags_[1] && flag != &flags_[2];
    compiles += std::strcmp(name, "wasm.AsyncCompile") == 0;
    others += flag == &flags_[2];
    return reinterpret_cast<std::uintptr_t>(name);
  }

  void UpdateTraceEventDuration(const std::uint8_t*, const char* name,
                                std::uint64_t handle) override {
    unwanted += handle != reinterpret_cast<std::uintptr_t>(name);
    compiles_ended += std::strcmp(name, "wasm.AsyncCompile") == 0;
  }

  std::atomic<int> unwanted = 0;
  std::atomic<int> compiles = 0;
  std::atomic<int> compiles_ended = 0;
  std::atomic<int> others = 0;

 private:
  const std::uint8_t flags_[3] = {0, 1, 1};
};

// The watchdog starts from here, so that it never finds the host still on its way.
[[gnu::noinline]] void block_for_ever(const v8::FunctionCallbackInfo<v8::Value>&) {
  std::thread([] {
    if (borescope::capture_state()) std::raise(SIGKILL);
    std::_Exit(3);
  }).detach();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait(lock, [] { return false; });
}

void run_to_the_end(v8::Platform* platform, v8::Isolate* isolate, v8::Local<v8::Context> context,
                    const char* source) {
  const v8::Local<v8::String> text = v8::String::NewFromUtf8(isolate, source).ToLocalChecked();
  hook_calls = 0;
  const v8::Local<v8::Value> result =
      borescope::run_script(context, v8::Script::Compile(context, text).ToLocalChecked())
          .ToLocalChecked();
  while (result.As<v8::Promise>()->State() == v8::Promise::kPending) {
    borescope::pump(platform, isolate, v8::platform::MessageLoopBehavior::kWaitForWork);
    isolate->PerformMicrotaskCheckpoint();
  }
  std::printf("hook calls: %d\n", hook_calls);
}

void count_call(v8::PromiseHookType, v8::Local<v8::Promise>, v8::Local<v8::Value>) {
  ++hook_calls;
}

void use_isolate(v8::Platform* platform, v8::Isolate* isolate, const char* source) {
  const v8::Isolate::Scope entered(isolate);
  const v8::HandleScope handles(isolate);
  const v8::Local<v8::Context> context = v8::Context::New(isolate);
  const v8::Context::Scope in_context(context);
  context->Global()
      ->Set(context, v8::String::NewFromUtf8Literal(isolate, "block"),
            v8::Function::New(context, block_for_ever).ToLocalChecked())
      .Check();
  for (int round = 0; round < 2; ++round) {
    borescope::attach(isolate, count_call);
    run_to_the_end(platform, isolate, context, source);
    borescope::detach(isolate);
    run_to_the_end(platform, isolate, context, source);
    isolate->LowMemoryNotification();
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const std::string mode = argv[1];
  const borescope::Options options = {
      .spool_path = argv[2], .log = [](const char* message) { std::printf("log: %s\n", message); }};
  if (mode != "late-start") borescope::start(options);

  auto* controller = new CountingController;
  const auto platform = v8::platform::NewDefaultPlatform(
      2, v8::platform::IdleTaskSupport::kDisabled, v8::platform::InProcessStackDumping::kDisabled,
      std::unique_ptr<v8::TracingController>(controller));
  const auto traced = borescope::wrap_platform(platform.get());
  v8::V8::InitializePlatform(traced.get());
  v8::V8::Initialize();
  if (mode == "late-start") borescope::start(options);

  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator_shared.reset(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate* isolate = v8::Isolate::New(parameters);
  use_isolate(platform.get(), isolate, mode == "stuck" ? kStuckScript : kScript);
  v8::platform::NotifyIsolateShutdown(platform.get(), isolate);
  isolate->Dispose();
  v8::V8::Dispose();
  v8::V8::DisposePlatform();
  std::printf("compiles: %d, ended: %d, unwanted: %d, saw others: %d\n",
              controller->compiles.load(), controller->compiles_ended.load(),
              controller->unwanted.load(), controller->others > 0);
}
