#pragma once

#include <v8-platform.h>
#include <v8.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace borescope::probe {

class IsolateProbe;

// What other threads may know of an isolate. It exists from the first task posted for the isolate,
// which comes before a host can attach, until the last such task is gone.
struct IsolateState {
  v8::Isolate* isolate = nullptr;
  std::uint64_t id = 0;
  std::atomic<IsolateProbe*> probe = nullptr;  // Only the isolate's thread may follow it.
  std::atomic<bool> platform_is_wrapped = false;
  std::atomic<std::int64_t> queued_tasks = 0;
  // Set when the isolate ends with promises pending: tasks that never ran are then the evidence.
  std::atomic<bool> keep_unrun_tasks = false;

  // The serial numbers of requests for a capture.
  std::atomic<std::uint32_t> asked = 0;
  std::atomic<std::uint32_t> begun = 0;
  std::atomic<std::uint32_t> done = 0;
  std::atomic<bool> answered_inside_a_call = false;

  std::mutex mutex;            // Keeps the isolate attached, and guards what follows.
  std::function<void()> wake;  // Has the host's loop call answer_capture().
  std::shared_ptr<v8::TaskRunner> host_runner;
};

std::shared_ptr<IsolateState> state_of(v8::Isolate* isolate);
void forget_state_of(v8::Isolate* isolate);
std::vector<std::shared_ptr<IsolateState>> attached_isolates();

// Null unless the isolate is attached. Takes no lock while a thread keeps to one isolate.
IsolateProbe* probe_of(v8::Isolate* isolate);

}  // namespace borescope::probe
