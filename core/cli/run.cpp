#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/cli/command.h"
#include "core/cli/session/capture_request.h"
#include "core/cli/session/child.h"
#include "core/cli/session/launch.h"
#include "core/cli/session/outcome.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;
using diagnose::Diagnosis;

constexpr int kExitTimeout = 124;
constexpr double kSecondsToStop = 2;
constexpr std::uint64_t kMaxMegabytes = 4096;

constexpr const char* kNothingAttached =
    "No probe attached. The command ran no Node 20, 22, 24 or 26 with its NODE_OPTIONS intact, and "
    "no program that links Borescope's probes or, as a shared library, the V8 of one of those.";

class Run : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {
        {"-o,--output", &output_, "Where to write the trace (default: borescope-PID.json)",
         "TRACE"},
        {"--timeout", &timeout_, "Capture the state after this long, and stop the program",
         "SECONDS"},
        {.names = "--promises",
         .target = &promises_,
         .help = "Follow no promises, write those that outlive a drain (default), or write all",
         .choices = {"off", "waits", "all"}},
        {"--wasm", &wasm_, "Record the Wasm that runs, for replay and stepping"},
        {"--fail-on-hang", &fail_on_hang_, "Exit with 1, not 0, when there is a finding"},
        {"--repeat", &repeat_, "Run up to N times, and keep the first trace with a finding", "N"},
        {"--no-snapshot", &no_snapshot_, "Never search the heap for who holds a resolver"},
        {"--snapshot-limit", &snapshot_limit_, "Search heaps up to this size (default: 128)", "MB"},
        {"--max-size", &max_size_, "Drop the oldest timeline events past this (default: 64)", "MB"},
        {.names = "--loop",
         .target = &loop_,
         .help = "Run SCRIPT on a bare V8 host with this event loop, not on Node",
         .choices = {"none", "drain", "wait", "tick", "complete"}},
        {.names = "SCRIPT",
         .target = &words_,
         .help = "A script and its arguments or, after --, any command",
         .required = true,
         .takes_the_rest = true}};
  }

  Result<int> run() override {
    if (Result<> checked = check_options(); !checked) return std::unexpected(checked.error());
    if (output_.empty()) output_ = fmt::format("borescope-{}.json", getpid());
    for (std::uint64_t round = 1;; ++round) {
      Result<OutputFile> file = OutputFile::create(output_);
      if (!file) return std::unexpected(file.error());
      const Result<Diagnosis> diagnosis = run_once(*file);
      if (!diagnosis) return std::unexpected(diagnosis.error());
      const bool is_last = !diagnosis->findings.empty() || round == repeat_.value_or(1) ||
                           facts_.ending == "interrupted";
      Result<> committed = is_last ? file->commit() : Result<>();
      if (!committed) {
        return failure(committed.error().message + "; the recording is in " + spool_path_);
      }
      unlink(spool_path_.c_str());
      if (is_last) return conclude(*diagnosis, round);
    }
  }

 private:
  Result<> check_options() {
    if (repeat_ == 0U) return failure("--repeat needs a count of at least 1");
    if (timeout_ && !(*timeout_ > 0)) return failure("--timeout needs a time above zero");
    if (max_size_ == 0U || max_size_ > kMaxMegabytes) {
      return failure(fmt::format("--max-size must be between 1 and {}", kMaxMegabytes));
    }
    std::error_code ignored;
    if (!output_.empty() && fs::equivalent(output_, words_[0], ignored)) {
      return failure("the trace would replace " + output_ + ", which is the program");
    }
    if (after_double_dash(words_.size()) && loop_.empty()) return {};
    Result<std::vector<std::string>> command = script_command(words_, loop_);
    if (!command) return std::unexpected(command.error());
    words_ = std::move(*command);
    return {};
  }

  record::SpoolSettings settings() const {
    record::SpoolSettings settings{.record_wasm = wasm_};
    if (max_size_) settings.cap_bytes = *max_size_ << 20;
    if (snapshot_limit_)
      settings.snapshot_limit_bytes = std::min(*snapshot_limit_, 1UL << 30) << 20;
    if (no_snapshot_) settings.snapshot_limit_bytes = 0;
    if (promises_ == "off") settings.promises = record::PromiseMode::kOff;
    if (promises_ == "all") settings.promises = record::PromiseMode::kAll;
    return settings;
  }

  // Beside the trace, where someone whose `borescope run` was killed will look for it.
  std::string choose_spool_path() const {
    std::error_code ignored;
    const bool is_stream = fs::exists(output_, ignored) && !fs::is_regular_file(output_, ignored);
    const fs::path trace =
        is_stream ? fs::temp_directory_path() / "borescope" : fs::absolute(output_);
    return fmt::format("{}.{}.spool", trace.string(), getpid());
  }

  Result<Diagnosis> run_once(OutputFile& file) {
    spool_path_ = choose_spool_path();
    const auto environment = probe_environment(spool_path_);
    if (!environment) return std::unexpected(environment.error());
    const auto spool = std::make_unique<record::SpoolFile>();
    if (!spool->create(spool_path_.c_str(), settings())) {
      return system_failure("cannot write " + spool_path_);
    }
    facts_ = {.folder = fs::current_path()};
    std::optional<trace::Spool> state;
    if (Result<> ran = supervise(*spool, *environment, state); !ran) {
      unlink(spool_path_.c_str());
      return std::unexpected(ran.error());
    }
    const Result<trace::Spool> timeline = trace::Spool::read(spool_path_);
    if (!timeline) return std::unexpected(timeline.error());
    if (timeline->set("processes").records.empty()) facts_.limits.emplace_back(kNothingAttached);
    return write_trace(file, *timeline, state ? *state : *timeline, facts_);
  }

  // `state` is set if the program had to be stopped.
  Result<> supervise(record::SpoolFile& spool,
                     const std::map<std::string, std::string>& environment,
                     std::optional<trace::Spool>& state) {
    using Kind = Child::Event::Kind;
    Child child;
    if (Result<> started = child.start(words_, environment); !started) return started;
    const Child::Event event = child.wait(timeout_);
    facts_.ending = child.was_killed() ? "killed" : "exit";
    if (event.kind != Kind::kExited) {
      facts_.ending = event.kind == Kind::kTimedOut ? "timeout" : "interrupted";
      request_capture(spool, settings().snapshot_limit_bytes, /*stopping=*/true);
      if (Result<trace::Spool> read = trace::Spool::read(spool_path_)) state = std::move(*read);
      release_processes(spool);
      // After Ctrl-C a program may take its time, as it would untraced. A second one kills it.
      if (event.kind == Kind::kTimedOut) child.stop(SIGTERM, kSecondsToStop);
      if (event.kind == Kind::kInterrupted) child.stop(event.signal, std::nullopt);
    }
    facts_.status = event.kind == Kind::kTimedOut ? kExitTimeout : child.status();
    return {};
  }

  int conclude(const Diagnosis& diagnosis, std::uint64_t rounds) const {
    const bool found = !diagnosis.findings.empty();
    if (found) {
      std::fputc('\n', stderr);
      print_report(diagnosis, stderr);
    } else {
      if (facts_.ending == "timeout") tell(fmt::format("stopped after {} s", *timeout_));
      for (const std::string& limit : diagnosis.limits) tell(limit);
    }
    if (repeat_) {
      tell(found ? fmt::format("run {} of {} has a finding", rounds, *repeat_)
                 : fmt::format("no finding in {} runs", rounds));
    }
    tell("wrote " + output_);
    return facts_.status == 0 && found && fail_on_hang_ ? kExitFinding : facts_.status;
  }

  std::string output_;
  std::optional<double> timeout_;
  std::string promises_;
  bool wasm_ = false;
  bool fail_on_hang_ = false;
  std::optional<std::uint64_t> repeat_;
  bool no_snapshot_ = false;
  std::optional<std::uint64_t> snapshot_limit_;
  std::optional<std::uint64_t> max_size_;
  std::string loop_;
  std::vector<std::string> words_;

  std::string spool_path_;
  trace::RunFacts facts_;
};

const Registration<Run> registration("run", "Trace a program, and say why if it hangs",
                                     "borescope run --timeout 30 -- npm test");

}  // namespace
}  // namespace borescope::cli
