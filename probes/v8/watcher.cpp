#include "probes/v8/watcher.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>

#include "core/record/spool_file.h"
#include "probes/v8/capture.h"
#include "probes/v8/native_stacks.h"

namespace borescope::probe {
namespace {

using States = std::vector<std::shared_ptr<IsolateState>>;

// A loop that has not turned in this time is not merely between two pieces of work.
constexpr record::Nanoseconds kTaskDeadline = 700 * record::kMillisecond;
constexpr record::Nanoseconds kInterruptDeadline = 300 * record::kMillisecond;
// Together, less than the time for which a signal is held back.
constexpr record::Nanoseconds kHurriedTaskDeadline = 450 * record::kMillisecond;
constexpr record::Nanoseconds kHurriedInterruptDeadline = 100 * record::kMillisecond;
constexpr int kHeartbeatMilliseconds = 250;

constinit thread_local bool ran_wake_task = false;

class WakeTask : public v8::Task {
 public:
  explicit WakeTask(std::shared_ptr<IsolateState> state) : state_(state) {}

  void Run() override {
    ran_wake_task = true;
    if (const auto state = state_.lock()) answer_capture(*state, Answer::kTask);
  }

 private:
  std::weak_ptr<IsolateState> state_;  // The queue that holds this task belongs to the state.
};

void on_interrupt(v8::Isolate* isolate, void*) {
  if (IsolateProbe* probe = probe_of(isolate)) answer_capture(*probe->state, Answer::kInterrupt);
}

// Leaves in `states` those that have not begun to answer.
void wait_for_answers(States& states, std::uint32_t serial, record::Nanoseconds patience) {
  const record::Nanoseconds deadline = record::now() + patience;
  for (;;) {
    std::erase_if(states,
                  [&](const auto& state) { return state->begun == serial || !state->probe; });
    if (states.empty() || record::now() > deadline) return;
    record::wait_for_change(states[0]->begun, states[0]->begun, 10);
  }
}

void capture_all(std::uint32_t serial) {
  static constinit std::mutex one_at_a_time;
  const std::lock_guard turn(one_at_a_time);
  const States all = attached_isolates();
  for (const auto& state : all) {
    state->asked = serial;
    const std::lock_guard lock(state->mutex);
    if (state->wake) {
      state->wake();
    } else if (state->host_runner) {
      state->host_runner->PostTask(std::make_unique<WakeTask>(state));
    }
  }
  States silent = all;
  const bool is_hurried = stopping_now() == record::Stopping::kAtOnce;
  wait_for_answers(silent, serial, is_hurried ? kHurriedTaskDeadline : kTaskDeadline);
  bool any_busy = !silent.empty();
  for (const auto& state : silent) {
    const std::lock_guard lock(state->mutex);
    if (state->probe) state->isolate->RequestInterrupt(on_interrupt, nullptr);
  }
  wait_for_answers(silent, serial, is_hurried ? kHurriedInterruptDeadline : kInterruptDeadline);

  for (const auto& state : all) {
    // From here on a late answer is no answer, and costs the program nothing.
    if (state->begun.exchange(serial) != serial) {
      record::emit_now(record::Event::kCapture, {state->id, serial});
      continue;
    }
    for (std::uint32_t done = 0; (done = state->done) != serial;) {
      record::wait_for_change(state->done, done, kHeartbeatMilliseconds);
      record::shared_header().last_alive = record::now();
    }
    any_busy = any_busy || state->answered_inside_a_call;
  }
  if (any_busy) record_native_stacks(serial);
}

void* watch(void*) {
  pthread_setname_np(pthread_self(), "borescope");
  record::CaptureRequest& request = record::shared_header().capture;
  for (std::uint32_t seen = request.serial; record::active();) {
    record::shared_header().last_alive = record::now();
    record::wait_for_change(request.serial, seen, kHeartbeatMilliseconds);
    if (seen == request.serial) continue;
    seen = request.serial;
    ++request.begun;
    capture_all(seen);
    ++request.finished;
    record::wake_all(request.finished);
  }
  return nullptr;
}

}  // namespace

void start_watcher() {
  static constinit std::atomic<bool> started = false;
  if (started.exchange(true)) return;
  // The host's signals must go to the host's threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, nullptr, watch, nullptr) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool capture_now() {
  static constinit std::atomic<std::uint32_t> serial = record::kFirstSerialOfAHost;
  if (attached_isolates().empty()) return false;
  record::SpoolHeader& header = record::shared_header();
  header.capture.snapshot_limit_bytes = header.settings.snapshot_limit_bytes;
  capture_all(++serial);
  return true;
}

bool take_wake_task_mark() {
  return std::exchange(ran_wake_task, false);
}

}  // namespace borescope::probe
