#include "probes/v8/task_runner.h"

#include "core/record/recorder.h"
#include "probes/v8/tasks.h"

// Passes `from` on too, where the host's method takes it.
#define BORESCOPE_PASS_ON(method, ...)                            \
  if constexpr (requires { host_->method(__VA_ARGS__, from); }) { \
    host_->method(__VA_ARGS__, from);                             \
  } else {                                                        \
    host_->method(__VA_ARGS__);                                   \
  }

namespace borescope::probe {
namespace {

// Which of these methods are virtual depends on V8's version, so none says `override`.
// NOLINTBEGIN(modernize-use-override)
template <typename Runner = v8::TaskRunner, typename From = v8::SourceLocation>
class RecordingRunner : public Runner {
 public:
  using Task = std::unique_ptr<v8::Task>;

  RecordingRunner(std::shared_ptr<IsolateState> isolate, std::shared_ptr<Runner> host)
      : isolate_(isolate), host_(std::move(host)) {}

  bool IdleTasksEnabled() { return host_->IdleTasksEnabled(); }
  bool NonNestableTasksEnabled() const { return host_->NonNestableTasksEnabled(); }
  bool NonNestableDelayedTasksEnabled() const { return host_->NonNestableDelayedTasksEnabled(); }

  // The interface with source locations.
  void PostTaskImpl(Task task, const From& from) {
    BORESCOPE_PASS_ON(PostTask, now(std::move(task), from.Function()));
  }
  void PostNonNestableTaskImpl(Task task, const From& from) {
    BORESCOPE_PASS_ON(PostNonNestableTask, now(std::move(task), from.Function()));
  }
  void PostDelayedTaskImpl(Task task, double delay, const From& from) {
    BORESCOPE_PASS_ON(PostDelayedTask, later(std::move(task), delay, from.Function()), delay);
  }
  void PostNonNestableDelayedTaskImpl(Task task, double delay, const From& from) {
    BORESCOPE_PASS_ON(PostNonNestableDelayedTask, later(std::move(task), delay, from.Function()),
                      delay);
  }
  void PostIdleTaskImpl(std::unique_ptr<v8::IdleTask> task, const From& from) {
    BORESCOPE_PASS_ON(PostIdleTask, idle(std::move(task), from.Function()));
  }

  // The older one.
  void PostTask(Task task) { host_->PostTask(now(std::move(task), nullptr)); }
  void PostNonNestableTask(Task task) { host_->PostNonNestableTask(now(std::move(task), nullptr)); }
  void PostDelayedTask(Task task, double delay) {
    host_->PostDelayedTask(later(std::move(task), delay, nullptr), delay);
  }
  void PostNonNestableDelayedTask(Task task, double delay) {
    host_->PostNonNestableDelayedTask(later(std::move(task), delay, nullptr), delay);
  }
  void PostIdleTask(std::unique_ptr<v8::IdleTask> task) {
    host_->PostIdleTask(idle(std::move(task), nullptr));
  }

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
  std::shared_ptr<Runner> host_;
};
// NOLINTEND(modernize-use-override)

}  // namespace

std::shared_ptr<v8::TaskRunner> recording_runner(v8::Isolate* isolate,
                                                 std::shared_ptr<v8::TaskRunner> host) {
  if (!host || !record::active()) return host;
  const std::shared_ptr<IsolateState> state = state_of(isolate);
  const std::lock_guard lock(state->mutex);
  state->host_runner = host;
  state->platform_is_wrapped = true;
  return std::make_shared<RecordingRunner<>>(state, std::move(host));
}

}  // namespace borescope::probe
