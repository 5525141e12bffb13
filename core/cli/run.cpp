#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "core/browser/browse.h"
#include "core/cli/command.h"
#include "core/cli/session/held_spool.h"
#include "core/cli/session/launch.h"
#include "core/cli/session/outcome.h"
#include "core/cli/session/supervisor.h"
#include "core/record/variables.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;
using diagnose::Diagnosis;

constexpr int kExitTimeout = 124;
constexpr std::uint64_t kMaxMegabytes = 4096;

constexpr const char* kNothingAttached =
    "No probe attached. The command ran no Node 20, 22, 24 or 26 that could be traced, and no "
    "program that links Borescope's probes or, as a shared library, the V8 of one of those.";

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
        {"--explain", &explain_, "Always count the code that runs, to say why a resolver did not"},
        {"--no-counts", &no_counts_, "Never count the code that runs"},
        {"--no-snapshot", &no_snapshot_, "Never search the heap for who holds a resolver"},
        {"--snapshot-limit", &snapshot_limit_, "Search heaps up to this size (default: 128)", "MB"},
        {"--max-size", &max_size_, "Drop the oldest timeline events past this (default: 64)", "MB"},
        {.names = "--loop",
         .target = &loop_,
         .help = "Run SCRIPT on a bare V8 host with this event loop, not on Node",
         .choices = {"none", "drain", "wait", "tick", "complete"}},
        {"--browser", &page_, "Open this page in Chromium, for any command after -- to drive",
         "URL|FILE"},
        {"--headed", &headed_, "Show the browser's window"},
        {.names = "SCRIPT",
         .target = &words_,
         .help = "A script and its arguments or, after --, any command",
         .takes_the_rest = true}};
  }

  Result<int> run() override {
    if (Result<> checked = check_options(); !checked) return std::unexpected(checked.error());
    if (output_.empty()) output_ = fmt::format("borescope-{}.json", getpid());
    Result<TraceTarget> target = TraceTarget::at(output_);
    if (!target) return std::unexpected(target.error());
    folder_ = fs::current_path();
    if (!page_.empty()) return run_in_browser(*target);
    const HeldSignals signals;
    for (round_ = 1;; ++round_) {
      const Result<std::optional<int>> status = run_once(*target, signals);
      if (!status) return std::unexpected(status.error());
      if (!*status) continue;
      // A shell script goes on after Ctrl-C unless both it and its command got the signal, and the
      // command died of it. We do, as soon as `signals` lets go.
      if (interrupt_to_repeat_) kill(*interrupt_to_repeat_, SIGINT);
      return **status;
    }
  }

 private:
  Result<> check_options() {
    if (explain_ && no_counts_)
      return failure("--explain needs the counts that --no-counts leaves out");
    if (repeat_ == 0U) return failure("--repeat needs a count of at least 1");
    if (timeout_ && !(*timeout_ > 0)) return failure("--timeout needs a time above zero");
    if (max_size_ == 0U || max_size_ > kMaxMegabytes) {
      return failure(fmt::format("--max-size must be between 1 and {}", kMaxMegabytes));
    }
    if (words_.empty() && page_.empty()) return failure("SCRIPT is required (see --help)");
    std::error_code ignored;
    if (!output_.empty() && fs::equivalent(output_, page_.empty() ? words_[0] : page_, ignored)) {
      return failure("the trace would replace " + output_ + ", which is the program");
    }
    if (!page_.empty()) return check_browser_options();
    if (headed_) return failure("--headed needs --browser");
    if (after_double_dash(words_.size()) && loop_.empty()) return {};
    Result<std::vector<std::string>> command = script_command(words_, loop_);
    if (!command) return std::unexpected(command.error());
    words_ = std::move(*command);
    return {};
  }

  Result<> check_browser_options() const {
    if (page_.starts_with("--"))
      return failure("--browser needs a URL or a file straight after it");
    if (!words_.empty() && !after_double_dash(words_.size())) {
      return failure("--browser takes one page; to run a command beside it, put -- before that");
    }
    if (!loop_.empty() || explain_ || promises_ == "all") {
      return failure(
          "--loop, --explain and --promises all need probes, which a browser cannot load");
    }
    return {};
  }

  Result<int> run_in_browser(TraceTarget& target) {
    const record::SpoolSettings wanted = settings();
    const bool reads_heaps = wanted.promises != record::PromiseMode::kOff;
    const browser::Options options{
        .page = page_,
        .command = words_,
        .is_headed = headed_,
        .records_wasm = wasm_,
        .timeout_seconds = timeout_,
        .timeline_bytes = wanted.cap_bytes,
        .heaps = {.snapshot_limit_bytes = reads_heaps ? wanted.snapshot_limit_bytes : 0,
                  .tell = [](const std::string&) {}}};
    for (round_ = 1;; ++round_) {
      trace::Spool spool = trace::Spool::blank();
      Result<trace::RunFacts> facts = browser::browse(options, spool);
      if (!facts) return std::unexpected(facts.error());
      facts_ = std::move(*facts);
      facts_.folder = folder_;
      was_interrupted_ = facts_.ending == "interrupted";
      const Result<Diagnosis> diagnosis = target.write(
          spool, spool, facts_, [&](const Diagnosis& found) { return is_last_round(found); });
      if (diagnosis && !is_last_round(*diagnosis)) continue;
      if (diagnosis) report(*diagnosis);
      target.tell_where();
      return diagnosis.transform([&](const Diagnosis& found) { return status_for(found); });
    }
  }

  int status_for(const Diagnosis& diagnosis) const {
    const bool fails = facts_.status == 0 && fail_on_hang_ && !diagnosis.findings.empty();
    return fails ? kExitFinding : facts_.status;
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

  // Returns the status to exit with, or nothing if another round is to follow.
  Result<std::optional<int>> run_once(TraceTarget& target, const HeldSignals& signals) {
    const auto held = HeldSpool::create(target.absolute_path(), settings());
    if (!held) return run_untraced(held.error(), signals);
    HeldSpool& spool = **held;
    Result<Ending> ending =
        probe_environment(spool.name(), spool.file().path()).and_then([&](auto environment) {
          if (explain_ || no_counts_)
            environment[record::kCountsVariable] = explain_ ? "always" : "never";
          return supervise(environment, signals, &spool.file());
        });
    if (!ending) {
      spool.remove();
      return std::unexpected(ending.error());
    }
    const Result<trace::Spool> timeline = trace::Spool::read(spool.file().path());
    if (!timeline) return std::unexpected(timeline.error());
    if (timeline->set("processes").records.empty()) facts_.limits.emplace_back(kNothingAttached);
    const Result<Diagnosis> diagnosis =
        target.write(*timeline, ending->state ? *ending->state : *timeline, facts_,
                     [&](const Diagnosis& found) { return is_last_round(found); });
    const bool is_last = !diagnosis || is_last_round(*diagnosis);
    if (!is_last || target.is_saved()) spool.remove();
    if (!is_last) return std::nullopt;

    if (diagnosis) report(*diagnosis);
    target.tell_where();
    if (!target.is_saved() && !spool.is_deleted()) {
      tell("the recording is in " + spool.name() + ", which every command opens");
    }
    if (!diagnosis) return std::unexpected(diagnosis.error());
    return status_for(*diagnosis);
  }

  Result<int> run_untraced(const Error& reason, const HeldSignals& signals) {
    tell(reason.message + ", so the program runs untraced");
    return supervise({}, signals, nullptr).transform([&](const Ending&) {
      return facts_.status == 0 && fail_on_hang_ ? kExitFailed : facts_.status;
    });
  }

  Result<Ending> supervise(const std::map<std::string, std::string>& environment,
                           const HeldSignals& signals, record::SpoolFile* spool) {
    Child child;
    if (Result<> started = child.start(words_, environment, signals.mask_before()); !started) {
      return std::unexpected(started.error());
    }
    Ending ending = Supervisor(child, signals, spool).wait_for_end(timeout_);
    facts_ = {.ending = child.killed_by() != 0 ? "killed" : "exit",
              .status = child.status(),
              .folder = folder_,
              .limits = ending.strays.limits()};
    if (ending.cause == Ending::Cause::kSignal) facts_.ending = "interrupted";
    if (ending.cause == Ending::Cause::kTimeout) {
      facts_.ending = "timeout";
      facts_.status = kExitTimeout;
    }
    const bool we_missed_ctrl_c = child.was_interrupted_at_terminal();
    was_interrupted_ = ending.cause == Ending::Cause::kSignal || we_missed_ctrl_c;
    if (child.killed_by() == SIGINT && (ending.got_sigint || we_missed_ctrl_c)) {
      interrupt_to_repeat_ = we_missed_ctrl_c ? 0 : getpid();
    }
    return ending;
  }

  bool is_last_round(const Diagnosis& diagnosis) const {
    return !diagnosis.findings.empty() || round_ == repeat_.value_or(1) || was_interrupted_;
  }

  void report(const Diagnosis& diagnosis) const {
    const bool found = !diagnosis.findings.empty();
    if (!found && facts_.ending == "timeout") tell(fmt::format("stopped after {} s", *timeout_));
    const bool was_stopped = facts_.ending == "timeout" || was_interrupted_;
    if (found || (was_stopped && !diagnosis.looked_at.empty())) {
      std::fputc('\n', stderr);
      print_report(diagnosis, stderr);
    } else {
      if (!diagnosis.looked_at.empty()) {
        tell("found no hang among " + diagnosis.looked_at);
        tell(diagnosis.try_next);
      }
      for (const std::string& limit : diagnosis.limits) tell(limit);
    }
    if (repeat_) {
      tell(found ? fmt::format("run {} of {} has a finding", round_, *repeat_)
                 : fmt::format("no finding in {} runs", round_));
    }
  }

  std::string output_;
  std::optional<double> timeout_;
  std::string promises_;
  bool wasm_ = false;
  bool fail_on_hang_ = false;
  std::optional<std::uint64_t> repeat_;
  bool explain_ = false;
  bool no_counts_ = false;
  bool no_snapshot_ = false;
  std::optional<std::uint64_t> snapshot_limit_;
  std::optional<std::uint64_t> max_size_;
  std::string loop_;
  std::string page_;
  bool headed_ = false;
  std::vector<std::string> words_;

  std::string folder_;
  std::uint64_t round_ = 0;
  trace::RunFacts facts_;
  bool was_interrupted_ = false;
  std::optional<pid_t> interrupt_to_repeat_;  // Whom to send SIGINT, as kill() takes it.
};

const Registration<Run> registration("run", "Trace a program, and say why if it hangs",
                                     "borescope run --timeout 30 -- npm test");

}  // namespace
}  // namespace borescope::cli
