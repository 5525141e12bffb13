#pragma once

#include <map>
#include <unordered_set>

#include "core/inspector/client.h"
#include "core/inspector/snapshot.h"
#include "core/trace/export/script.h"

namespace borescope::inspector {

struct Script {
  std::string url;
  std::string map_url;
  trace::Origin author = trace::Origin::kRuntime;
  int first_line = 0;  // Of a script inside a page.
  int first_column = 0;
  std::optional<std::string> source;
};

// Stops a thread in the debugger, between two turns of its loop if it takes any, so that all that
// is read of it belongs to one moment. The thread goes on at resume(), when this is destroyed, and
// when the connection is lost. Throws Refusal if it cannot be stopped.
class Halt {
 public:
  struct Frame {
    Position position;
    std::string function;
  };

  explicit Halt(Session& session);
  Halt(const Halt&) = delete;
  ~Halt();

  void resume();

  // Null for a script of another page that shares the heap.
  const Script* script(int id) const;
  // Those of the program's own files, the latest first.
  std::vector<int> own_scripts() const;
  const std::string& source(int id);
  // Whether any script's text has this word.
  bool spells(const std::string& word);

  // Where the thread was, innermost first, if it would not return to its loop.
  std::vector<Frame> busy_stack;
  bool is_between_turns = false;
  bool runs_only_microtasks = false;  // Its loop took no turn, and a microtask did run.

 private:
  void stop();
  void note_turn(const Json& pause);
  void note_busy_stack(const Json& pause);
  void leave();
  void add_script(const Json& event);

  Session& session_;
  std::map<int, Script> scripts_;
  std::optional<Json> paused_at_;
  bool stopped_by_us_ = false;
  bool has_read_all_ = false;
  std::unordered_set<std::string> words_;
};

}  // namespace borescope::inspector
