#pragma once

#include <v8.h>

#include <list>

#include "core/record/recorder.h"

namespace borescope::probe {

// The compile job on whose behalf this thread is working, or zero. Tasks pass it on.
std::uint64_t& current_wasm_job();

// The Wasm compile jobs of one isolate, from the call that starts each to its outcome.
class WasmJobs {
 public:
  WasmJobs(v8::Isolate* isolate, std::uint64_t isolate_id);

  void begin_call(std::uint64_t label, std::uint64_t mode, std::uint64_t bytes,
                  std::uint64_t stack);
  // `result` is what the call threw or returned. A promise keeps the job open.
  void end_call(v8::Local<v8::Value> result, bool threw, std::uint64_t promise_id);
  void close_settled();
  bool any_pending() const { return !waiting_.empty(); }

 private:
  struct Job {
    record::Slot* slot;
    std::uint64_t outer_job;
    v8::Global<v8::Promise> promise;
  };

  void close(record::Slot* slot, v8::Local<v8::Value> result, bool failed);

  v8::Isolate* isolate_;
  std::uint64_t isolate_id_;
  std::list<Job> in_call_;
  std::list<Job> waiting_;
};

}  // namespace borescope::probe
