// What it costs a service to stay traced, and to be dumped.

#include <fmt/ranges.h>

#include <atomic>
#include <fstream>
#include <functional>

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

void time_command(const Server& server, Words command) {
  const long before = megabytes(server, "VmRSS:");
  std::ofstream(fmt::format("/proc/{}/clear_refs", server.pid)) << "5";  // Resets the peak.
  const std::string label = fmt::format("{}", fmt::join(command, " "));
  const std::string trace = server.scratch.path("dump.json");
  command.append_range(Words{std::to_string(server.pid), "-o", trace});
  Outcome outcome;
  const double pause = worst_wait(server, [&] { outcome = run_borescope(command); });
  const Json finding = why(trace)["findings"].at(0);
  fmt::println(
      "  {}: worst wait {:.0f} ms, server {:+} MB; itself {:.1f} s and {} MB; {} held by {}", label,
      1000 * pause, megabytes(server, "VmHWM:") - before, outcome.seconds,
      outcome.peak_kilobytes >> 10, finding["root"]["name"].dump(), finding["held_by"].dump());
}

void time_commands(const char* title, const Words& node, int heap_megabytes,
                   const std::vector<Words>& commands) {
  const Server server(node, "http", heap_megabytes);
  const Connection stuck(server.port);
  stuck.ask("/export");
  load(server, 2);
  fmt::println("{}, {} MB heap: worst wait {:.0f} ms", title, heap_megabytes,
               1000 * worst_wait(server, [] { sleep(2); }));
  for (const Words& command : commands) time_command(server, command);
}

// A limit below the heap's size leaves only the search near the waiters.
void dump(int heap_megabytes) {
  const Scratch scratch;
  std::vector<Words> commands = {{"dump", "--no-snapshot"}, {"dump", "--snapshot-limit=64"}};
  if (heap_megabytes <= 100) commands.push_back({"dump", "--snapshot-limit=4096"});
  time_commands("traced", traced_node(scratch), heap_megabytes, commands);
}

void attach() {
  time_commands("untraced", {"node", "--inspect-port=0"}, 100,
                {{"attach", "--snapshot-limit=4096"}});
}

// Servers of several kinds, the first of which is plain. Two like processes differ by up to a
// tenth, and the machine drifts, so each kind has several, which take short turns. All answers
// count.
struct Rivals {
  using Launcher = std::function<Words(const Scratch&)>;

  Rivals(const char* framework, std::vector<Launcher> kinds, std::size_t copies) {
    constexpr int kRounds = 10;
    kinds.insert(kinds.begin(), [](const Scratch&) { return Words{"node"}; });
    for (std::size_t index = 0; index < copies * kinds.size(); ++index) {
      load(servers.emplace_back(kinds[index % kinds.size()](folders.emplace_back()), framework),
           1.5);
    }
    rates.resize(kinds.size());
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t index = 0; index < servers.size(); ++index) {
        rates[index % kinds.size()] +=
            load(servers[index], 0.15) / static_cast<double>(kRounds * copies);
      }
    }
  }

  double percent(std::size_t kind) const { return 100 * rates[kind] / rates[0]; }

  std::deque<Scratch> folders;
  std::deque<Server> servers;
  std::vector<double> rates;
};

Rivals::Launcher traced_with(const Words& options) {
  return [=](const Scratch& folder) {
    Words node = traced_node(folder, options);
    node.emplace_back(std::ranges::contains(options, "--promises=off") ? "--inspect-port=0" : "--");
    return node;
  };
}

constexpr const char* kFrameworks[] = {"http", "express", "fastify"};

void promises_off() {
  for (const char* framework : kFrameworks) {
    const Rivals rivals(framework, {traced_with({"--promises=off"})}, 16);
    fmt::println("{}: plain {:.0f} answers/s; --promises off {:.1f}% (target: at least 95%)",
                 framework, rivals.rates[0], rivals.percent(1));
    const Connection stuck(rivals.servers[1].port);
    stuck.ask("/export");
    time_command(rivals.servers[1], {"dump"});
  }
}

void levels() {
  const auto hooked = [](const Scratch& folder) {
    return Words{"node", "--require", folder.write("hooks.cjs", R"(
      require('v8').promiseHooks.createHook({ init() {}, before() {}, after() {}, settled() {} });)")};
  };
  for (const char* framework : kFrameworks) {
    const Rivals rivals(
        framework,
        {traced_with({}), traced_with({"--no-counts"}), traced_with({"--explain"}), hooked}, 3);
    fmt::println(
        "{}: plain {:.0f} answers/s; default {:.0f}%, with --no-counts {:.0f}%, with --explain "
        "{:.0f}%; empty context hooks {:.0f}%",
        framework, rivals.rates[0], rivals.percent(1), rivals.percent(2), rivals.percent(3),
        rivals.percent(4));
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
  run_sections({{"off", promises_off},
                {"levels", levels},
                {"attach", attach},
                {"100", [] { dump(100); }},
                {"1000", [] { dump(1000); }},
                {"load", long_load}},
               {arguments + 1, arguments + count});
}
