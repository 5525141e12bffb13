#include "probes/v8/wasm_jobs.h"

#include <utility>

#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

constexpr record::Event kWasmJob = record::Event::kWasmJob;

}  // namespace

std::uint64_t& current_wasm_job() {
  static constinit thread_local std::uint64_t job = 0;
  return job;
}

WasmJobs::WasmJobs(v8::Isolate* isolate, std::uint64_t isolate_id)
    : isolate_(isolate), isolate_id_(isolate_id) {}

void WasmJobs::begin_call(std::uint64_t label, std::uint64_t mode, std::uint64_t bytes,
                          std::uint64_t stack) {
  const std::uint64_t id = record::new_id();
  in_call_.push_back(
      {record::open(kWasmJob, record::now(), {id, label, mode, isolate_id_, bytes, 0, 0, stack}),
       std::exchange(current_wasm_job(), id)});
}

void WasmJobs::end_call(v8::Local<v8::Value> result, bool threw, std::uint64_t promise_id) {
  if (in_call_.empty()) return;
  Job& job = in_call_.back();
  current_wasm_job() = job.outer_job;
  if (threw || !result->IsPromise()) {
    close(job.slot, result, threw);
    in_call_.pop_back();
    return;
  }
  (*job.slot)[record::field(kWasmJob, "promise")] = promise_id;
  job.promise.Reset(isolate_, result.As<v8::Promise>());
  waiting_.splice(waiting_.end(), in_call_, std::prev(in_call_.end()));
}

void WasmJobs::close_settled() {
  if (waiting_.empty()) return;
  const v8::HandleScope handles(isolate_);
  const bool compiled = !isolate_->HasPendingBackgroundTasks();
  waiting_.remove_if([&](const Job& job) {
    const v8::Local<v8::Promise> promise = job.promise.Get(isolate_);
    if (promise->State() == v8::Promise::kPending) {
      (*job.slot)[record::field(kWasmJob, "compiled")] = compiled;
      return false;
    }
    close(job.slot, promise->Result(), promise->State() == v8::Promise::kRejected);
    return true;
  });
}

void WasmJobs::close(record::Slot* slot, v8::Local<v8::Value> result, bool failed) {
  (*slot)[record::field(kWasmJob, "outcome")] =
      record::word(failed ? record::WasmOutcome::kFailed : record::WasmOutcome::kSucceeded);
  (*slot)[record::field(kWasmJob, "compiled")] = !failed;
  std::string error;
  if (failed && result->IsNativeError()) {
    constexpr std::string_view kPrefix = "Uncaught ";
    error = text_of(isolate_, v8::Exception::CreateMessage(isolate_, result)->Get());
    if (error.starts_with(kPrefix)) error.erase(0, kPrefix.size());
  }
  record::close(slot, record::now(), error);
}

}  // namespace borescope::probe
