// A V8 host that knows nothing of Borescope, and makes the mistake that its argument names.

#include <libplatform/libplatform.h>
#include <poll.h>
#include <v8.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;
using v8::platform::MessageLoopBehavior;

v8::Platform* platform;
v8::Isolate* isolate;
v8::Global<v8::Promise::Resolver>* pending_request;

constexpr const char* kCompile = R"(async function start() {
  await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
  print('instantiated');
})";

constexpr const char* kRequest = R"(async function start() {
  const answer = await request();
  print(answer);
})";

v8::Local<v8::String> text(const std::string& characters) {
  return v8::String::NewFromUtf8(isolate, characters.c_str()).ToLocalChecked();
}

void evaluate(const std::string& functions, const std::string& statement = "start();") {
  const v8::Local<v8::Context> context = isolate->GetCurrentContext();
  v8::ScriptOrigin origin(text("embedded.js"));
  v8::Script::Compile(context, text(functions + "\n" + statement), &origin)
      .ToLocalChecked()
      ->Run(context)
      .ToLocalChecked();
}

void print(Call call) {
  std::puts(*v8::String::Utf8Value(isolate, call[0]));
  std::fflush(stdout);
}

void request(Call call) {
  const auto resolver = v8::Promise::Resolver::New(isolate->GetCurrentContext()).ToLocalChecked();
  pending_request = new v8::Global<v8::Promise::Resolver>(isolate, resolver);
  call.GetReturnValue().Set(resolver->GetPromise());
}

void answer_request() {
  const v8::Local<v8::Promise::Resolver> resolver = pending_request->Get(isolate);
  resolver->Resolve(resolver->GetCreationContextChecked(), text("answered")).Check();
}

void nap(int milliseconds) {
  poll(nullptr, 0, milliseconds);
}

void sleep_until_settled(Call call) {
  while (call[0].As<v8::Promise>()->State() == v8::Promise::kPending) nap(5);
}

void pump_until_settled(Call call) {
  while (call[0].As<v8::Promise>()->State() == v8::Promise::kPending) {
    v8::platform::PumpMessageLoop(platform, isolate);
    nap(5);
  }
}

void pump_to_the_end() {
  while (isolate->HasPendingBackgroundTasks()) {
    v8::platform::PumpMessageLoop(platform, isolate, MessageLoopBehavior::kWaitForWork);
    isolate->PerformMicrotaskCheckpoint();
  }
}

void makes_no_mistake() {
  evaluate(kCompile);
  pump_to_the_end();
}

void never_pumps() {
  evaluate(kCompile);
  nap(500);
}

void sleeps_in_its_own_loop() {
  v8::platform::PumpMessageLoop(platform, isolate);
  evaluate(kCompile);
  for (;;) nap(-1);
}

void exits_early() {
  evaluate(kCompile);
  std::_Exit(0);
}

void skips_the_checkpoint() {
  isolate->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  evaluate(kRequest);
  answer_request();
}

void idles_without_a_checkpoint() {
  skips_the_checkpoint();
  for (;;) nap(-1);
}

void pumps_without_a_checkpoint() {
  isolate->SetMicrotasksPolicy(v8::MicrotasksPolicy::kExplicit);
  evaluate(kCompile);
  while (isolate->HasPendingBackgroundTasks()) {
    v8::platform::PumpMessageLoop(platform, isolate, MessageLoopBehavior::kWaitForWork);
  }
}

void sleeps_in_a_callback() {
  evaluate(kCompile, "sleepUntilSettled(start());");
}

void pumps_in_a_callback() {
  evaluate(kCompile, "pumpUntilSettled(start());");
}

void answer_from_another_thread() {
  const v8::Locker locker(isolate);
  const v8::Isolate::Scope entered(isolate);
  const v8::HandleScope handles(isolate);
  answer_request();
}

void waits_with_the_lock() {
  evaluate(kRequest);
  std::thread(answer_from_another_thread).join();
}

void parks() {
  evaluate(kRequest);
  for (;;) v8::platform::PumpMessageLoop(platform, isolate, MessageLoopBehavior::kWaitForWork);
}

void run_in_a_context(void (*mistake)()) {
  const v8::Locker locker(isolate);
  const v8::Isolate::Scope entered(isolate);
  const v8::HandleScope handles(isolate);
  const v8::Local<v8::ObjectTemplate> global = v8::ObjectTemplate::New(isolate);
  global->Set(isolate, "print", v8::FunctionTemplate::New(isolate, print));
  global->Set(isolate, "request", v8::FunctionTemplate::New(isolate, request));
  global->Set(isolate, "sleepUntilSettled",
              v8::FunctionTemplate::New(isolate, sleep_until_settled));
  global->Set(isolate, "pumpUntilSettled", v8::FunctionTemplate::New(isolate, pump_until_settled));
  const v8::Context::Scope in_context(v8::Context::New(isolate, nullptr, global));
  mistake();
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> mistakes = {
      {"makes-no-mistake", makes_no_mistake},
      {"never-pumps", never_pumps},
      {"sleeps-in-its-own-loop", sleeps_in_its_own_loop},
      {"exits-early", exits_early},
      {"skips-the-checkpoint", skips_the_checkpoint},
      {"idles-without-a-checkpoint", idles_without_a_checkpoint},
      {"pumps-without-a-checkpoint", pumps_without_a_checkpoint},
      {"sleeps-in-a-callback", sleeps_in_a_callback},
      {"pumps-in-a-callback", pumps_in_a_callback},
      {"waits-with-the-lock", waits_with_the_lock},
      {"parks", parks}};
  if (count != 2 || !mistakes.contains(arguments[1])) return 2;

  const std::unique_ptr<v8::Platform> owned = v8::platform::NewDefaultPlatform();
  platform = owned.get();
  v8::V8::InitializePlatform(platform);
  v8::V8::Initialize();
  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator_shared.reset(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  isolate = v8::Isolate::New(parameters);
  run_in_a_context(mistakes.at(arguments[1]));
  v8::platform::NotifyIsolateShutdown(platform, isolate);
  isolate->Dispose();
  v8::V8::Dispose();
  v8::V8::DisposePlatform();
}
