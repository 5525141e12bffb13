#pragma once

// Our end of the Wasm recorder in pages and workers, whose own is probes/wasm/js/page.

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "core/inspector/client.h"
#include "core/inspector/look.h"
#include "core/recording/module_plan.h"
#include "core/trace/export/spool.h"

namespace borescope::browser {

class RecorderLink {
 public:
  // A realm is a thread's number and the id of a context in it.
  using Realm = std::pair<std::size_t, int>;

  // The messages `log`, which begins one, `more` and `limit`.
  void take(Realm realm, std::string_view kind, std::string_view text);
  // For a thread that is paused in ask(). `module` is the script that it announced last.
  void answer(inspector::Session& session, const inspector::Json& frame, std::string_view question,
              const std::string& module);

  using Locate = std::function<inspector::ThreadId(std::size_t thread, std::uint64_t time)>;
  void add_to(trace::Spool& spool, const Locate& locate);

 private:
  struct Log {
    std::size_t thread = 0;
    std::uint64_t began = 0;
    std::string bytes;
  };

  const recording::ModulePlan& plan_for(std::string module);

  std::deque<Log> logs_;
  std::map<Realm, Log*> open_logs_;
  std::map<std::string, std::string> modules_;  // By the name of the attachment.
  recording::ModulePlan last_plan_;             // Every worker of a pool asks for the same.
  std::set<std::string> limits_;
  std::uint64_t next_id_ = 1;
};

}  // namespace borescope::browser
