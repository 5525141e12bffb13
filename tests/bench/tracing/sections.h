#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>

#include "tests/support/server.h"

namespace borescope::testing {

struct Section {
  std::string_view name;
  void (*measure)();
};

// Runs the sections that the command line names, or else all of them.
inline void run_sections(std::initializer_list<Section> sections, std::span<char*> names) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const Section& section : sections) {
    if (names.empty() || std::ranges::contains(names, section.name)) section.measure();
  }
}

// The command that runs the same Node as `node`, traced, with `options`.
inline Words traced_node(const Scratch& scratch, const Words& options = {}) {
  Words command = {build_path("bin/borescope"), "run", "-o", scratch.path("trace.json")};
  command.append_range(options);
  command.append_range(Words{"--", "node"});
  return command;
}

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Keeps 32 connections busy with a request each, and returns the answers per second.
inline double load(const Server& server, double seconds) {
  std::deque<Connection> connections;
  while (connections.size() < 32) connections.emplace_back(server.port).ask("/user");
  double answers = 0;
  const double start = seconds_now();
  for (; seconds_now() < start + seconds; answers += 32) {
    for (const Connection& connection : connections) {
      connection.await_answers();
      connection.ask("/user");
    }
  }
  const double rate = answers / (seconds_now() - start);
  for (const Connection& connection : connections) connection.await_answers();
  return rate;
}

}  // namespace borescope::testing
