// A bare V8 host, with the event loops that embedders write.

#include <charconv>
#include <cstdio>
#include <map>
#include <span>
#include <thread>

#include "borescope/probe.h"
#include "probes/shell/host.h"
#include "probes/shell/inspector.h"
#include "probes/v8/context_hooks.h"

namespace borescope::shell {
namespace {

using namespace std::chrono_literals;
using v8::platform::MessageLoopBehavior;

struct Loop {
  bool pump_once(MessageLoopBehavior behavior = MessageLoopBehavior::kDoNotWait) {
    if (!pump(platform, isolate, behavior)) return false;
    // A task calls no JavaScript itself, so V8 runs no microtasks after it.
    isolate->PerformMicrotaskCheckpoint();
    host.report_rejections();
    return true;
  }

  void drain() {
    while (pump_once()) continue;
  }

  void fire_timers() {
    host.fire_due_timers();
    host.report_rejections();
  }

  bool has_work() const { return isolate->HasPendingBackgroundTasks() || host.next_timer(); }

  // Never pumps. It only stays until V8's worker threads have gone quiet.
  void none() {
    for (std::clock_t before = 0, after = std::clock(); after - before > CLOCKS_PER_SEC / 1000;) {
      std::this_thread::sleep_for(50ms);
      before = std::exchange(after, std::clock());
    }
  }

  void wait() {
    for (;;) pump_once(MessageLoopBehavior::kWaitForWork);
  }

  void tick() {
    do {
      std::this_thread::sleep_for(50ms);
      drain();
      fire_timers();
    } while (!host.failed() && has_work());
  }

  void complete() {
    for (drain(); !host.failed() && has_work(); drain()) {
      if (!host.next_timer()) {
        pump_once(MessageLoopBehavior::kWaitForWork);
        continue;
      }
      // A pump cannot wait for a task and a time at once, so a short nap stands in for that.
      std::this_thread::sleep_until(std::min(*host.next_timer(), Clock::now() + 5ms));
      fire_timers();
    }
  }

  v8::Platform* platform;
  v8::Isolate* isolate;
  Host& host;
};

using Policy = void (Loop::*)();

void define_arguments(v8::Isolate* isolate, v8::Local<v8::Context> context, char** arguments) {
  const v8::Local<v8::Array> list = v8::Array::New(isolate);
  for (; *arguments; ++arguments) {
    list->Set(context, list->Length(),
              v8::String::NewFromUtf8(isolate, *arguments).ToLocalChecked())
        .Check();
  }
  context->Global()
      ->Set(context, v8::String::NewFromUtf8Literal(isolate, "scriptArgs"), list)
      .Check();
}

// Of "--inspect" or "--inspect=PORT".
std::optional<std::uint16_t> inspector_port(std::string_view option) {
  constexpr std::string_view kPrefix = "--inspect=";
  if (option == "--inspect") return 9229;
  if (!option.starts_with(kPrefix)) return {};
  std::uint16_t port = 0;
  const char* const last = option.data() + option.size();
  const auto [end, error] = std::from_chars(option.data() + kPrefix.size(), last, port);
  return error == std::errc() && end == last ? std::optional(port) : std::nullopt;
}

bool run(v8::Platform* platform, v8::Isolate* isolate, Policy policy,
         std::optional<std::uint16_t> port, char** script_and_arguments) {
  const v8::Isolate::Scope entered(isolate);
  const v8::HandleScope handles(isolate);
  attach(isolate);
  Host host(isolate);
  const v8::Context::Scope in_context(host.context());
  define_arguments(isolate, host.context(), script_and_arguments + 1);
  std::shared_ptr<void> inspector;
  try {
    if (port) inspector = serve_inspector(platform, host.context(), *port, script_and_arguments[0]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cannot serve the inspector on port %d: %s\n", *port, error.what());
    detach(isolate);
    return false;
  }
  host.run_file(script_and_arguments[0]);
  host.report_rejections();
  Loop loop{platform, isolate, host};
  if (!host.failed()) (loop.*policy)();
  detach(isolate);
  return !host.failed();
}

}  // namespace
}  // namespace borescope::shell

int main(int argc, char** argv) {
  using borescope::shell::Loop;
  const std::map<std::string_view, borescope::shell::Policy> policies = {
      {"none", &Loop::none},
      {"drain", &Loop::drain},
      {"wait", &Loop::wait},
      {"tick", &Loop::tick},
      {"complete", &Loop::complete}};
  const std::optional<std::uint16_t> port =
      borescope::shell::inspector_port(argc > 1 ? argv[1] : "");
  const std::span<char*> words(argv + (port ? 2 : 1), argv + argc);
  if (words.size() < 2 || !policies.contains(words[0])) {
    std::fputs(
        "usage: borescope-shell [--inspect[=PORT]] none|drain|wait|tick|complete SCRIPT [ARG...]\n",
        stderr);
    return 2;
  }

  const auto platform = v8::platform::NewDefaultPlatform();
  const auto traced = borescope::wrap_platform(platform.get());
  v8::V8::InitializeICUDefaultLocation(argv[0]);
  v8::V8::InitializePlatform(traced.get());
  v8::V8::Initialize();
  v8::Isolate::CreateParams parameters;
  parameters.array_buffer_allocator_shared.reset(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate* isolate = v8::Isolate::New(parameters);
  const bool succeeded = run(platform.get(), isolate, policies.at(words[0]), port, &words[1]);
  v8::platform::NotifyIsolateShutdown(platform.get(), isolate);
  isolate->Dispose();
  v8::V8::Dispose();
  v8::V8::DisposePlatform();
  return succeeded ? 0 : 1;
}
