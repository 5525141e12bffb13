#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <fstream>

#include "core/cli/command.h"
#include "core/cli/session/capture_request.h"
#include "core/cli/session/held_spool.h"
#include "core/cli/session/outcome.h"
#include "core/cli/session/processes.h"
#include "core/cli/session/strays.h"
#include "core/record/variables.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;

// The spool that a process, or else the nearest of its descendants, has mapped.
std::optional<std::string> find_spool(pid_t pid) {
  for (const pid_t member : family_of(pid)) {
    std::ifstream maps(fmt::format("/proc/{}/maps", member));
    for (std::string line; std::getline(maps, line);) {
      if (!line.contains(" rw-s 00000000 ") || !line.contains('/')) continue;
      std::string path = line.substr(line.find('/'));
      if (path.ends_with(".spool (deleted)")) {
        path = variable_of(member, record::kSpoolLinkVariable).value_or("");
      }
      if (trace::is_spool(path)) return path;
    }
  }
  return std::nullopt;
}

class Dump : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {
        {.names = "PID",
         .target = &target_,
         .help = "A traced process, one above it, or its `borescope run`; or a spool, to convert",
         .required = true},
        {"-o,--output", &output_, "Where to write the trace (default: borescope-PID.json)",
         "TRACE"},
        {"--no-snapshot", &no_snapshot_, "Keep the pause short: do not search the heap"},
        {"--snapshot-limit", &snapshot_limit_, "Search heaps up to this size", "MB"}};
  }

  Result<int> run() override {
    std::uint64_t pid = 0;
    const auto [end, error] = std::from_chars(target_.data(), target_.data() + target_.size(), pid);
    if (error == std::errc() && end == target_.data() + target_.size()) return dump_process(pid);
    if (output_.empty()) output_ = fs::path(target_).filename().string() + ".json";
    return prepare_trace(target_).and_then(
        [&](TraceTarget target) { return report(target, trace::Spool::read(target_), {}); });
  }

 private:
  Result<int> dump_process(std::uint64_t pid) {
    if (!fs::exists(fmt::format("/proc/{}", pid))) {
      return failure(fmt::format("there is no process {}", pid));
    }
    const std::optional<std::string> path = find_spool(static_cast<pid_t>(pid));
    if (!path) {
      return failure(fmt::format(
          "process {} is not traced, or is another user's: start it with `borescope run`", pid));
    }
    if (output_.empty()) output_ = fmt::format("borescope-{}.json", pid);
    Result<TraceTarget> target = prepare_trace(*path);
    if (!target) return std::unexpected(target.error());
    const Result<std::unique_ptr<HeldSpool>> held = HeldSpool::open(*path);
    if (!held) return std::unexpected(held.error());
    record::SpoolFile& shared = (*held)->file();

    std::error_code ignored;
    trace::RunFacts facts{.ending = "dump",
                          .folder = fs::read_symlink(fmt::format("/proc/{}/cwd", pid), ignored)};
    std::uint64_t limit = shared.header().settings.snapshot_limit_bytes;
    if (snapshot_limit_) limit = std::min(*snapshot_limit_, 1UL << 30) << 20;
    Strays strays;
    strays.look(static_cast<pid_t>(pid));
    std::optional<CaptureTurn> turn(std::in_place, shared, [] { return true; });
    if (!turn->capture(no_snapshot_ ? 0 : limit, record::Stopping::kNo)) {
      facts.limits.emplace_back("A process did not answer, so its state is as it last wrote it.");
    }
    const Result<trace::Spool> spool = trace::Spool::read(shared.path());
    turn.reset();
    strays.look(static_cast<pid_t>(pid));
    facts.limits.append_range(strays.limits());
    return report(*target, spool, facts);
  }

  Result<TraceTarget> prepare_trace(const std::string& spool) const {
    std::error_code ignored;
    if (fs::equivalent(spool, output_, ignored))
      return failure("the trace would replace the spool");
    return TraceTarget::at(output_);
  }

  static Result<int> report(TraceTarget& target, const Result<trace::Spool>& spool,
                            const trace::RunFacts& facts) {
    if (!spool) return std::unexpected(spool.error());
    const Result<diagnose::Diagnosis> diagnosis =
        target.write(*spool, *spool, facts, [](const auto&) { return true; });
    if (diagnosis) print_report(*diagnosis, stderr);
    target.tell_where();
    if (!diagnosis) return std::unexpected(diagnosis.error());
    if (!target.is_saved()) return kExitFailed;
    return diagnosis->findings.empty() ? kExitClean : kExitFinding;
  }

  std::string target_;
  std::string output_;
  bool no_snapshot_ = false;
  std::optional<std::uint64_t> snapshot_limit_;
};

const Registration<Dump> registration("dump",
                                      "Take the state of a traced program, and let it go on",
                                      "borescope dump 4242 -o now.json");

}  // namespace
}  // namespace borescope::cli
