#include <fmt/format.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/cli/session/dumping.h"

namespace borescope::cli {
namespace {

constexpr double kMaxSeconds = 86'400;

class Attach : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TARGET",
             .target = &target_,
             .help = "The pid of a Node, or an inspector's HOST:PORT or ws:// address",
             .required = true},
            {"-o,--output", &options_.output,
             "Where to write the trace (default: borescope-PID.json)", "TRACE"},
            {"--for", &options_.seconds_between_looks,
             "Look twice, this far apart, and report only what has not moved", "SECONDS"},
            {"--list", &list_, "List the targets and their workers, and read no heap"},
            {"--snapshot-limit", &options_.snapshot_limit_megabytes,
             "Read heaps up to this size (default: 128)", "MB"},
            {"--ignore-memory", &options_.ignores_memory,
             "Read a heap even if that might take more memory than the process may use"}};
  }

  Result<int> run() override {
    const double seconds = options_.seconds_between_looks.value_or(1);
    if (!(seconds > 0 && seconds <= kMaxSeconds)) {
      return failure("--for needs a time above zero, and of at most a day");
    }
    const std::optional<pid_t> pid = parse_pid(target_);
    const inspector::Subject subject = pid ? inspector::Subject(*pid) : target_;
    if (list_) return list(subject);
    if (options_.output.empty()) {
      options_.output = fmt::format("borescope-{}.json", pid.value_or(getpid()));
    }
    const std::optional<std::string> spool = pid ? find_spool(*pid) : std::nullopt;
    return spool ? dump_traced(*pid, *spool, options_) : dump_untraced(subject, options_);
  }

 private:
  static Result<int> list(const inspector::Subject& subject) {
    const auto targets = inspector::list(subject, {.tell = tell});
    if (!targets) return std::unexpected(targets.error());
    for (const inspector::ListedTarget& target : *targets) {
      fmt::println("{}\t{}\t{}", printable(target.type), printable(target.title),
                   printable(target.url));
    }
    return kExitClean;
  }

  std::string target_;
  DumpOptions options_;
  bool list_ = false;
};

const Registration<Attach> registration("attach",
                                        "Say what a process that was never traced is waiting for",
                                        "borescope attach 4242 --for 5");

}  // namespace
}  // namespace borescope::cli
