// What it costs a service to stay traced, and to be dumped.

#include <atomic>
#include <fstream>

#include "tests/bench/tracing/sections.h"

namespace borescope::testing {
namespace {

long megabytes(const Server& server, std::string_view field) {
  std::ifstream status(fmt::format("/proc/{}/status", server.pid));
  std::string line;
  while (std::getline(status, line) && !line.starts_with(field)) continue;
  return std::stol(line.substr(field.size())) >> 10;
}

// The longest that a client had to wait for an answer while `action` ran.
double worst_wait(const Server& server, const auto& action) {
  std::atomic<bool> done = false;
  auto worst = std::async(std::launch::async, [&] {
    const Connection connection(server.port);
    double seconds = 0;
    for (; !done; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      const double start = seconds_now();
      connection.ask("/user");
      connection.await_answers();
      seconds = std::max(seconds, seconds_now() - start);
    }
    return seconds;
  });
  action();
  done = true;
  return worst.get();
}

void dump(int heap_megabytes) {
  const Scratch scratch;
  const Server server(traced_node(scratch), "http", heap_megabytes);
  const Connection stuck(server.port);
  stuck.ask("/export");
  load(server, 2);
  fmt::println("{} MB heap, no dump: worst wait {:.0f} ms", heap_megabytes,
               1000 * worst_wait(server, [] { sleep(2); }));
  for (const char* option : {"--no-snapshot", "--snapshot-limit=4096"}) {
    const long before = megabytes(server, "VmRSS:");
    std::ofstream(fmt::format("/proc/{}/clear_refs", server.pid)) << "5";  // Resets the peak.
    const std::string trace = scratch.path("dump.json");
    Outcome outcome;
    const double pause = worst_wait(server, [&] {
      outcome = run_borescope({"dump", option, std::to_string(server.pid), "-o", trace});
    });
    fmt::println(
        "  dump {}: worst wait {:.0f} ms, server {:+} MB; dump itself {:.1f} s and {} MB; held_by "
        "{}",
        option, 1000 * pause, megabytes(server, "VmHWM:") - before, outcome.seconds,
        outcome.peak_kilobytes >> 10, why(trace)["findings"].at(0)["held_by"].dump());
  }
}

void long_load() {
  const Scratch scratch;
  const Server plain({"node"}, "http");
  const Server traced(traced_node(scratch), "http");
  for (int minute = 1; minute <= 5; ++minute) {
    const auto peer = std::async(std::launch::async, [&] { load(plain, 60); });
    const double rate = load(traced, 60);
    std::uintmax_t disk = 0;
    for (const auto& file : std::filesystem::directory_iterator(scratch.folder())) {
      disk += file.file_size();
    }
    fmt::println("minute {}: {:.0f} answers/s, {} MB resident, plain: {} MB; spool {} MB", minute,
                 rate, megabytes(traced, "VmRSS:"), megabytes(plain, "VmRSS:"), disk >> 20);
  }
}

}  // namespace
}  // namespace borescope::testing

int main(int count, char** arguments) {
  using namespace borescope::testing;
  run_sections({{"100", [] { dump(100); }}, {"1000", [] { dump(1000); }}, {"load", long_load}},
               {arguments + 1, arguments + count});
}
