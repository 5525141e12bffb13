#pragma once

// A program that a test starts without Borescope, and then asks.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <regex>

#include "tests/support/traced.h"

namespace borescope::testing {

inline std::string program(const std::string& name) {
  return source_path("tests/attach/programs/" + name);
}

inline bool eventually(const auto& condition) {
  for (int tries = 0; tries < 3000 && !condition(); ++tries) usleep(20'000);
  return condition();
}

struct Attached {
  Outcome outcome;
  Json report;

  const Json& first() const { return report.at("findings").at(0); }
  Words chain() const { return places_of(first().at("chain")); }
};

class Subject {
 public:
  // Returns once the program has printed "beat".
  explicit Subject(Words command) {
    command.insert(command.begin(),
                   {"setsid", "sh", "-c", R"(exec >output 2>&1; echo $$ >pid; exec "$@")", "sh"});
    const Launch launch{.folder = scratch.folder(), .environment = {"DENO_NO_UPDATE_CHECK=1"}};
    finished_ = std::async(std::launch::async, [=] { return run(command, launch); });
    pid = await_line(scratch.path("pid"));
    if (eventually([&] { return output().contains("beat"); })) return;
    stop();
    throw std::runtime_error("it did not start: " + output());
  }
  ~Subject() { stop(); }

  std::string output() const { return contents(scratch.path("output")); }

  bool still_beats() const {
    const std::size_t before = output().size();
    return eventually([&] { return output().find("beat", before) != std::string::npos; });
  }

  // HOST:PORT, from the line with which an inspector announces itself.
  std::string address() const {
    const std::string text = output();
    std::smatch match;
    std::regex_search(text, match, std::regex(R"(ws://(127\.0\.0\.1:\d+))"));
    return match[1];
  }

  bool listens() const {
    const std::string table = contents("/proc/net/tcp");
    std::error_code gone;
    for (const auto& file : std::filesystem::directory_iterator("/proc/" + pid + "/fd")) {
      const std::string name = std::filesystem::read_symlink(file, gone);
      if (!name.starts_with("socket:[")) continue;
      if (table.contains(" " + name.substr(8, name.size() - 9) + " ")) return true;
    }
    return false;
  }

  Attached ask(Words arguments) const {
    std::filesystem::remove(trace);
    arguments.append_range(Words{"-o", trace});
    const Outcome outcome = run_borescope(arguments);
    return {outcome, std::filesystem::exists(trace) ? why(trace) : Json()};
  }
  Attached attach() const { return ask({"attach", pid}); }

  Scratch scratch;
  const std::string trace = scratch.path("trace.json");
  std::string pid;

 private:
  void stop() {
    kill(-std::stoi(pid), SIGKILL);
    finished_.wait();
  }

  std::future<Outcome> finished_;
};

// Tests run side by side, so each inspector gets a port of its own.
inline Words node_running(const std::string& file, const Words& arguments = {},
                          const std::string& node = build_path("lib/borescope/node")) {
  Words command = {node, "--inspect-port=0", program(file)};
  command.append_range(arguments);
  return command;
}

inline Words kept_alive(const std::string& path, const std::string& node) {
  return {node, "--inspect-port=0", "--require", program("kept-alive.cjs"), path};
}

inline Words traced(const Scratch& scratch, const std::string& promises, const Words& command) {
  Words all = {build_path("bin/borescope"),
               "run",
               "-o",
               scratch.path("run.json"),
               "--promises",
               promises,
               "--"};
  all.append_range(command);
  return all;
}

// Checks `attach` on the newest Node and the oldest, and `dump`.
inline void for_each_look(const std::string& file, const Words& arguments, const auto& check) {
  const Scratch scratch;
  for (const Words& command : {node_running(file, arguments, all_nodes().front()),
                               node_running(file, arguments, all_nodes().back()),
                               traced(scratch, "waits", node_running(file, arguments))}) {
    const Attached attached = Subject(command).attach();
    SCOPED_TRACE(command[0] + " " + arguments[0] + "\n" + attached.outcome.err);
    check(attached);
  }
}

inline std::string marked(const std::string& file, const std::string& marker) {
  return marked_places(program(file), marker).at(0);
}

}  // namespace borescope::testing
