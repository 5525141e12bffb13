#include "core/cli/session/dumping.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/cli/command.h"
#include "core/cli/session/capture_request.h"
#include "core/cli/session/held_spool.h"
#include "core/cli/session/outcome.h"
#include "core/cli/session/processes.h"
#include "core/cli/session/strays.h"
#include "core/inspector/procfs.h"
#include "core/record/variables.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;
namespace procfs = inspector::procfs;

std::uint64_t snapshot_limit(const DumpOptions& options, std::uint64_t usual) {
  const std::optional<std::uint64_t> megabytes = options.snapshot_limit_megabytes;
  return megabytes ? std::min(*megabytes, 1UL << 30) << 20 : usual;
}

Result<int> write_and_report(TraceTarget& target, const trace::Spool& spool,
                             const trace::RunFacts& facts, const diagnose::Options& options = {}) {
  const Result<diagnose::Diagnosis> diagnosis =
      target.write(spool, spool, facts, [](const auto&) { return true; }, options);
  if (diagnosis) print_report(*diagnosis, stderr);
  target.tell_where();
  if (!diagnosis) return std::unexpected(diagnosis.error());
  if (!target.is_saved()) return kExitFailed;
  return diagnosis->findings.empty() ? kExitClean : kExitFinding;
}

Result<TraceTarget> prepare_trace(const std::string& spool, const std::string& output) {
  std::error_code ignored;
  if (fs::equivalent(spool, output, ignored)) return failure("the trace would replace the spool");
  return TraceTarget::at(output);
}

// The Nodes that still write to a spool.
std::set<pid_t> living_nodes(const trace::Spool& spool, const std::string& path) {
  std::set<pid_t> pids;
  const trace::RecordSet& isolates = spool.set("isolates");
  for (const trace::SpoolRecord& isolate : isolates.records) {
    const auto pid = static_cast<pid_t>(isolate.pid);
    const bool is_node = isolate[isolates.field("host")] == word(record::HostKind::kNode);
    if (is_node && !pids.contains(pid) && find_spool(pid) == path) pids.insert(pid);
  }
  return pids;
}

inspector::Options for_the_inspector(const DumpOptions& options, std::uint64_t limit) {
  return {options.seconds_between_looks, limit, tell, options.ignores_memory};
}

}  // namespace

std::optional<pid_t> parse_pid(std::string_view text) {
  std::uint64_t pid = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), pid);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return static_cast<pid_t>(std::min<std::uint64_t>(pid, INT_MAX));
}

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

Result<int> dump_traced(pid_t pid, const std::string& path, const DumpOptions& options) {
  Result<TraceTarget> target = prepare_trace(path, options.output);
  if (!target) return std::unexpected(target.error());
  const Result<std::unique_ptr<HeldSpool>> held = HeldSpool::open(path);
  if (!held) return std::unexpected(held.error());
  record::SpoolFile& shared = (*held)->file();
  const record::SpoolSettings settings = shared.header().settings;
  const std::uint64_t limit = snapshot_limit(options, settings.snapshot_limit_bytes);
  const bool from_the_heap = settings.promises == record::PromiseMode::kOff && limit != 0;
  // The hooks know each root's age, so that one look after that time tells the same as two.
  const double least_age = from_the_heap ? 0 : options.seconds_between_looks.value_or(0);
  std::this_thread::sleep_for(std::chrono::duration<double>(least_age));

  trace::RunFacts facts{.ending = "dump", .folder = procfs::link(pid, "cwd")};
  Strays strays;
  strays.look(pid);
  std::optional<CaptureTurn> turn(std::in_place, shared, [] { return true; });
  if (!turn->capture(limit, record::Stopping::kNo)) {
    facts.limits.emplace_back("A process did not answer, so its state is as it last wrote it.");
  }
  Result<trace::Spool> spool = trace::Spool::read(shared.path());
  turn.reset();
  strays.look(pid);
  facts.limits.append_range(strays.limits());
  if (!spool) return std::unexpected(spool.error());
  for (const pid_t node : from_the_heap ? living_nodes(*spool, path) : std::set<pid_t>()) {
    const Result<> read = inspector::attach(node, for_the_inspector(options, limit), *spool, facts);
    if (!read) facts.limits.push_back("A heap was not read: " + read.error().message + ".");
  }
  return write_and_report(*target, *spool, facts, {.older_than_seconds = least_age});
}

Result<int> dump_untraced(const inspector::Subject& subject, const DumpOptions& options) {
  Result<TraceTarget> target = TraceTarget::at(options.output);
  if (!target) return std::unexpected(target.error());
  trace::Spool spool = trace::Spool::blank();
  trace::RunFacts facts{.ending = "dump"};
  const std::uint64_t limit = snapshot_limit(options, record::kDefaultSnapshotLimitBytes);
  const Result<> read = inspector::attach(subject, for_the_inspector(options, limit), spool, facts);
  if (!read) return std::unexpected(read.error());
  return write_and_report(*target, spool, facts);
}

Result<int> convert_spool(const std::string& path, const std::string& output) {
  Result<TraceTarget> target = prepare_trace(path, output);
  if (!target) return std::unexpected(target.error());
  const Result<trace::Spool> spool = trace::Spool::read(path);
  if (!spool) return std::unexpected(spool.error());
  return write_and_report(*target, *spool, {});
}

}  // namespace borescope::cli
