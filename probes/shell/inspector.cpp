#include "probes/shell/inspector.h"

#include <v8-platform.h>

#include <condition_variable>
#include <cstdio>
#include <deque>
#include <optional>

#include "probes/shell/inspector_abi.h"
#include "probes/shell/inspector_port.h"

namespace borescope::shell {
namespace {

using v8_inspector::OwnedText;
using v8_inspector::V8Inspector;

constexpr int kContextGroup = 1;

class Inspector final : public v8_inspector::V8InspectorClient, public v8_inspector::Channel {
 public:
  Inspector(v8::Platform* platform, v8::Local<v8::Context> context, std::uint16_t port,
            const std::string& title)
      : tasks_(platform->GetForegroundTaskRunner(isolate_)),
        context_(isolate_, context),
        port_(port, title,
              {[this](std::string text) { deliver(std::move(text)); }, [this] { deliver({}); }}) {
    inspector_->add_context({context, kContextGroup});
    std::fprintf(stderr, "Debugger listening on %s\n", port_.url().c_str());
    current_ = this;
  }
  ~Inspector() override { current_ = nullptr; }

  void run_while_paused(int) override {
    for (paused_ = true; paused_; dispatch()) {
      std::unique_lock lock(mutex_);
      arrived_.wait(lock, [&] { return !inbox_.empty(); });
    }
  }
  void end_pause() override { paused_ = false; }
  v8::Local<v8::Context> default_context(int) override { return context_.Get(isolate_); }

  void send_answer(int, std::unique_ptr<OwnedText> message) override { send(*message); }
  void send_event(std::unique_ptr<OwnedText> message) override { send(*message); }

 private:
  struct Wake : v8::Task {
    void Run() override { wake(nullptr, nullptr); }
  };

  static void wake(v8::Isolate*, void*) {
    if (current_ && !current_->dispatching_) current_->dispatch();
  }

  // On the port's thread. No message means that the client has gone.
  void deliver(std::optional<std::string> message) {
    const std::lock_guard lock(mutex_);
    inbox_.push_back(std::move(message));
    arrived_.notify_one();
    tasks_->PostTask(std::make_unique<Wake>());
    isolate_->RequestInterrupt(wake, nullptr);
  }

  void dispatch() {
    const bool was_dispatching = std::exchange(dispatching_, true);
    for (std::unique_lock lock(mutex_); !inbox_.empty(); lock.lock()) {
      const std::optional<std::string> message = std::move(inbox_.front());
      inbox_.pop_front();
      lock.unlock();
      handle(message);
    }
    dispatching_ = was_dispatching;
  }

  void handle(const std::optional<std::string>& message) {
    const v8::HandleScope handles(isolate_);
    if (!message) {
      if (session_) session_->stop();
      session_.reset();
      paused_ = false;
      return;
    }
    if (!session_) {
      session_ = inspector_->connect(kContextGroup, this, {}, V8Inspector::kTrusted,
                                     V8Inspector::kRunning);
    }
    // The client may hang up while its request is paused.
    std::shared_ptr(session_)->dispatch({true, message->size(), message->data()});
  }

  // V8 writes JSON in ASCII, and widens it only for some messages.
  void send(const OwnedText& message) {
    const auto [is_narrow, length, characters] = message.text();
    const auto* wide = static_cast<const char16_t*>(characters);
    port_.send(is_narrow ? std::string(static_cast<const char*>(characters), length)
                         : std::string(wide, wide + length));
  }

  static inline Inspector* current_ = nullptr;  // A task or an interrupt may outlive it.

  v8::Isolate* isolate_ = v8::Isolate::GetCurrent();
  std::shared_ptr<v8::TaskRunner> tasks_;
  v8::Global<v8::Context> context_;
  std::unique_ptr<V8Inspector> inspector_ = V8Inspector::create(isolate_, this);
  std::shared_ptr<v8_inspector::Session> session_;
  bool paused_ = false;
  bool dispatching_ = false;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::optional<std::string>> inbox_;
  InspectorPort port_;
};

}  // namespace

std::shared_ptr<void> serve_inspector(v8::Platform* platform, v8::Local<v8::Context> context,
                                      std::uint16_t port, const std::string& title) {
  if (!v8_inspector::kSuitsThisV8) throw std::runtime_error("this host is not built on V8 14.6");
  return std::make_shared<Inspector>(platform, context, port, title);
}

}  // namespace borescope::shell
