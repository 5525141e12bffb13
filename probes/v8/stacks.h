#pragma once

#include <v8.h>

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "probes/v8/builtin_code.h"
#include "probes/v8/tracked.h"

namespace borescope::probe {

struct ScriptInfo {
  std::uint64_t id = 0;
  std::string name;
  bool runtime = false;  // One of Node's own.
  bool loads_modules = false;
  bool has_byte_order_mark = false;  // V8 counts it as a column, and editors do not.
  v8::Global<v8::String> source;     // Weak.
  TrackedRef module;                 // The evaluation of a module that has top-level await.
};

// A position in a script.
struct Site {
  bool same_function(const Site& other) const {
    return script == other.script && function == other.function;
  }

  std::uint64_t id = 0;
  ScriptInfo* script = nullptr;
  std::string name;            // Of its function,
  std::uint64_t function = 0;  // and that, interned.
  bool starts_script = false;
  record::Slot* last_passed = nullptr;
};

// A site together with its two callers, which tell apart the users of one helper.
struct CallPath {
  // What a builtin called from here made last. While this path is lower on the stack, that builtin
  // is still running: an executor, or a generator that was asked for its next value.
  TrackedRef last_made;
  TrackedRef made_before;
};

struct Stack {
  std::uint64_t id = 0;
  std::vector<Site*> frames;     // Innermost first.
  std::vector<CallPath*> paths;  // One for each frame.
  Site* top_level = nullptr;     // The frame of a module's top level, if the loader is below it.
};

// Interns the JavaScript stacks of one isolate. Asking V8 for frames takes microseconds, so the
// answer is remembered under the addresses that its profiler interface gives and, for compiled
// code, under the frame pointers' return addresses, which are cheaper still.
class StackTable {
 public:
  enum class Caller : std::uint8_t { kScript, kBuiltin, kNative };
  struct Capture {
    Stack* stack;
    Caller caller;  // What kind of code runs innermost.
  };

  explicit StackTable(v8::Isolate* isolate);

  Capture capture();
  // For where no frame is known to be complete, as in an interrupt.
  Stack* capture_slowly();
  // A stack of one frame, where an error was made. Null if the message has no position.
  Stack* stack_at(v8::Local<v8::Message> message);
  // Every word in the scripts that have been on a stack.
  std::unordered_set<std::string> words_of_sources() const;
  // Code moves and dies in a full collection.
  void forget_addresses();

 private:
  struct Recent {
    std::uint64_t key = 0;  // Of a FrameChain.
    Capture capture = {};
  };
  static constexpr std::size_t kRecent = 2048;

  ScriptInfo& script_of(v8::Local<v8::StackFrame> frame);
  Site& site(ScriptInfo& script, int line, int column, const std::string& function);
  Stack& intern(std::vector<Site*> frames);

  v8::Isolate* isolate_;
  BuiltinCode builtins_;
  std::unordered_map<std::uint64_t, Stack*> by_addresses_;
  Recent recent_[kRecent];
  std::uint32_t collections_ = 0;
  std::unordered_map<int, ScriptInfo> scripts_;
  std::map<std::tuple<ScriptInfo*, int, int, std::string>, Site> sites_;
  std::map<std::array<Site*, 3>, CallPath> paths_;
  std::map<std::vector<Site*>, Stack> stacks_;
};

}  // namespace borescope::probe
