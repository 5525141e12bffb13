#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/interp/host.h"
#include "core/replay/symbols.h"

namespace borescope::replay {

// The failure that a recording is about.
struct RecordedFailure {
  std::optional<std::string> uncaught_error;  // If it ended the program: what JavaScript said.
  std::optional<interp::Trap> cause;          // The host sets this once the run has come that far.
};

struct Program;

// The recorded threads of a process that share memory. Each is known by the id of an instance.
struct SharingThreads {
  std::uint64_t own = 0;
  std::vector<std::uint64_t> all;
  // With the same symbols. One that is `bounded` ends where its log does.
  std::function<Result<Program>(std::uint64_t thread, bool bounded)> open;
  // The latest time that this thread's log has given. All threads have one clock.
  std::function<std::uint64_t()> nanoseconds;
};

// Something to run or debug: a host that has not started, and the modules that it will use.
struct Program {
  std::unique_ptr<interp::Host> host;
  Symbols symbols;
  bool opens_at_trap = false;                // A debugger should start at its failure.
  std::vector<std::string> notes;            // For the user, such as what a recording lacks.
  std::optional<std::uint64_t> first_step;   // Where a debugger should start, if not at a trap.
  std::shared_ptr<RecordedFailure> failure;  // Without one, that is the last trap.
  std::optional<SharingThreads> threads;
};

// What to open of a trace that `run --wasm` made. A `wasm.call` slice has the first two as args.
struct ReplayChoice {
  std::optional<std::uint64_t> instance;  // Chooses the thread that ran it.
  std::optional<std::uint64_t> call;      // Sets Program::first_step.
  std::string source_folder;              // Without it, no file that the trace names is opened.

  bool operator==(const ReplayChoice&) const = default;
};

// How to run a bare module.
struct Invocation {
  // An export, a name or an index. If empty: _start, main, the start function or the only function.
  std::string function;
  std::vector<std::string> arguments;  // As interp::parse_value takes them.
  // For WASI.
  std::vector<std::string> command_line;  // After the program's name.
  std::vector<std::string> environment;   // NAME=VALUE
  std::vector<std::string> folders;       // PATH, or PATH::NAME for the module to know it by.
  int input = -1;                         // File descriptors. -1 is an empty input,
  int output = 1;                         // or an output that is dropped.
  int error = 2;
};

// A module (binary or text) with an invocation, or a trace. The contents decide which it is.
Result<Program> open_program(const std::string& path, const Invocation& invocation = {},
                             const ReplayChoice& choice = {});

// Reads a module, binary or text, with its names and source lines.
Result<std::shared_ptr<const ModuleSymbols>> load_symbols(const std::string& path);

// For a module that is already loaded.
Result<Program> open_module(std::shared_ptr<const ModuleSymbols> module,
                            const Invocation& invocation);

}  // namespace borescope::replay
