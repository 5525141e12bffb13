// The interpreter's speed beside WABT's, and the time that going back takes. All times are CPU
// time.

#include <sys/resource.h>

#include <ctime>
#include <random>

#include "core/debug/debugger.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

constexpr int kRounds = 3;
constexpr int kJumps = 100;

double children_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// Lowers `least_seconds` if this run was quicker, and returns what it printed.
std::string timed_run(const std::vector<std::string>& command, double& least_seconds) {
  const double before = children_seconds();
  const testing::Outcome outcome = testing::run(command);
  if (outcome.status != 0) throw std::runtime_error(command[0] + " failed: " + outcome.err);
  least_seconds = std::min(least_seconds, children_seconds() - before);
  return outcome.out;
}

void compare_speed(const std::string& module, const std::string& kernel) {
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  std::uint64_t steps = 0;
  for (int round = 0; round < kRounds; ++round) {
    const auto run = nlohmann::json::parse(timed_run(
        {testing::build_path("bin/borescope"), "wasm", "run", module, "--invoke", kernel, "--json"},
        ours));
    const std::string answer = timed_run({"wasm-interp", module, "--run-export=" + kernel}, theirs);
    if (!answer.contains("i32:" + run["results"][0]["value"].get<std::string>() + "\n")) {
      throw std::runtime_error("wasm-interp disagrees: " + answer);
    }
    steps = run["steps"];
  }
  const double millions = static_cast<double>(steps) / 1e6;
  fmt::println("{:<12}{:>12}{:>12.0f}{:>18.0f}{:>8.1f}", kernel, steps, millions / ours,
               millions / theirs, theirs / ours);
}

template <typename Move>
double milliseconds(Move move) {
  const std::clock_t before = std::clock();
  move();
  return 1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
}

void measure_going_back(const std::string& module, const std::string& label,
                        const replay::Invocation& invocation) {
  replay::Debugger debugger(replay::open_program(module, invocation).value());
  std::size_t most_bytes = 0;
  const double first_run = milliseconds([&] {
    while (!debugger.thread().has_ended()) {
      debugger.go_to(debugger.checkpoints().next_due(debugger.step()));
      most_bytes = std::max(most_bytes, debugger.checkpoints().bytes());
    }
  });
  const std::uint64_t steps = debugger.step();
  std::mt19937_64 random(1);
  std::vector<double> jumps;
  double step_back = 0;
  for (int jump = 0; jump < kJumps; ++jump) {
    jumps.push_back(milliseconds([&] { debugger.go_to(random() % steps); }));
    step_back = std::max(step_back,
                         milliseconds([&] { debugger.step_into(replay::Direction::kBackward); }));
    most_bytes = std::max(most_bytes, debugger.checkpoints().bytes());
  }
  std::ranges::sort(jumps);
  fmt::println("{:<16}{:>12}{:>12.0f}{:>13.1f}{:>12.1f}{:>12.1f}{:>10}{:>10}", label, steps,
               first_run, jumps[kJumps / 2], jumps.back(), step_back, most_bytes / 1'000'000,
               debugger.checkpoints().file_bytes() / 1'000'000);
}

}  // namespace
}  // namespace borescope

int main(int argc, char** argv) {
  using namespace borescope;
  const std::string part = argc > 1 ? argv[1] : "";
  const testing::Scratch scratch;
  const std::string module = scratch.path("kernels.wasm");
  double build_seconds = 0;
  timed_run({"clang", "--target=wasm32", "-O2", "-nostdlib", "-fno-builtin", "-Wl,--no-entry",
             testing::source_path("tests/bench/interpreter/kernels.c"), "-o", module},
            build_seconds);

  if (part != "back") {
    fmt::println("{:<12}{:>12}{:>12}{:>18}{:>8}", "kernel", "steps", "ours M/s", "wasm-interp M/s",
                 "times");
    for (const char* kernel : {"fib", "sieve", "matmul", "hash"}) compare_speed(module, kernel);
  }
  if (part != "speed") {
    fmt::println("\n{:<16}{:>12}{:>12}{:>13}{:>12}{:>12}{:>10}{:>10}", "run (ms)", "steps",
                 "first run", "median jump", "worst jump", "worst back", "peak MB", "file MB");
    measure_going_back(module, "all kernels", {.function = "all"});
    for (const std::string megabytes : {"4", "16", "64"}) {
      measure_going_back(module, "scatter " + megabytes + " MiB",
                         {.function = "scatter", .arguments = {megabytes}});
    }
    const std::string trace = scratch.path("python.json");
    timed_run({testing::build_path("bin/borescope"), "run", "--wasm", "-o", trace,
               testing::source_path("tests/bench/interpreter/python.mjs")},
              build_seconds);
    measure_going_back(trace, "Pyodide", {});
  }
}
