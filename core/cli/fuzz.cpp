#include <sched.h>
#include <unistd.h>

#include <random>

#include "core/base/file.h"
#include "core/cli/command.h"
#include "core/cli/fuzz_options.h"

namespace borescope::cli {
namespace {

constexpr std::uint64_t kMostJobs = 1024;
constexpr double kMostSeconds = 1e9;

std::uint64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// The fuzzer is a program of its own, because it holds libFuzzer and an instrumented decoder.
class Fuzz : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {
        {.names = "--against",
         .target = &options_.against,
         .help = "A JavaScript shell, a libnode, or a command that validates a file; v8, the "
                 "default, is Borescope's own. Give it again to compare several",
         .value_name = "SUBJECT",
         .one_value_per_use = true},
        {.names = "--seconds",
         .target = &seconds_,
         .help = "How long to search (default: 60). 0 only replays the corpus and the seeds",
         .value_name = "N"},
        {.names = "--runs",
         .target = &runs_,
         .help = "Stop after this many inputs, and then by default not after a time",
         .value_name = "N"},
        {.names = "--jobs",
         .target = &jobs_,
         .help = "How many searches to run (default: one for each core)",
         .value_name = "N"},
        {.names = "--seed",
         .target = &seed_,
         .help = "Of the random choices (default: a new one)",
         .value_name = "N"},
        {.names = "--seeds",
         .target = &options_.seeds,
         .help = "Add a module, or those in a folder, to the corpus",
         .value_name = "FOLDER",
         .one_value_per_use = true},
        {.names = "-o,--output",
         .target = &options_.output,
         .help =
             "Keeps the corpus and the findings, and resumes from them (default: borescope-fuzz)",
         .value_name = "FOLDER"},
        {.names = "--timeout",
         .target = &timeout_,
         .help = "After which a subject has hung on a module (default: 5)",
         .value_name = "SECONDS"},
        {.names = "--known",
         .target = &options_.reports_known,
         .help = "Also report the faults that V8 is known to have"},
        {.names = "--unguided",
         .target = &options_.is_unguided,
         .help = "Count V8's blocks, but do not let them guide the search"},
        {.names = "--target",
         .target = &options_.target,
         .help = "Run this libFuzzer program, in place of comparing subjects",
         .value_name = "COMMAND"},
        {.names = "--json", .target = &options_.prints_json, .help = "Print the result as JSON"}};
  }

  Result<int> run() override {
    options_.seconds = seconds_.value_or(runs_ ? kMostSeconds : 60);
    options_.runs = runs_.value_or(UINT64_MAX);
    options_.timeout = timeout_.value_or(5);
    options_.jobs = jobs_.value_or(usable_cores());
    options_.seed = seed_.value_or(std::random_device()());
    if (options_.jobs == 0 || options_.jobs > kMostJobs) return failure("--jobs takes 1 to 1024");
    if (!(options_.seconds <= kMostSeconds)) return failure("--seconds takes at most 1e9");
    if (!(options_.timeout > 0 && options_.timeout <= 3600)) {
      return failure("--timeout takes more than 0 seconds, and at most 3600");
    }
    if (options_.output.empty()) return failure("--output needs a folder");
    if (!options_.target.empty() && !options_.against.empty()) {
      return failure("--target and --against exclude each other");
    }

    const std::string program = installed_folder("bin") + "/borescope-fuzz";
    if (access(program.c_str(), F_OK) != 0) {
      return failure(
          "this installation lacks the fuzzer, borescope-fuzz, which comes with V8 in the archive");
    }
    execl(program.c_str(), program.c_str(), nlohmann::json(options_).dump().c_str(), nullptr);
    return system_failure("cannot start the fuzzer, " + program);
  }

 private:
  FuzzOptions options_;
  std::optional<double> seconds_;
  std::optional<double> timeout_;
  std::optional<std::uint64_t> runs_;
  std::optional<std::uint64_t> jobs_;
  std::optional<std::uint64_t> seed_;
};

const Registration<Fuzz> registration("fuzz", "Fuzz V8's Wasm decoder, or another engine's",
                                      "borescope fuzz --against node --seconds 600");

}  // namespace
}  // namespace borescope::cli
