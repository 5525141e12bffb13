#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <chrono>
#include <functional>
#include <future>

namespace borescope::dap {

// Work on a thread of its own, whose end can be polled for. Destroying it waits for that.
class Job {
 public:
  explicit Job(std::function<void()> work)
      : end_(eventfd(0, EFD_CLOEXEC)), outcome_(std::async(std::launch::async, [this, work] {
          const auto signal = [](const int* end) { eventfd_write(*end, 1); };
          const std::unique_ptr<const int, decltype(signal)> guard(&end_);
          work();
        })) {}
  Job(const Job&) = delete;
  ~Job() {
    outcome_.wait();
    close(end_);
  }

  // Becomes readable at the end.
  int end() const { return end_; }
  bool ends_within(std::chrono::milliseconds time) const {
    return outcome_.wait_for(time) == std::future_status::ready;
  }
  // Its `get` throws what the work threw.
  std::shared_future<void> outcome() const { return outcome_; }

 private:
  int end_;
  std::shared_future<void> outcome_;
};

}  // namespace borescope::dap
