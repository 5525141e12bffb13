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

#include <v8-version.h>

#if V8_MAJOR_VERSION * 100 + V8_MINOR_VERSION < 1103
#error "Borescope needs V8 11.3 or later"
#endif

#include <libplatform/libplatform.h>
#include <v8.h>

#include <cstdint>
#include <memory>

#include "borescope/timeline.h"

// A library that was built for another V8 would crash. This tag makes it fail to link instead.
#if defined(V8_ENABLE_SANDBOX)
#define BORESCOPE_POINTERS "_sandbox"
#elif defined(V8_COMPRESS_POINTERS)
#define BORESCOPE_POINTERS "_compressed"
#else
#define BORESCOPE_POINTERS ""
#endif
#define BORESCOPE_QUOTE(major, minor) "v8_" #major "_" #minor BORESCOPE_POINTERS
#define BORESCOPE_TAG(major, minor) __attribute__((abi_tag(BORESCOPE_QUOTE(major, minor))))
#define BORESCOPE_V8_API BORESCOPE_API BORESCOPE_TAG(V8_MAJOR_VERSION, V8_MINOR_VERSION)

// find_package(Borescope) defines it as that of the installation.
#ifndef BORESCOPE_WASM_RECORDER
#define BORESCOPE_WASM_RECORDER nullptr
#endif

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
  // Records the Wasm that runs, for `borescope replay` and `step`, as `borescope run --wasm` does.
  bool record_wasm = false;
  // That takes libborescope_wasm.so. Null looks for it beside the file that holds this library.
  const char* wasm_recorder = BORESCOPE_WASM_RECORDER;
};

// Begins to record, and says whether it does. Call it before wrap_platform(). A process has one
// recording, so later calls change nothing. A host that only runs under `borescope run` needs none.
BORESCOPE_API bool start(const Options& options = {});

// A platform for V8::InitializePlatform that records every task. `host` must outlive it.
BORESCOPE_V8_API std::unique_ptr<v8::Platform> wrap_platform(v8::Platform* host);

// Records an isolate's promises, microtask drains and collections. V8 has room for one promise
// hook, so a host passes its own here. Call both while holding the isolate, and detach() before
// disposing of it.
BORESCOPE_V8_API void attach(v8::Isolate* isolate, v8::PromiseHook host_hook = nullptr);
BORESCOPE_API void detach(v8::Isolate* isolate);

// Records what every attached isolate waits for, and the C++ stacks if one is stuck, as
// `borescope dump` does. It is for a watchdog: call it from a thread that holds no isolate. It
// takes about a second, or as long as a heap snapshot, and says whether it recorded.
BORESCOPE_API bool capture_state();

// Records a context's Wasm compile jobs and, if asked, its instances. run_script() calls it.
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
