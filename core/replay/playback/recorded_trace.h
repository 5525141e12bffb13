#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace borescope::replay {

// The Wasm that one JavaScript realm ran: a process's main thread, say, or a worker.
struct Recording {
  enum class Ending : std::uint8_t {
    kComplete,
    kCutShort,  // The process was killed, or crashed.
    kStopped,   // The recorder gave up, for the last reason in `skipped`.
  };
  struct Instance {
    std::uint64_t id = 0;  // As in the args of `wasm.call` slices.
    std::string module;    // A key of RecordedTrace::modules.
  };

  // The record of a call that trapped or threw.
  struct FailedCall {
    std::size_t position = 0;  // After it.
    std::string message;       // V8's, of a trap.
  };
  using Import = std::pair<std::uint64_t, std::uint64_t>;  // An instance, and a function of it.

  bool has_failure() const { return last_trap || fatal_call; }

  // Looks through a host log once. Fails for one that is damaged or too new.
  static Result<Recording> scan(std::string name, std::string log);

  std::string name;
  std::uint64_t pid = 0;
  std::shared_ptr<const std::string> log;
  std::vector<Instance> instances;
  std::vector<std::string> skipped;  // What ran and is not here, and why.
  std::uint64_t calls = 0;           // From the host into Wasm.
  std::optional<FailedCall> last_trap;
  std::optional<FailedCall> last_throw;
  std::map<Import, FailedCall> last_throw_by_import;
  std::optional<FailedCall> fatal_call;  // With the error that nothing caught as its message.
  bool last_call_threw = false;
  bool ends_in_wasm = false;  // Nothing shows how far its last stretch of Wasm ran.
  std::size_t last_exit = 0;  // The position after the last record that shows how far Wasm ran.
  bool has_shared_memory = false;
  Ending ending = Ending::kCutShort;
};

// What a replay needs of a trace.
struct TraceText {
  static Result<TraceText> load(const std::string& path);

  std::string_view metadata;                 // The text of `metadata.borescope`.
  std::vector<std::string> uncaught_errors;  // Those of its `script.error` events.
  std::shared_ptr<const std::string> storage;
};

struct RecordedTrace {
  enum class Parts : std::uint8_t { kAll, kModules };

  // For a trace or a spool. With no recordings, it was made without --wasm or ran no Wasm.
  static Result<RecordedTrace> load(const std::string& path, Parts parts = Parts::kAll);
  static Result<RecordedTrace> parse(const TraceText& text, Parts parts = Parts::kAll);

  std::map<std::string, std::string> modules;  // By the name of the attachment.
  std::vector<Recording> recordings;           // In the order in which they began.
  std::vector<std::string> skipped;  // Each reason of any recording once, and the trace's own.
};

}  // namespace borescope::replay
