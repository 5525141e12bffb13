#pragma once

#include <functional>
#include <memory>

#include "core/trace/input.h"

namespace borescope::gui {

// Runs one piece of work at a time off the UI thread. Use it from the UI thread only.
class BackgroundJob {
 public:
  using Finish = std::function<void()>;
  // Runs on another thread, so it must own what it reads. What it returns is called on the UI
  // thread, unless the job has been cancelled, restarted or destroyed by then.
  using Work = std::function<Finish(trace::Progress&)>;

  BackgroundJob() = default;
  BackgroundJob(const BackgroundJob&) = delete;
  ~BackgroundJob() { cancel(); }

  void start(Work work);
  void cancel();
  bool is_running() const { return progress_ != nullptr; }
  float fraction() const { return progress_ ? progress_->fraction.load() : 0; }

  // Handles events until no job is running, as a screenshot or a test must.
  static void wait_for_all();

 private:
  std::shared_ptr<trace::Progress> progress_;
};

}  // namespace borescope::gui
