#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <fstream>

#include "core/cli/command.h"
#include "core/cli/session/capture_request.h"
#include "core/cli/session/outcome.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;

// The spool that a process, or else the nearest of its descendants, has mapped.
std::optional<std::string> find_spool(std::uint64_t pid) {
  std::vector<std::uint64_t> family = {pid};
  for (std::size_t next = 0; next < family.size(); ++next) {
    const fs::path process = fmt::format("/proc/{}", family[next]);
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (!line.contains(" rw-s 00000000 ") || !line.contains('/')) continue;
      const std::string path = line.substr(line.find('/'));
      if (trace::is_spool(path)) return path;
    }
    std::error_code ignored;
    for (const fs::directory_entry& other : fs::directory_iterator("/proc", ignored)) {
      std::ifstream status(other.path() / "status");
      std::string line;
      while (std::getline(status, line) && !line.starts_with("PPid:")) continue;
      if (line == fmt::format("PPid:\t{}", family[next]) && !other.is_symlink(ignored)) {
        family.push_back(std::stoull(other.path().filename()));
      }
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
    Result<OutputFile> file = OutputFile::create(output_);
    if (!file) return std::unexpected(file.error());
    return export_and_report(*file, target_, {});
  }

 private:
  Result<int> dump_process(std::uint64_t pid) {
    if (!fs::exists(fmt::format("/proc/{}", pid))) {
      return failure(fmt::format("there is no process {}", pid));
    }
    const std::optional<std::string> path = find_spool(pid);
    if (!path) {
      return failure(fmt::format(
          "process {} is not traced, or is another user's: start it with `borescope run`", pid));
    }
    if (output_.empty()) output_ = fmt::format("borescope-{}.json", pid);
    Result<OutputFile> file = OutputFile::create(output_);
    if (!file) return std::unexpected(file.error());
    const auto shared = std::make_unique<record::SpoolFile>();
    if (!shared->open(path->c_str())) return system_failure("cannot use " + *path);

    std::error_code ignored;
    trace::RunFacts facts{.ending = "dump",
                          .folder = fs::read_symlink(fmt::format("/proc/{}/cwd", pid), ignored)};
    std::uint64_t limit = shared->header().settings.snapshot_limit_bytes;
    if (snapshot_limit_) limit = std::min(*snapshot_limit_, 1UL << 30) << 20;
    if (!request_capture(*shared, no_snapshot_ ? 0 : limit, /*stopping=*/false)) {
      facts.limits.emplace_back("A process did not answer, so its state is as it last wrote it.");
    }
    return export_and_report(*file, *path, facts);
  }

  Result<int> export_and_report(OutputFile& file, const std::string& path,
                                const trace::RunFacts& facts) const {
    std::error_code ignored;
    if (fs::equivalent(path, output_, ignored)) return failure("the trace would replace the spool");
    const Result<trace::Spool> spool = trace::Spool::read(path);
    if (!spool) return std::unexpected(spool.error());
    const Result<diagnose::Diagnosis> diagnosis = write_trace(file, *spool, *spool, facts);
    if (!diagnosis) return std::unexpected(diagnosis.error());
    if (Result<> committed = file.commit(); !committed) return std::unexpected(committed.error());
    print_report(*diagnosis, stderr);
    tell("wrote " + output_);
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
