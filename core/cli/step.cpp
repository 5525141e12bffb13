#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>

#include "core/cli/invocation_arguments.h"
#include "core/debug/state_json.h"
#include "core/prompt/prompt.h"

namespace borescope::cli {
namespace {

std::atomic<replay::Debugger*> interruptible_debugger = nullptr;

// While it lives, Ctrl-C stops the debugger's movement instead of the process.
class InterruptHandler {
 public:
  explicit InterruptHandler(replay::Debugger& debugger) {
    interruptible_debugger = &debugger;
    std::signal(SIGINT, [](int) { interruptible_debugger.load()->interrupt(); });
  }
  InterruptHandler(const InterruptHandler&) = delete;
  ~InterruptHandler() { std::signal(SIGINT, SIG_DFL); }
};

// A failed command ends a script. At a terminal it is only reported.
Result<> read_commands(replay::Prompt& prompt) {
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  for (std::string line; !prompt.has_quit();) {
    if (is_terminal) std::fputs("(borescope) ", stderr);
    if (!std::getline(std::cin, line)) {
      if (is_terminal) std::fputs("\n", stderr);
      break;
    }
    const Result<> done = is_terminal && line.empty() ? prompt.repeat() : prompt.execute(line);
    if (!done && !is_terminal) return done;
    if (!done) tell(done.error().message);
  }
  return {};
}

class Step : public Command {
 public:
  std::vector<Argument> arguments() override {
    std::vector<Argument> all = {{.names = "FILE",
                                  .target = &path_,
                                  .help = "A trace, or a binary or text module",
                                  .required = true}};
    invocation_.add_to(all);
    all.insert(all.end(),
               {{.names = "--stdin",
                 .target = &input_path_,
                 .help = "The module's standard input, if not empty",
                 .value_name = "FILE"},
                {.names = "--at",
                 .target = &first_step_,
                 .help = "Start before this step, counted from 0",
                 .value_name = "STEP"},
                {.names = "--call",
                 .target = &choice_.call,
                 .help = "Start at this recorded call, as its wasm.call slice numbers it",
                 .value_name = "N"},
                {.names = "--instance",
                 .target = &choice_.instance,
                 .help = "Open the recording of the thread that ran this instance",
                 .value_name = "ID"},
                {.names = "--sources",
                 .target = &choice_.source_folder,
                 .help = "Read the source files and maps that a module names, looking here",
                 .value_name = "FOLDER"},
                {.names = "-e,--execute",
                 .target = &script_,
                 .help = "Run this command, and exit after the last",
                 .value_name = "COMMAND",
                 .one_value_per_use = true},
                {.names = "--json",
                 .target = &json_,
                 .help = "Print the final state as JSON, and all else on standard error"}});
    return all;
  }

  Result<int> run() override {
    Result<replay::Program> program = open();
    if (!program) return std::unexpected(program.error());
    for (const std::string& note : program->notes) tell("note: " + note);
    replay::Session session(std::move(*program));
    replay::Debugger& debugger = session.debugger();
    const InterruptHandler handler(debugger);
    replay::Prompt prompt(session,
                          [&](std::string_view text) {
                            std::FILE* stream = json_ ? stderr : stdout;
                            std::fwrite(text.data(), 1, text.size(), stream);
                            std::fflush(stream);
                          },
                          {choice_.source_folder});

    const replay::Stop stop = first_step_ ? session.go_to(*first_step_) : session.go_to_opening();
    if (!json_) prompt.report(stop);
    if (const Result<> done = run_commands(prompt); !done) return std::unexpected(done.error());
    if (json_) fmt::print("{}\n", state_json(session));
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) return system_failure("standard output");
    return debugger.state() == interp::State::kTrapped ? kExitFinding : kExitClean;
  }

 private:
  Result<replay::Program> open() const {
    Result<replay::Invocation> invocation = invocation_.invocation();
    if (!invocation) return std::unexpected(invocation.error());
    invocation->output = json_ ? STDERR_FILENO : STDOUT_FILENO;
    if (!input_path_.empty()) {
      invocation->input = ::open(input_path_.c_str(), O_RDONLY | O_CLOEXEC);
      if (invocation->input < 0) return system_failure("cannot read " + input_path_);
    }
    return replay::open_program(path_, *invocation, choice_);
  }

  Result<> run_commands(replay::Prompt& prompt) const {
    if (script_.empty() && !json_) return read_commands(prompt);
    for (const std::string& command : script_) {
      if (const Result<> done = prompt.execute(command); !done || prompt.has_quit()) return done;
    }
    return {};
  }

  std::string path_;
  InvocationArguments invocation_;
  replay::ReplayChoice choice_;
  std::string input_path_;
  std::optional<std::uint64_t> first_step_;
  std::vector<std::string> script_;
  bool json_ = false;
};

const Registration<Step> registration(
    "step", "Step through Wasm, forwards and backwards",
    "borescope step add.wat --invoke add 2 40 -e si -e 'info locals'");

}  // namespace
}  // namespace borescope::cli
