#include "borescope/probe.h"
#include "probes/v8/task_runner.h"
#include "probes/v8/tasks.h"
#include "probes/v8/tracing.h"

namespace borescope {
namespace {

using probe::TaskKind;

class RecordingPlatform : public v8::Platform {
 public:
  using Task = std::unique_ptr<v8::Task>;
  using Runner = std::shared_ptr<v8::TaskRunner>;

  explicit RecordingPlatform(v8::Platform* host)
      : host_(host), tracing_(probe::recording_controller(host->GetTracingController())) {}

  v8::TracingController* GetTracingController() override { return tracing_.get(); }

#if BORESCOPE_V8_AT_LEAST(11, 9)
  Runner GetForegroundTaskRunner(v8::Isolate* isolate, v8::TaskPriority priority) override {
    return probe::recording_runner(isolate, host_->GetForegroundTaskRunner(isolate, priority));
  }
#endif
#if !BORESCOPE_V8_AT_LEAST(13, 0)
  Runner GetForegroundTaskRunner(v8::Isolate* isolate) override {
    return probe::recording_runner(isolate, host_->GetForegroundTaskRunner(isolate));
  }
  v8::ZoneBackingAllocator* GetZoneBackingAllocator() override {
    return host_->GetZoneBackingAllocator();
  }
#endif

#if BORESCOPE_V8_AT_LEAST(12, 0)
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority priority, Task task,
                                  const v8::SourceLocation& from) override {
    task = probe::recorded(std::move(task), {TaskKind::kWorker, from.Function()});
#if BORESCOPE_V8_AT_LEAST(13, 6)
    host_->PostTaskOnWorkerThread(priority, std::move(task), from);
#else
    if (priority == v8::TaskPriority::kUserBlocking) {
      host_->CallBlockingTaskOnWorkerThread(std::move(task));
    } else if (priority == v8::TaskPriority::kBestEffort) {
      host_->CallLowPriorityTaskOnWorkerThread(std::move(task));
    } else {
      host_->CallOnWorkerThread(std::move(task));
    }
#endif
  }

  void PostDelayedTaskOnWorkerThreadImpl([[maybe_unused]] v8::TaskPriority priority, Task task,
                                         double delay, const v8::SourceLocation& from) override {
    task = probe::recorded(std::move(task), {TaskKind::kDelayedWorker, from.Function(), delay});
#if BORESCOPE_V8_AT_LEAST(13, 6)
    host_->PostDelayedTaskOnWorkerThread(priority, std::move(task), delay, from);
#else
    host_->CallDelayedOnWorkerThread(std::move(task), delay);
#endif
  }

  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority,
                                               std::unique_ptr<v8::JobTask> task,
                                               const v8::SourceLocation& from) override {
    probe::RecordedJob job(std::move(task), from.Function());
    return job.wrap(host_->CreateJob(priority, std::move(job.task)));
  }
#else
  void CallOnWorkerThread(Task task) override {
    host_->CallOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallBlockingTaskOnWorkerThread(Task task) override {
    host_->CallBlockingTaskOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallLowPriorityTaskOnWorkerThread(Task task) override {
    host_->CallLowPriorityTaskOnWorkerThread(probe::recorded(std::move(task), {TaskKind::kWorker}));
  }
  void CallDelayedOnWorkerThread(Task task, double delay) override {
    host_->CallDelayedOnWorkerThread(
        probe::recorded(std::move(task), {TaskKind::kDelayedWorker, nullptr, delay}), delay);
  }
  std::unique_ptr<v8::JobHandle> CreateJob(v8::TaskPriority priority,
                                           std::unique_ptr<v8::JobTask> task) override {
    probe::RecordedJob job(std::move(task), nullptr);
    return job.wrap(host_->CreateJob(priority, std::move(job.task)));
  }
#endif

  // The rest is only passed on.
  v8::PageAllocator* GetPageAllocator() override { return host_->GetPageAllocator(); }
  void OnCriticalMemoryPressure() override { host_->OnCriticalMemoryPressure(); }
  int NumberOfWorkerThreads() override { return host_->NumberOfWorkerThreads(); }
  bool IdleTasksEnabled(v8::Isolate* isolate) override { return host_->IdleTasksEnabled(isolate); }
  std::unique_ptr<v8::ScopedBlockingCall> CreateBlockingScope(v8::BlockingType type) override {
    return host_->CreateBlockingScope(type);
  }
  double MonotonicallyIncreasingTime() override { return host_->MonotonicallyIncreasingTime(); }
  std::int64_t CurrentClockTimeMilliseconds() override {
    return host_->CurrentClockTimeMilliseconds();
  }
  double CurrentClockTimeMillis() override { return host_->CurrentClockTimeMillis(); }
  double CurrentClockTimeMillisecondsHighResolution() override {
    return host_->CurrentClockTimeMillisecondsHighResolution();
  }
  StackTracePrinter GetStackTracePrinter() override { return host_->GetStackTracePrinter(); }
  void DumpWithoutCrashing() override { host_->DumpWithoutCrashing(); }
  v8::HighAllocationThroughputObserver* GetHighAllocationThroughputObserver() override {
    return host_->GetHighAllocationThroughputObserver();
  }
#if BORESCOPE_V8_AT_LEAST(11, 6)
  v8::ThreadIsolatedAllocator* GetThreadIsolatedAllocator() override {
    return host_->GetThreadIsolatedAllocator();
  }
#endif
#if BORESCOPE_V8_AT_LEAST(14, 6)
  std::unique_ptr<v8::ScopedBoostablePriority> CreateBoostablePriorityScope() override {
    return host_->CreateBoostablePriorityScope();
  }
#endif

 private:
  v8::Platform* host_;
  std::unique_ptr<v8::TracingController> tracing_;
};

}  // namespace

std::unique_ptr<v8::Platform> wrap_platform(v8::Platform* host) {
  start();
  return std::make_unique<RecordingPlatform>(host);
}

}  // namespace borescope
