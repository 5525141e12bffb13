#pragma once

#include <v8.h>

#include <array>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "probes/v8/builtin_calls.h"
#include "probes/v8/builtin_code.h"
#include "probes/v8/host.h"
#include "probes/v8/tracked.h"

namespace borescope::probe {

struct ScriptInfo {
  bool is_runtime() const { return author >= Host::Author::kRuntime; }

  std::uint64_t id = 0;
  std::string name;
  Host::Author author = Host::Author::kProgram;
  bool knows_shift = false;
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
  bool adds_listeners = false;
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
  bool has_program_frame = false;
  record::Builtin builtin = record::Builtin::kOther;  // What the innermost frame had called.

  // Of the promises that were made here and have settled.
  std::uint64_t settled = 0;
  record::Nanoseconds last_settled = 0;
  bool calls_async_function = false;
};

// Interns the JavaScript stacks of one isolate. Asking V8 for frames takes microseconds, so the
// answer is remembered under the addresses that its profiler interface gives and under
// those that the frame pointers lead to, which are cheaper still.
class StackTable {
 public:
  enum class Caller : std::uint8_t { kScript, kBuiltin, kNative };
  struct Capture {
    Stack* stack;
    Caller caller;  // What kind of code runs innermost.
  };

  StackTable(v8::Isolate* isolate, const Host& host);

  Capture capture();
  // For where no frame is known to be complete, as in an interrupt.
  Stack* capture_slowly(record::Builtin builtin = record::Builtin::kOther);
  // From inside the promise hook: `builtin` is what has called it.
  void learn_builtin(record::Builtin builtin);
  bool knows_builtins() const { return builtin_calls_.tells_all_apart(); }
  // The same frames, as callers of `builtin`.
  Stack& calling(const Stack& stack, record::Builtin builtin) {
    return intern(stack.frames, builtin);
  }
  // A stack of one frame, where an error was made. Null if the message has no position.
  Stack* stack_at(v8::Local<v8::Message> message);
  // The id in the spool of V8's script `id`, or zero if it has been on no stack.
  std::uint64_t find_script(int id) const;
  ScriptInfo& add_script(int id, std::string name, std::string source, const std::string& map_url);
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
  void learn_shift(ScriptInfo& script, v8::Local<v8::StackFrame> innermost);
  Site& site(ScriptInfo& script, int line, int column, const std::string& function);
  Stack& intern(std::vector<Site*> frames, record::Builtin builtin = record::Builtin::kOther);
  v8::SampleInfo sample(void** addresses) const;
  BuiltinCalls::Addresses in_builtins(void** addresses, const v8::SampleInfo& sample) const;

  v8::Isolate* isolate_;
  const Host& host_;
  BuiltinCode builtins_;
  BuiltinCalls builtin_calls_;
  std::unordered_map<std::uint64_t, Stack*> by_addresses_;
  Recent recent_[kRecent];
  std::uintptr_t in_interpreter_ = 0;  // Where every call from an interpreted frame returns.
  std::uint32_t collections_ = 0;
  std::unordered_map<int, ScriptInfo> scripts_;
  std::map<std::tuple<ScriptInfo*, int, int, std::string>, Site> sites_;
  std::map<std::array<Site*, 3>, CallPath> paths_;
  std::map<std::pair<std::vector<Site*>, record::Builtin>, Stack> stacks_;
};

}  // namespace borescope::probe
