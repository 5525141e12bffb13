// What tracing costs a program, beside the same program untraced.

#include <cmath>

#include "core/record/recorder.h"
#include "tests/bench/tracing/sections.h"

namespace borescope::testing {
namespace {

constexpr int kRounds = 5;

Outcome run_program(Words command, const std::string& name, const Words& arguments = {}) {
  command.push_back(source_path("tests/bench/tracing/programs/" + name + ".mjs"));
  command.append_range(arguments);
  return run(command);
}

double nanoseconds_per_call(const auto& call) {
  constexpr int kCalls = 2'000'000;
  double least = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    const double start = seconds_now();
    for (int index = 0; index < kCalls; ++index) call();
    least = std::min(least, (seconds_now() - start) * 1e9 / kCalls);
  }
  return least;
}

void event() {
  const Scratch scratch;
  if (!record::start({.own_spool = scratch.path("spool").c_str()})) {
    throw std::runtime_error("cannot record");
  }
  const double clock = nanoseconds_per_call([] { record::now(); });
  const double event =
      nanoseconds_per_call([] { record::emit_now(record::Event::kMicrotaskDrain, {1, 2, 3, 4}); });
  fmt::println("an event: {:.1f} ns, a clock read: {:.1f} ns, ratio {:.2f} (target: at most 2)",
               event, clock, event / clock);
}

void promises_off() {
  const Scratch scratch;
  double plain = HUGE_VAL;
  double traced = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    plain = std::min(plain, run_program({"node"}, "mixed-work").seconds);
    traced = std::min(
        traced, run_program(traced_node(scratch, {"--promises", "off"}), "mixed-work").seconds);
  }
  fmt::println("--promises off: {:.3f} s, plain: {:.3f} s, {:+.0f} ms (target: at most {:+.0f} ms)",
               traced, plain, (traced - plain) * 1000, plain * 30 + 100);
}

void counts() {
  const Scratch scratch;
  double plain = HUGE_VAL;
  double uncounted = HUGE_VAL;
  double traced = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    plain = std::min(plain, run_program({"node"}, "mixed-work").seconds);
    uncounted = std::min(uncounted,
                         run_program(traced_node(scratch, {"--no-counts"}), "mixed-work").seconds);
    traced = std::min(traced, run_program(traced_node(scratch), "mixed-work").seconds);
  }
  fmt::println(
      "default level: {:.3f} s, --no-counts: {:.3f} s, ratio {:.2f} (target: at most 1.1); plain: "
      "{:.3f} s",
      traced, uncounted, traced / uncounted, plain);
}

void await_loop() {
  const Scratch scratch;
  const auto nanoseconds = [](const Words& node, int count, const char* peer = "") {
    double least = HUGE_VAL;
    for (int round = 0; round < kRounds; ++round) {
      const Outcome outcome = run_program(node, "await-loop", {std::to_string(count), peer});
      least = std::min(least, std::stod(outcome.out) * 1e6 / count);
    }
    return least;
  };
  const double plain = nanoseconds({"node"}, 1'000'000);
  const double traced = nanoseconds(traced_node(scratch), 1'000'000);
  fmt::println(
      "await loop: {:.0f} ns a round, plain: {:.0f} ns, ratio {:.1f} (target: at most 25); "
      "async_hooks with stacks: ratio {:.0f}",
      traced, plain, traced / plain, nanoseconds({"node"}, 50'000, "async_hooks") / plain);
  for (const char* count : {"100000", "5000000"}) {
    fmt::println("  peak memory for {:>7} rounds: {} MB, plain: {} MB", count,
                 run_program(traced_node(scratch), "await-loop", {count}).peak_kilobytes >> 10,
                 run_program({"node"}, "await-loop", {count}).peak_kilobytes >> 10);
  }
}

void scale() {
  for (const auto& [name, count] :
       {std::pair("deep-chain", "100000"), std::pair("many-waiters", "1000000")}) {
    const Scratch scratch;
    const Outcome traced = run_program(traced_node(scratch), name, {count});
    const Outcome report = run_borescope({"why", "--json", scratch.path("trace.json")});
    fmt::println(
        "{} {}: run {:.1f} s and {} MB, plain: {:.1f} s; trace {} MB; why {:.1f} s and {} MB: {}",
        name, count, traced.seconds, traced.peak_kilobytes >> 10,
        run_program({"node"}, name, {count}).seconds,
        std::filesystem::file_size(scratch.path("trace.json")) >> 20, report.seconds,
        report.peak_kilobytes >> 10, Json::parse(report.out)["findings"].at(0)["cause"].dump());
  }
}

}  // namespace
}  // namespace borescope::testing

int main(int count, char** arguments) {
  using namespace borescope::testing;
  run_sections({{"off", promises_off},
                {"counts", counts},
                {"await", await_loop},
                {"scale", scale},
                {"event", event}},
               {arguments + 1, arguments + count});
}
