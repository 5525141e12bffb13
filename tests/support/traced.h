#pragma once

// Runs programs under `borescope run`, and reads what it wrote.

#include <chrono>
#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>
#include <ranges>
#include <thread>

#include "tests/support/support.h"

namespace borescope::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline Json why(const std::string& trace, Words options = {}) {
  options.insert(options.begin(), {"why", "--json", trace});
  const Outcome outcome = run_borescope(options);
  if (outcome.out.empty()) throw std::runtime_error(outcome.err);
  return Json::parse(outcome.out);
}

inline std::vector<Json> events_named(const Json& trace, std::string_view name) {
  std::vector<Json> found;
  for (const Json& event : trace.at("traceEvents")) {
    if (event["name"] == name && event["ph"] != "e") found.push_back(event);
  }
  return found;
}

struct Traced {
  explicit Traced(Words arguments, const Launch& launch = {}) {
    arguments.insert(arguments.begin(), {"run", "-o", path});
    outcome = run_borescope(arguments, launch);
  }

  Json trace() const { return Json::parse(contents(path)); }
  std::vector<Json> events(std::string_view name) const { return events_named(trace(), name); }
  Json why(const Words& options = {}) const { return testing::why(path, options); }

  Scratch scratch;
  std::string path = scratch.path("trace.json");
  Outcome outcome;
};

// "name.js:12", for a location of a report.
inline std::string place_of(const Json& location) {
  if (location.is_null()) return {};
  return std::filesystem::path(location.at("file").get<std::string>()).filename().string() + ":" +
         location.at("line").dump();
}

inline Words places_of(const Json& locations) {
  Words places;
  for (const Json& location : locations) places.push_back(place_of(location));
  return places;
}

inline Words places_of_clues(const Json& clues) {
  Words places;
  for (const Json& clue : clues) places.push_back(place_of(clue["at"]));
  return places;
}

// The places in a file whose lines end in a comment such as `// STUCK`.
inline Words marked_places(const std::filesystem::path& file, const std::string& marker) {
  Words places;
  const std::string text = contents(file);
  for (const auto [index, line] : text | std::views::split('\n') | std::views::enumerate) {
    if (std::string_view(line).ends_with("// " + marker)) {
      places.push_back(file.filename().string() + ":" + std::to_string(index + 1));
    }
  }
  return places;
}

// Borescope's own Node, the others that it has a probe for, and the system's.
inline Words all_nodes() {
  Words nodes = {build_path("lib/borescope/node")};
  for (const char* version : {"24", "22", "20"}) {
    nodes.push_back(source_path(std::string(".deps/node") + version + "/bin/node"));
  }
  const char* system = std::getenv("BORESCOPE_SYSTEM_NODE");
  if (system && *system) nodes.emplace_back(system);
  std::erase_if(nodes, [](const std::string& node) { return !std::filesystem::exists(node); });
  return nodes;
}

// A program's word that it is ready: it writes its pid and a newline to `path`.
inline std::string await_line(const std::string& path) {
  for (int tries = 0; tries < 12'000; ++tries) {
    const std::string text = std::filesystem::exists(path) ? contents(path) : "";
    if (text.ends_with('\n')) return text.substr(0, text.size() - 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("nothing wrote " + path);
}

}  // namespace borescope::testing
