#include "borescope/probe.h"
#include "probes/v8/task_runner.h"
#include "probes/v8/tasks.h"
#include "probes/v8/tracing.h"

namespace borescope {
namespace {

using probe::TaskKind;

// Which of these methods are virtual depends on V8's version, so none says `override`.
// NOLINTBEGIN(modernize-use-override)
template <typename Platform = v8::Platform, typename From = v8::SourceLocation>
class RecordingPlatform : public Platform {
 public:
  using Task = std::unique_ptr<v8::Task>;
  using Runner = std::shared_ptr<v8::TaskRunner>;

  explicit RecordingPlatform(Platform* host)
      : host_(host), tracing_(probe::recording_controller(host->GetTracingController())) {}

  v8::TracingController* GetTracingController() { return tracing_.get(); }

  Runner GetForegroundTaskRunner(v8::Isolate* isolate, v8::TaskPriority priority) {
    return probe::recording_runner(isolate, host_->GetForegroundTaskRunner(isolate, priority));
  }
  Runner GetForegroundTaskRunner(v8::Isolate* isolate) {
    return probe::recording_runner(isolate, host_->GetForegroundTaskRunner(isolate));
  }

  // The interface with source locations.
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority priority, Task task, const From& from) {
    task = probe::recorded(std::move(task), {TaskKind::kWorker, from.Function()});
    if constexpr (requires { &Platform::PostTaskOnWorkerThread; }) {
      host_->PostTaskOnWorkerThread(priority, std::move(task), from);
    } else if (priority == v8::TaskPriority::kUserBlocking) {
      host_->CallBlockingTaskOnWorkerThread(std::move(task));
    } else if (priority == v8::TaskPriority::kBestEffort) {
      host_->CallLowPriorityTaskOnWorkerThread(std::move(task));
    } else {
      host_->CallOnWorkerThread(std::move(task));
    }
  }

  void PostDelayedTaskOnWorkerThreadImpl([[maybe_unused]] v8::TaskPriority priority, Task task,
                                         double delay, const From& from) {
    task = probe::recorded(std::move(task), {TaskKind::kDelayedWorker, from.Function(), delay});
    if constexpr (requires { &Platform::PostDelayedTaskOnWorkerThread; }) {
      host_->PostDelayedTaskOnWorkerThread(priority, std::move(task), delay, from);
    } else {
      host_->CallDelayedOnWorkerThread(std::move(task), delay);
    }
  }

  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority,
                                               std::unique_ptr<v8::JobTask> task,
                                               const From& from) {
    probe::RecordedJob job(std::move(task), from.Function());
    return job.wrap(host_->CreateJob(priority, std::move(job.task)));
  }

  // The older one.
  void CallOnWorkerThread(Task task) {
    host_->CallOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallBlockingTaskOnWorkerThread(Task task) {
    host_->CallBlockingTaskOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallLowPriorityTaskOnWorkerThread(Task task) {
    host_->CallLowPriorityTaskOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallDelayedOnWorkerThread(Task task, double delay) {
    host_->CallDelayedOnWorkerThread(
        probe::recorded(std::move(task), {TaskKind::kDelayedWorker, nullptr, delay}), delay);
  }
  std::unique_ptr<v8::JobHandle> CreateJob(v8::TaskPriority priority,
                                           std::unique_ptr<v8::JobTask> task) {
    probe::RecordedJob job(std::move(task), nullptr);
    return job.wrap(host_->CreateJob(priority, std::move(job.task)));
  }

  // The rest is only passed on.
  v8::PageAllocator* GetPageAllocator() { return host_->GetPageAllocator(); }
  v8::ZoneBackingAllocator* GetZoneBackingAllocator() { return host_->GetZoneBackingAllocator(); }
  void OnCriticalMemoryPressure() { host_->OnCriticalMemoryPressure(); }
  int NumberOfWorkerThreads() { return host_->NumberOfWorkerThreads(); }
  bool IdleTasksEnabled(v8::Isolate* isolate) { return host_->IdleTasksEnabled(isolate); }
  std::unique_ptr<v8::ScopedBlockingCall> CreateBlockingScope(v8::BlockingType type) {
    return host_->CreateBlockingScope(type);
  }
  double MonotonicallyIncreasingTime() { return host_->MonotonicallyIncreasingTime(); }
  std::int64_t CurrentClockTimeMilliseconds() { return host_->CurrentClockTimeMilliseconds(); }
  double CurrentClockTimeMillis() { return host_->CurrentClockTimeMillis(); }
  double CurrentClockTimeMillisecondsHighResolution() {
    return host_->CurrentClockTimeMillisecondsHighResolution();
  }
  typename Platform::StackTracePrinter GetStackTracePrinter() {
    return host_->GetStackTracePrinter();
  }
  void DumpWithoutCrashing() { host_->DumpWithoutCrashing(); }
  v8::HighAllocationThroughputObserver* GetHighAllocationThroughputObserver() {
    return host_->GetHighAllocationThroughputObserver();
  }
  v8::ThreadIsolatedAllocator* GetThreadIsolatedAllocator() {
    return host_->GetThreadIsolatedAllocator();
  }
  std::unique_ptr<v8::ScopedBoostablePriority> CreateBoostablePriorityScope() {
    return host_->CreateBoostablePriorityScope();
  }

 private:
  Platform* host_;
  std::unique_ptr<v8::TracingController> tracing_;
};
// NOLINTEND(modernize-use-override)

}  // namespace

std::unique_ptr<v8::Platform> wrap_platform(v8::Platform* host) {
  start();
  return std::make_unique<RecordingPlatform<>>(host);
}

}  // namespace borescope
