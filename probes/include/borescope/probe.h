#pragma once

// Borescope's probes, for a program that embeds V8:
//
//   auto platform = v8::platform::NewDefaultPlatform();
//   auto traced = borescope::wrap_platform(platform.get());
//   v8::V8::InitializePlatform(traced.get());
//   borescope::attach(isolate);
//   borescope::run_script(context, script);
//   while (borescope::pump(platform.get(), isolate)) {}
//   borescope::detach(isolate);
//
// While nothing records, each of these does only what V8 would have done. None throws.

#include <libplatform/libplatform.h>
#include <v8-version.h>
#include <v8.h>

#include <cstdint>
#include <memory>

#if V8_MAJOR_VERSION * 100 + V8_MINOR_VERSION < 1103
#error "Borescope needs V8 11.3 or later"
#endif

#define BORESCOPE_API __attribute__((visibility("default")))

namespace borescope {

enum class Promises : std::uint32_t { kOff, kWaits, kAll };

struct Options {
  // Where to record when the program does not run under `borescope run`. Any command opens it.
  const char* spool_path = nullptr;
  // Takes the rare message, such as that the disk is full. Standard error by default.
  void (*log)(const char* message) = nullptr;
  std::uint64_t max_bytes = 64 << 20;
  // The largest heap that is searched for who holds a resolver. Zero searches none.
  std::uint64_t snapshot_limit_bytes = 128 << 20;
  Promises promises = Promises::kWaits;
};

// Begins to record, and says whether it does. Only the first call counts, and wrap_platform() and
// attach() make it with no options if the host has not.
BORESCOPE_API bool start(const Options& options = {});

// A platform for V8::InitializePlatform that records every task. `host` must outlive it.
BORESCOPE_API std::unique_ptr<v8::Platform> wrap_platform(v8::Platform* host);

// Records an isolate's promises, microtask drains and collections. V8 has room for one promise
// hook, so a host passes its own here. Call both while holding the isolate, and detach() before
// disposing of it.
BORESCOPE_API void attach(v8::Isolate* isolate, v8::PromiseHook host_hook = nullptr);
BORESCOPE_API void detach(v8::Isolate* isolate);

// Records a context's Wasm compile jobs. run_script() calls it.
BORESCOPE_API void observe(v8::Local<v8::Context> context);

// Script::Run, recorded. If the result is a promise, `borescope why` expects it to settle.
BORESCOPE_API v8::MaybeLocal<v8::Value> run_script(v8::Local<v8::Context> context,
                                                   v8::Local<v8::Script> script);

// Records what a host's `console.log` printed.
BORESCOPE_API void note_console(const char* text, bool is_error = false);
// Records an exception that nothing caught, or a rejection that nothing handled.
BORESCOPE_API void note_error(const char* text, bool is_rejection = false);

using PumpFunction = bool (*)(v8::Platform*, v8::Isolate*, v8::platform::MessageLoopBehavior);

// platform::PumpMessageLoop, recorded. It takes the default platform, not the wrapper. A host with
// a platform of its own passes the function that runs one of its foreground tasks.
BORESCOPE_API bool pump(
    v8::Platform* platform, v8::Isolate* isolate,
    v8::platform::MessageLoopBehavior behavior = v8::platform::MessageLoopBehavior::kDoNotWait,
    PumpFunction run_one_task = v8::platform::PumpMessageLoop);

}  // namespace borescope
