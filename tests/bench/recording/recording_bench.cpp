// What `borescope run --wasm` costs beside plain Node, from start to finished trace.

#include <sys/resource.h>

#include <cmath>

#include "core/replay/playback/recorded_trace.h"
#include "tests/support/support.h"

namespace borescope {
namespace {

struct Cost {
  double wall = HUGE_VAL;
  double cpu = HUGE_VAL;  // Of all threads, V8's compilers among them.
};

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

// Lowers `least` where this run was cheaper, and returns what it printed.
std::string measure(const std::vector<std::string>& command, Cost& least) {
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_CHILDREN, &before);
  const testing::Outcome outcome = testing::run(command);
  getrusage(RUSAGE_CHILDREN, &after);
  if (outcome.status != 0) throw std::runtime_error(command.back() + " failed: " + outcome.err);
  least.wall = std::min(least.wall, outcome.seconds);
  least.cpu = std::min(least.cpu, seconds(after.ru_utime) + seconds(after.ru_stime) -
                                      seconds(before.ru_utime) - seconds(before.ru_stime));
  return outcome.out;
}

// Returns the ratios.
Cost compare(const std::string& name, int rounds) {
  const testing::Scratch scratch;
  const std::string path = scratch.path("trace.json");
  const std::string script =
      testing::source_path("tests/bench/recording/programs/" + name + ".mjs");
  Cost plain;
  Cost recorded;
  for (int round = 0; round < rounds; ++round) {
    if (measure({"node", script}, plain) !=
        measure({testing::build_path("bin/borescope"), "run", "--wasm", "-o", path, script},
                recorded)) {
      throw std::runtime_error(name + " prints something else when it is recorded");
    }
  }
  // A recording that gave up would be cheap.
  const replay::RecordedTrace trace = replay::RecordedTrace::load(path).value();
  if (!trace.skipped.empty()) throw std::runtime_error(name + ": " + trace.skipped[0]);
  const replay::Recording& recording = trace.recordings.at(0);

  const Cost ratio{recorded.wall / plain.wall, recorded.cpu / plain.cpu};
  fmt::println("{:<12}{:>9.2f}{:>12.2f}{:>8.2f}{:>11.2f}{:>10}{:>9.1f}{:>10.1f}", name, plain.wall,
               recorded.wall, ratio.wall, ratio.cpu, recording.calls,
               static_cast<double>(recording.log->size()) / 1e6,
               static_cast<double>(std::filesystem::file_size(path)) / 1e6);
  std::fflush(stdout);
  return ratio;
}

}  // namespace
}  // namespace borescope

// The argument is the number of rounds, of which the cheapest counts.
int main(int count, char** arguments) {
  const int rounds = count > 1 ? std::stoi(arguments[1]) : 2;
  const std::vector<std::string> names = {"as-sha256", "sqljs", "resvg", "dart-fmt", "pyodide"};
  fmt::println("{:<12}{:>9}{:>12}{:>8}{:>11}{:>10}{:>9}{:>10}", "program", "plain s", "recorded s",
               "ratio", "CPU ratio", "calls", "log MB", "trace MB");
  borescope::Cost mean{1, 1};
  for (const std::string& name : names) {
    const borescope::Cost ratio = borescope::compare(name, rounds);
    mean.wall *= std::pow(ratio.wall, 1.0 / static_cast<double>(names.size()));
    mean.cpu *= std::pow(ratio.cpu, 1.0 / static_cast<double>(names.size()));
  }
  fmt::println("{:<33}{:>8.2f}{:>11.2f}   (target: at most 1.7)", "geometric mean", mean.wall,
               mean.cpu);
}
