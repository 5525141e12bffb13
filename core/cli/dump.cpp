#include <fmt/format.h>

#include <filesystem>

#include "core/cli/command.h"
#include "core/cli/session/dumping.h"

namespace borescope::cli {
namespace {

namespace fs = std::filesystem;

class Dump : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {
        {.names = "PID",
         .target = &target_,
         .help = "A traced process, one above it, or its `borescope run`; or a spool, to convert",
         .required = true},
        {"-o,--output", &options_.output, "Where to write the trace (default: borescope-PID.json)",
         "TRACE"},
        {"--no-snapshot", &no_snapshot_, "Keep the pause short: do not search the heap"},
        {"--snapshot-limit", &options_.snapshot_limit_megabytes, "Search heaps up to this size",
         "MB"},
        {"--ignore-memory", &options_.ignores_memory,
         "After `--promises off`, read a heap even if memory might not suffice"}};
  }

  Result<int> run() override {
    if (const std::optional<pid_t> pid = parse_pid(target_)) return dump_process(*pid);
    if (options_.output.empty()) options_.output = fs::path(target_).filename().string() + ".json";
    return convert_spool(target_, options_.output);
  }

 private:
  Result<int> dump_process(pid_t pid) {
    if (!fs::exists(fmt::format("/proc/{}", pid))) return failure("there is no process " + target_);
    const std::optional<std::string> spool = find_spool(pid);
    if (!spool) {
      return failure(fmt::format(
          "process {} is not traced, or is another user's: start it with `borescope run`, or use "
          "`borescope attach`",
          pid));
    }
    if (options_.output.empty()) options_.output = fmt::format("borescope-{}.json", pid);
    if (no_snapshot_) options_.snapshot_limit_megabytes = 0;
    return dump_traced(pid, *spool, options_);
  }

  std::string target_;
  DumpOptions options_;
  bool no_snapshot_ = false;
};

const Registration<Dump> registration("dump",
                                      "Take the state of a traced program, and let it go on",
                                      "borescope dump 4242 -o now.json");

}  // namespace
}  // namespace borescope::cli
