#pragma once

#include <v8.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace borescope::shell {

using Clock = std::chrono::steady_clock;

// The little that scripts get beyond the language: `console`, timers, `queueMicrotask`, `readFile`.
class Host {
 public:
  explicit Host(v8::Isolate* isolate);
  Host(const Host&) = delete;

  v8::Local<v8::Context> context() const { return context_.Get(isolate_); }
  void run_file(const std::string& path);
  void fire_due_timers();
  std::optional<Clock::time_point> next_timer() const;
  // Reports the rejections that are still unhandled, now that microtasks have had their turn.
  void report_rejections();
  bool failed() const { return failed_; }

 private:
  using Call = const v8::FunctionCallbackInfo<v8::Value>&;
  struct Timer {
    std::uint32_t id;
    std::optional<Clock::duration> interval;
    v8::Global<v8::Function> callback;
    std::vector<v8::Global<v8::Value>> arguments;
  };

  static Host& of(v8::Isolate* isolate);
  template <bool is_error>
  static void print(Call call);
  template <bool repeats>
  static void set_timer(Call call);
  static void clear_timer(Call call);
  static void queue_microtask(Call call);
  static void read_file(Call call);
  static void on_rejection(v8::PromiseRejectMessage message);
  void report(v8::Local<v8::Message> message, bool is_rejection);

  v8::Isolate* isolate_;
  v8::Global<v8::Context> context_;
  std::multimap<Clock::time_point, Timer> timers_;
  std::vector<v8::Global<v8::Promise>> rejected_;
  std::uint32_t last_timer_id_ = 0;
  bool failed_ = false;
};

}  // namespace borescope::shell
