#include "probes/v8/task_runner.h"

#include "core/record/recorder.h"
#include "probes/v8/tasks.h"

#if BORESCOPE_V8_AT_LEAST(12, 9)
#define BORESCOPE_PASS_ON(from) , from
#else
#define BORESCOPE_PASS_ON(from)
#endif

namespace borescope::probe {
namespace {

class RecordingRunner : public v8::TaskRunner {
 public:
  using Task = std::unique_ptr<v8::Task>;

  RecordingRunner(std::shared_ptr<IsolateState> isolate, std::shared_ptr<v8::TaskRunner> host)
      : isolate_(isolate), host_(std::move(host)) {}

  bool IdleTasksEnabled() override { return host_->IdleTasksEnabled(); }
  bool NonNestableTasksEnabled() const override { return host_->NonNestableTasksEnabled(); }
  bool NonNestableDelayedTasksEnabled() const override {
    return host_->NonNestableDelayedTasksEnabled();
  }

#if BORESCOPE_V8_AT_LEAST(12, 4)
  using From = const v8::SourceLocation&;

  void PostTaskImpl(Task task, From from) override {
    host_->PostTask(now(std::move(task), from.Function()) BORESCOPE_PASS_ON(from));
  }
  void PostNonNestableTaskImpl(Task task, From from) override {
    host_->PostNonNestableTask(now(std::move(task), from.Function()) BORESCOPE_PASS_ON(from));
  }
  void PostDelayedTaskImpl(Task task, double delay, From from) override {
    host_->PostDelayedTask(later(std::move(task), delay, from.Function()),
                           delay BORESCOPE_PASS_ON(from));
  }
  void PostNonNestableDelayedTaskImpl(Task task, double delay, From from) override {
    host_->PostNonNestableDelayedTask(later(std::move(task), delay, from.Function()),
                                      delay BORESCOPE_PASS_ON(from));
  }
  void PostIdleTaskImpl(std::unique_ptr<v8::IdleTask> task, From from) override {
    host_->PostIdleTask(idle(std::move(task), from.Function()) BORESCOPE_PASS_ON(from));
  }
#else
  void PostTask(Task task) override { host_->PostTask(now(std::move(task), nullptr)); }
  void PostNonNestableTask(Task task) override {
    host_->PostNonNestableTask(now(std::move(task), nullptr));
  }
  void PostDelayedTask(Task task, double delay) override {
    host_->PostDelayedTask(later(std::move(task), delay, nullptr), delay);
  }
  void PostNonNestableDelayedTask(Task task, double delay) override {
    host_->PostNonNestableDelayedTask(later(std::move(task), delay, nullptr), delay);
  }
  void PostIdleTask(std::unique_ptr<v8::IdleTask> task) override {
    host_->PostIdleTask(idle(std::move(task), nullptr));
  }
#endif

 private:
  Task now(Task task, const char* poster) const {
    return recorded(std::move(task), {TaskKind::kForeground, poster, 0, isolate_.lock()});
  }
  Task later(Task task, double delay, const char* poster) const {
    return recorded(std::move(task), {TaskKind::kDelayed, poster, delay, isolate_.lock()});
  }
  std::unique_ptr<v8::IdleTask> idle(std::unique_ptr<v8::IdleTask> task, const char* poster) const {
    return recorded(std::move(task), {TaskKind::kIdle, poster, 0, isolate_.lock()});
  }

  std::weak_ptr<IsolateState> isolate_;
  std::shared_ptr<v8::TaskRunner> host_;
};

}  // namespace

std::shared_ptr<v8::TaskRunner> recording_runner(v8::Isolate* isolate,
                                                 std::shared_ptr<v8::TaskRunner> host) {
  if (!host || !record::active()) return host;
  const std::shared_ptr<IsolateState> state = state_of(isolate);
  const std::lock_guard lock(state->mutex);
  state->host_runner = host;
  state->platform_is_wrapped = true;
  return std::make_shared<RecordingRunner>(state, std::move(host));
}

}  // namespace borescope::probe
