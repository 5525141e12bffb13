#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/inspector/client.h"
#include "core/inspector/look.h"
#include "core/trace/export/spool.h"

namespace borescope::browser {

// Chromium's own trace, as the events that a probe would have recorded.
class Timeline {
 public:
  // Starts it. Past `buffer_bytes`, the oldest events go.
  Timeline(inspector::Session& browser, std::uint64_t buffer_bytes);

  // What a thread is to pass to console.timeStamp(), for thread_of() to know it by this number.
  static std::string mark(std::size_t number);

  // Stops it, and adds what the marked threads did. False if some of that is lost.
  bool finish(trace::Spool& spool);
  // A page may change its process as it navigates. A thread that left no mark gets made-up ids.
  inspector::ThreadId thread_of(std::size_t number, std::uint64_t time) const;

 private:
  struct Event {
    std::string_view set;
    trace::SpoolRecord record;
    std::string text;
    std::uint64_t first = 0;
    std::uint64_t second = 0;
  };

  void take(const inspector::Json& event);
  void add(const Event& event, trace::Spool& spool);

  inspector::Session& browser_;
  std::optional<bool> is_whole_;  // Once it has ended.
  std::vector<Event> events_;
  std::map<std::string, std::map<std::uint64_t, inspector::ThreadId>> marks_;  // By time.
  std::map<inspector::ThreadId, std::string> thread_names_;
  std::map<std::string, std::uint64_t> strings_;
};

}  // namespace borescope::browser
