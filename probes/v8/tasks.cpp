#include "probes/v8/tasks.h"

#include <utility>

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

struct Posted {
  std::uint64_t id;
  std::uint64_t label;
  std::uint64_t kind;
  std::uint64_t job;
  record::Nanoseconds due;
};

namespace {

using record::Event;

constinit thread_local record::Nanoseconds last_start = 0;

Posted record_post(TaskKind kind, const char* poster) {
  const record::Nanoseconds time = record::now();
  const Posted posted{record::new_id(), record::intern_static(poster),
                      static_cast<std::uint64_t>(kind), current_wasm_job(), time};
  record::emit(Event::kTaskPost, time, time + 1,
               {posted.id, posted.label, posted.kind, posted.job});
  return posted;
}

class TaskRun {
 public:
  explicit TaskRun(const Posted& posted)
      : span_(Event::kTaskRun, {posted.id, posted.label, posted.kind, posted.job}),
        outer_job_(std::exchange(current_wasm_job(), posted.job)) {
    span_[record::field(Event::kTaskRun, "queue_delay_us")] =
        span_.start() - std::min(span_.start(), posted.due);
  }
  ~TaskRun() {
    current_wasm_job() = outer_job_;
    last_start = span_.start();
  }

 private:
  record::Span span_;
  std::uint64_t outer_job_;
};

template <typename Base, typename... Arguments>
class RecordedTask : public Base {
 public:
  RecordedTask(std::unique_ptr<Base> task, const Post& post)
      : task_(std::move(task)),
        isolate_(post.isolate),
        posted_(record_post(post.kind, post.poster)) {
    const auto delay = static_cast<record::Nanoseconds>(std::min(post.delay_seconds, 1e9) * 1e9);
    queued_ = record::open(
        Event::kTaskQueued, posted_.due,
        {posted_.id, posted_.label, posted_.kind, posted_.job, isolate_ ? isolate_->id : 0, delay});
    posted_.due += delay;
    count_queued(1);
  }

  ~RecordedTask() override {
    if (!queued_ || (isolate_ && isolate_->keep_unrun_tasks)) return;
    (*queued_)[record::field(Event::kTaskQueued, "never_ran")] = 1;
    leave_queue();
  }

  void Run(Arguments... arguments) override {
    leave_queue();
    const TaskRun run(posted_);
    task_->Run(arguments...);
    if (IsolateProbe* probe = isolate_ ? isolate_->probe.load() : nullptr) probe->come_to_rest();
  }

 private:
  void leave_queue() {
    if (queued_) record::close(std::exchange(queued_, nullptr), record::now());
    count_queued(-1);
  }

  void count_queued(int change) {
    if (!isolate_ || posted_.kind != static_cast<std::uint64_t>(TaskKind::kForeground)) return;
    record::emit_now(Event::kTaskQueue,
                     {static_cast<std::uint64_t>(isolate_->queued_tasks += change), isolate_->id});
  }

  std::unique_ptr<Base> task_;
  std::shared_ptr<IsolateState> isolate_;
  Posted posted_;
  record::Slot* queued_;
};

}  // namespace

std::unique_ptr<v8::Task> recorded(std::unique_ptr<v8::Task> task, const Post& post) {
  return std::make_unique<RecordedTask<v8::Task>>(std::move(task), post);
}

std::unique_ptr<v8::IdleTask> recorded(std::unique_ptr<v8::IdleTask> task, const Post& post) {
  return std::make_unique<RecordedTask<v8::IdleTask, double>>(std::move(task), post);
}

record::Nanoseconds last_task_start() {
  return last_start;
}

struct RecordedJob::Shared {
  void post() {
    const Posted fresh = record_post(TaskKind::kJob, poster);
    const std::lock_guard lock(mutex);
    last_post = fresh;
  }

  Posted latest() {
    const std::lock_guard lock(mutex);
    return last_post;
  }

  const char* poster = nullptr;
  std::mutex mutex;
  Posted last_post = {};
};

namespace {

class RecordedJobTask : public v8::JobTask {
 public:
  RecordedJobTask(std::unique_ptr<v8::JobTask> job, std::shared_ptr<RecordedJob::Shared> shared)
      : job_(std::move(job)), shared_(std::move(shared)) {}

  void Run(v8::JobDelegate* delegate) override {
    const TaskRun run(shared_->latest());
    job_->Run(delegate);
  }

  std::size_t GetMaxConcurrency(std::size_t workers) const override {
    return job_->GetMaxConcurrency(workers);
  }

 private:
  std::unique_ptr<v8::JobTask> job_;
  std::shared_ptr<RecordedJob::Shared> shared_;
};

class RecordedJobHandle : public v8::JobHandle {
 public:
  RecordedJobHandle(std::unique_ptr<v8::JobHandle> handle,
                    std::shared_ptr<RecordedJob::Shared> shared)
      : handle_(std::move(handle)), shared_(std::move(shared)) {}

  void NotifyConcurrencyIncrease() override {
    shared_->post();
    handle_->NotifyConcurrencyIncrease();
  }
  void Join() override {
    shared_->post();
    handle_->Join();
  }
  void Cancel() override { handle_->Cancel(); }
  void CancelAndDetach() override { handle_->CancelAndDetach(); }
  bool IsActive() override { return handle_->IsActive(); }
  bool IsValid() override { return handle_->IsValid(); }
  bool UpdatePriorityEnabled() const override { return handle_->UpdatePriorityEnabled(); }
  void UpdatePriority(v8::TaskPriority priority) override { handle_->UpdatePriority(priority); }

 private:
  std::unique_ptr<v8::JobHandle> handle_;
  std::shared_ptr<RecordedJob::Shared> shared_;
};

}  // namespace

RecordedJob::RecordedJob(std::unique_ptr<v8::JobTask> job, const char* poster)
    : shared(std::make_shared<Shared>()),
      task(std::make_unique<RecordedJobTask>(std::move(job), shared)) {
  shared->poster = poster;
  shared->last_post = {0, record::intern_static(poster), static_cast<std::uint64_t>(TaskKind::kJob),
                       current_wasm_job(), record::now()};
}

std::unique_ptr<v8::JobHandle> RecordedJob::wrap(std::unique_ptr<v8::JobHandle> handle) const {
  return std::make_unique<RecordedJobHandle>(std::move(handle), shared);
}

}  // namespace borescope::probe
