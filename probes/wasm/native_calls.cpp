#include "probes/wasm/native_calls.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <v8.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

namespace borescope::probe {
namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;
using v8::Local;

constexpr int kControlField = 0;
constexpr std::uint8_t kTerminatedFlags[] = {0, 0, 1};  // See js/host_log.js.
constexpr std::size_t kMib = 1 << 20;

// Calls `function` with `leading` and then the arguments of `call` from `first` on.
bool forward(Call call, Local<v8::Value> function, std::initializer_list<Local<v8::Value>> leading,
             int first) {
  v8::Isolate* isolate = call.GetIsolate();
  const int count = static_cast<int>(leading.size()) + call.Length() - first;
  Local<v8::Value> few[8];
  std::vector<Local<v8::Value>> many(count > std::ssize(few) ? count : 0);
  Local<v8::Value>* const arguments = many.empty() ? few : many.data();
  Local<v8::Value>* next = std::copy(leading.begin(), leading.end(), arguments);
  for (int index = first; index < call.Length(); ++index) *next++ = call[index];

  Local<v8::Value> result;
  const bool has_returned =
      function.As<v8::Function>()
          ->Call(isolate->GetCurrentContext(), v8::Undefined(isolate), count, arguments)
          .ToLocal(&result);
  if (has_returned) call.GetReturnValue().Set(result);
  return has_returned;
}

void forward_watched(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  v8::TryCatch caught(isolate);
  if (forward(call, call[0], {}, 1)) return;
  const Local<v8::Object> natives = call.Data().As<v8::Object>();
  if (caught.HasTerminated()) {
    // Termination skips `finally`, so the script will never learn that its calls have ended.
    const auto control = natives->GetInternalField(kControlField).As<v8::Value>();
    std::memcpy(control.As<v8::ArrayBuffer>()->Data(), kTerminatedFlags, sizeof kTerminatedFlags);
    return;
  }
  {
    const v8::TryCatch aside(isolate);
    const Local<v8::String> key = v8::String::NewFromUtf8Literal(isolate, "thrown");
    (void)natives->CreateDataProperty(isolate->GetCurrentContext(), key, caught.Exception())
        .IsJust();
  }
  caught.ReThrow();
}

// V8 uses 1 MiB of a main thread's 8, which leaves some to make up for what recording takes.
void widen_stack(v8::Isolate* isolate, std::size_t wanted) {
  static constinit thread_local std::size_t granted = 0;
  pthread_attr_t attributes;
  if (wanted <= granted) return;
  granted = wanted;
  if (gettid() != getpid() || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  // Whoever chose an unusual stack has probably told V8 how much of it to use.
  if (size < 4 * kMib || size > 16 * kMib) return;
  const std::uintptr_t top = reinterpret_cast<std::uintptr_t>(lowest) + size;
  isolate->SetStackLimit(top - std::min(wanted, size - kMib));
}

std::uint64_t unsigned_of(Local<v8::Value> value) {
  return static_cast<std::uint64_t>(value.As<v8::Number>()->Value());
}

void call_handler(Call call) {
  forward(call, call.Data(), {call.This(), call.NewTarget()}, 0);
}

}  // namespace

void set_control(Call call) {
  call.Data().As<v8::Object>()->SetInternalField(kControlField, call[0]);
}

void double_stack(Call call) {
  widen_stack(call.GetIsolate(), 2 * kMib);
}

void call_watched(Call call) {
  forward_watched(call);
}

void enter_wasm(Call call) {
  constexpr int kDeepNesting = 16;
  static constinit thread_local int depth = 0;
  // With our frames, each round trip between JavaScript and Wasm takes five times the stack.
  if (++depth == kDeepNesting) widen_stack(call.GetIsolate(), SIZE_MAX);
  forward_watched(call);
  --depth;
}

// V8 reserves 8 GiB for each memory, and Linux packs those reservations, so a byte and its shadow
// would differ only in high address bits. AMD's first-level cache cannot hold two such lines at
// once, which makes every access ten times slower. A spacer moves the shadow out of step.
void call_apart(Call call) {
  static constinit std::atomic<unsigned> turn = 0;
  constexpr std::uint64_t kReservation = std::uint64_t{8} << 30;
  constexpr std::uint64_t kHugePage = 2 << 20;
  const auto size = static_cast<std::size_t>(kReservation + kHugePage * (1 + 2 * (turn++ % 16)));
  void* spacer = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  forward_watched(call);
  if (spacer != MAP_FAILED) munmap(spacer, size);
}

void make_function(Call call) {
  const auto behavior =
      call[3]->IsTrue() ? v8::ConstructorBehavior::kAllow : v8::ConstructorBehavior::kThrow;
  Local<v8::Function> function;
  if (!v8::Function::New(call.GetIsolate()->GetCurrentContext(), call_handler, call[0],
                         static_cast<int>(unsigned_of(call[2])), behavior)
           .ToLocal(&function)) {
    return;
  }
  function->SetName(call[1].As<v8::String>());
  call.GetReturnValue().Set(function);
}

}  // namespace borescope::probe
