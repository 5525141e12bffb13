#include "probes/v8/tracing.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {
namespace {

using Convertables = std::unique_ptr<v8::ConvertableToTraceFormat>*;

constexpr const char* kCategories[] = {"v8.execute", "v8.wasm",
                                       "disabled-by-default-v8.wasm.detailed"};

// The others come once for each function or each optimisation pass.
constexpr std::string_view kPhases[] = {
    "wasm.AsyncCompile",       "wasm.AsyncInstantiate",     "wasm.BaselineCompilation",
    "wasm.BaselineFinished",   "wasm.CompileLazy",          "wasm.CompileTopTier",
    "wasm.DecodeModule",       "wasm.ExecuteStartFunction", "wasm.FinishAsyncCompile",
    "wasm.FinishStreaming",    "wasm.OnBytesReceived",      "wasm.StartStreamingCompilation",
    "wasm.SyncCompile",        "wasm.SyncInstantiate",      "wasm.SyncValidate",
    "wasm.TopTierCompilation", "wasm.ValidateFunctions"};

// V8 reads these before each event. The first is that of drains.
constinit std::uint8_t own_flags[std::size(kCategories)] = {1, 1, 1};
constinit std::atomic<v8::TracingController*> wrapped_controller = nullptr;

// The host's events of a category pass through us only while our flag is set.
class FlagRestorer : public v8::TracingController::TraceStateObserver {
  void OnTraceEnabled() override { own_flags[0] = 1; }
  void OnTraceDisabled() override {}
};

// V8 hands a complete event's handle back when it ends. Ours stands for the host's and a slot.
struct OpenEvent {
  std::uint64_t host_handle;
  record::Slot* slot;
  bool forwarded;
};

class RecordingController : public v8::TracingController {
 public:
  explicit RecordingController(v8::TracingController* host) : host_(host) {
    for (std::size_t index = 0; index < std::size(kCategories); ++index) {
      host_flags_[index] = host->GetCategoryGroupEnabled(kCategories[index]);
    }
  }

  const std::uint8_t* GetCategoryGroupEnabled(const char* name) override {
    for (std::size_t index = 0; index < std::size(kCategories); ++index) {
      if (std::strcmp(name, kCategories[index]) == 0) return &own_flags[index];
    }
    return host_->GetCategoryGroupEnabled(name);
  }

  std::uint64_t AddTraceEvent(char phase, const std::uint8_t* flag, const char* name,
                              const char* scope, std::uint64_t id, std::uint64_t bind_id,
                              std::int32_t count, const char** names, const std::uint8_t* types,
                              const std::uint64_t* values, Convertables convertables,
                              unsigned flags) override {
    const std::uint8_t* host_flag = for_host(flag);
    const bool forwarded = host_flag == flag || *host_flag != 0;
    const std::uint64_t handle =
        forwarded ? host_->AddTraceEvent(phase, host_flag, name, scope, id, bind_id, count, names,
                                         types, values, convertables, flags)
                  : 0;
    if (host_flag == flag) return handle;
    if (phase == 'B' || phase == 'E') note_drain(phase, name, count > 0 ? values[0] : 0);
    record::Slot* slot = phase == 'X' && flag != own_flags ? open_phase(name) : nullptr;
    if (phase != 'X' || (!slot && !forwarded)) return 0;
    return reinterpret_cast<std::uintptr_t>(new OpenEvent{handle, slot, forwarded});
  }

  std::uint64_t AddTraceEventWithTimestamp(char phase, const std::uint8_t* flag, const char* name,
                                           const char* scope, std::uint64_t id,
                                           std::uint64_t bind_id, std::int32_t count,
                                           const char** names, const std::uint8_t* types,
                                           const std::uint64_t* values, Convertables convertables,
                                           unsigned flags, std::int64_t timestamp) override {
    const std::uint8_t* host_flag = for_host(flag);
    if (host_flag != flag && *host_flag == 0) return 0;
    const std::uint64_t handle =
        host_->AddTraceEventWithTimestamp(phase, host_flag, name, scope, id, bind_id, count, names,
                                          types, values, convertables, flags, timestamp);
    return host_flag == flag ? handle : 0;
  }

  void UpdateTraceEventDuration(const std::uint8_t* flag, const char* name,
                                std::uint64_t handle) override {
    const std::uint8_t* host_flag = for_host(flag);
    if (host_flag == flag) return host_->UpdateTraceEventDuration(flag, name, handle);
    const std::unique_ptr<OpenEvent> event(
        reinterpret_cast<OpenEvent*>(static_cast<std::uintptr_t>(handle)));
    if (event && event->slot) record::close(event->slot, record::now());
    if (event && event->forwarded && *host_flag != 0) {
      host_->UpdateTraceEventDuration(host_flag, name, event->host_handle);
    }
  }

  void AddTraceStateObserver(TraceStateObserver* observer) override {
    host_->AddTraceStateObserver(observer);
  }
  void RemoveTraceStateObserver(TraceStateObserver* observer) override {
    host_->RemoveTraceStateObserver(observer);
  }

 private:
  const std::uint8_t* for_host(const std::uint8_t* flag) const {
    const std::uintptr_t index =
        reinterpret_cast<std::uintptr_t>(flag) - reinterpret_cast<std::uintptr_t>(own_flags);
    return index < std::size(kCategories) ? host_flags_[index] : flag;
  }

  static void note_drain(char phase, const char* name, std::uint64_t count) {
    if (std::strcmp(name, "RunMicrotasks") != 0) return;
    IsolateProbe* probe = probe_of(v8::Isolate::TryGetCurrent());
    if (probe && phase == 'B') probe->begin_drain();
    // V8 counts -1 when the drain was terminated.
    if (probe && phase == 'E') probe->end_drain(std::max(static_cast<std::int32_t>(count), 0));
  }

  static record::Slot* open_phase(const char* name) {
    if (std::find(std::begin(kPhases), std::end(kPhases), name) == std::end(kPhases))
      return nullptr;
    return record::open(record::Event::kWasmPhase, record::now(),
                        {record::intern_static(name), current_wasm_job()});
  }

  v8::TracingController* host_;
  const std::uint8_t* host_flags_[std::size(kCategories)] = {};
};

}  // namespace

void stop_recording_drains() {
  v8::TracingController* host = wrapped_controller.exchange(nullptr);
  if (!host) return;
  own_flags[0] = 0;
  // It is never destroyed, since the host may tell it of the end of tracing at any time.
  host->AddTraceStateObserver(new FlagRestorer);
}

std::unique_ptr<v8::TracingController> recording_controller(v8::TracingController* host) {
  wrapped_controller = host;
  return std::make_unique<RecordingController>(host);
}

}  // namespace borescope::probe
