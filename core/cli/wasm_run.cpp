#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/base/file.h"
#include "core/cli/invocation_arguments.h"
#include "core/debug/frames.h"
#include "core/interp/value_text.h"
#include "core/replay/standalone/run_trace.h"
#include "core/replay/state_report.h"

namespace borescope::cli {
namespace {

using replay::OutsideWorld;

constexpr std::uint64_t kStepsWrittenByDefault = 100'000;

// A module's run, from its start.
struct Run {
  explicit Run(std::unique_ptr<replay::ModuleHost> given)
      : host(std::move(given)), thread(store, *host) {
    symbols.add(host->module());
  }
  const interp::Trap* trap() const {
    return thread.state() == interp::State::kTrapped ? &*thread.trap() : nullptr;
  }

  std::unique_ptr<replay::ModuleHost> host;
  replay::Symbols symbols;
  interp::Store store;
  interp::Thread thread;
};

void print_json(const Run& run) {
  std::string json = R"({"results":)";
  append_json(json, run.store, run.thread.results());
  json += fmt::format(R"(,"steps":{},"trap":)", run.thread.steps());
  append_trap_json(json, run.symbols, run.trap());
  json += R"(,"frames":)";
  append_frames_json(json, run.thread, run.symbols);
  const std::optional<std::uint32_t> exit_code = run.host->exit_code();
  fmt::print(R"({},"exit_code":{},"engine_dependent_steps":{}}})"
             "\n",
             json, exit_code ? std::to_string(*exit_code) : "null",
             run.thread.engine_dependence().count);
}

void print_text(const Run& run) {
  for (const interp::Value& value : run.thread.results())
    fmt::print("{}\n", to_text(run.store, value));
  if (const interp::Trap* trap = run.trap()) {
    tell(fmt::format("trap at step {}: {}", trap->step, trap->message));
    std::fputs(backtrace_text(frames_of(run.thread, run.symbols)).c_str(), stderr);
  }
  if (const std::uint32_t code = run.host->exit_code().value_or(0); code != 0) {
    tell(fmt::format("the module exited with status {}", code));
  }
  if (const interp::EngineDependence& dependence = run.thread.engine_dependence();
      dependence.count != 0) {
    tell(fmt::format(
        "another engine may differ from step {} on, which made a NaN or is relaxed SIMD",
        dependence.first_step));
  }
}

class WasmRun : public Command {
 public:
  std::vector<Argument> arguments() override {
    std::vector<Argument> all = {
        {.names = "MODULE", .target = &path_, .help = "Binary or text", .required = true}};
    invocation_.add_to(all);
    all.insert(all.end(),
               {{.names = "-o,--output",
                 .target = &trace_path_,
                 .help = "Write a trace for view and step",
                 .value_name = "TRACE"},
                {.names = "--steps",
                 .target = &steps_,
                 .help = "The steps on its timeline, if not the first 100,000",
                 .value_name = "FROM:TO"},
                {.names = "--json",
                 .target = &json_,
                 .help = "Print one JSON object, and the module's output on standard error"}});
    return all;
  }

  Result<int> run() override {
    Result<replay::StepRange> range = replay::StepRange{0, kStepsWrittenByDefault};
    if (!steps_.empty()) range = replay::parse_step_range(steps_);
    if (!range) return std::unexpected(range.error());
    if (!steps_.empty() && trace_path_.empty())
      return failure("--steps chooses what a trace holds, so it needs -o");
    if (std::error_code error; std::filesystem::equivalent(path_, trace_path_, error)) {
      return failure("the trace would replace the module " + path_);
    }
    auto host = create_host();
    if (!host) return std::unexpected(host.error());
    for (const std::string& note : (*host)->notes()) tell("note: " + note);

    Run run(std::move(*host));
    if (!trace_path_.empty()) {
      if (const Result<> written = write_trace(run, *range); !written)
        return std::unexpected(written.error());
    }
    while (!run.thread.has_ended()) run.thread.run(interp::Thread::kNoLimit);
    json_ ? print_json(run) : print_text(run);
    if (std::fflush(stdout) != 0) return system_failure("standard output");
    return run.trap() != nullptr || run.host->exit_code().value_or(0) != 0 ? kExitFinding
                                                                           : kExitClean;
  }

 private:
  Result<std::unique_ptr<replay::ModuleHost>> create_host() const {
    Result<replay::Invocation> invocation = invocation_.invocation();
    if (!invocation) return std::unexpected(invocation.error());
    invocation->input = STDIN_FILENO;
    invocation->output = json_ ? STDERR_FILENO : STDOUT_FILENO;
    const auto mode =
        trace_path_.empty() ? OutsideWorld::Mode::kForgetful : OutsideWorld::Mode::kLogging;
    return replay::load_symbols(path_).and_then([&](const auto& module) {
      return replay::ModuleHost::create(module, *invocation, OutsideWorld(mode));
    });
  }

  Result<> write_trace(Run& run, replay::StepRange range) const {
    Result<OutputFile> file = OutputFile::create(trace_path_);
    if (!file) return std::unexpected(file.error());
    trace::TraceWriter writer([&](std::string_view bytes) { file->write(bytes); });
    write_run_trace(writer, *run.host, run.store, run.thread, range);
    const std::uint64_t steps = run.thread.steps();
    if (steps_.empty() ? steps > range.to : steps <= range.from) {
      tell(
          fmt::format("the run has {} steps and the timeline shows {}: choose with --steps FROM:TO",
                      steps, steps_.empty() ? fmt::format("the first {}", range.to) : "none"));
    }
    return file->commit();
  }

  std::string path_;
  InvocationArguments invocation_;
  std::string trace_path_;
  std::string steps_;
  bool json_ = false;
};

const Registration<WasmRun> registration("wasm run", "Run a module in the interpreter",
                                         "borescope wasm run add.wat --invoke add 2 40");

}  // namespace
}  // namespace borescope::cli
