#pragma once

#include <deque>
#include <set>

#include "core/browser/console.h"
#include "core/browser/recorder_link.h"

namespace borescope::browser {

// Follows every page, frame and worker of a browser from before its first script. Throws
// inspector::Failure.
class Threads {
 public:
  struct Thread {
    inspector::Session& session;
    std::size_t number = 0;
    std::string type;
    std::string target;
    std::string url;
    std::set<int> contexts;
    // What the recorder is about to pause for.
    std::string question;
    std::string last_module;
    bool is_being_stopped = false;
  };
  struct Said {
    std::size_t thread = 0;
    std::uint64_t time = 0;
    ConsoleLine line;
  };

  // Returns once the blank page is ready.
  Threads(inspector::Client& client, bool records_wasm, bool page_ends_run);
  Threads(const Threads&) = delete;

  Thread& page() { return *page_; }
  // Handles events for up to `time`.
  void serve(inspector::Clock::duration time);
  // Gets what the recorders still hold. A thread that is busy is left paused.
  void finish_recording();

  std::deque<Thread> all;
  std::deque<Said> said;  // The latest.
  RecorderLink recorder;
  bool is_page_closing = false;
  std::optional<int> page_crash_status;
  std::vector<std::string> crashed;  // Their URLs.

 private:
  void follow_children(inspector::Session& parent, const std::vector<std::string>& types);
  void attach(const inspector::Json& event);
  void listen(Thread& thread);
  void take_message(Thread& thread, const inspector::Json& event);
  void answer(Thread& thread, const inspector::Json& pause);
  void say(const Thread& thread, ConsoleLine line);
  std::string prelude_for(const Thread& thread) const;
  // Whether it is answered by `deadline`, with a refusal perhaps.
  bool is_answered(Thread& thread, int ticket, inspector::Clock::time_point deadline);

  inspector::Client& client_;
  inspector::Session& browser_;
  bool records_wasm_;
  bool page_ends_run_;
  Thread* page_ = nullptr;
  std::deque<std::pair<Thread*, inspector::Json>> pauses_;
};

}  // namespace borescope::browser
