#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace borescope::testing {

inline std::string program_path(const std::string& name) {
  return source_path("tests/recording/programs/" + name);
}

// The Node that Borescope was built with, or one of the others that `./dev` installs.
inline std::string node_path(const std::string& version = "") {
  return source_path(".deps/" + (version.empty() ? "env" : "node" + version) + "/bin/node");
}

// Without Borescope's own lines, and the URLs and offsets that recording may change.
inline std::string comparable(const std::string& output) {
  static const std::regex kOwnLine("borescope: [^\n]*\n");
  static const std::regex kPlace(R"(wasm://wasm/[^:]*|:0x[0-9a-f]+\b)");
  return std::regex_replace(std::regex_replace(output, kOwnLine, ""), kPlace, "");
}

// A command, run under `borescope run --wasm`.
class RecordedRun {
 public:
  explicit RecordedRun(const std::vector<std::string>& command, const Launch& launch = {},
                       const std::vector<std::string>& options = {"--"})
      : trace(scratch.path("trace.json")), command_(command), launch_(launch) {
    std::vector<std::string> arguments = {"run", "--wasm", "-o", trace};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), command.begin(), command.end());
    outcome = run_borescope(arguments, launch);
  }

  void expect_as_unrecorded(int status = 0) const {
    const Outcome plain = run(command_, launch_);
    EXPECT_EQ(plain.status, status) << plain.err;
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(comparable(outcome.out), comparable(plain.out));
    EXPECT_EQ(comparable(outcome.err), comparable(plain.err));
  }

  nlohmann::json replay(int status = 0) const {
    const Outcome replayed = run_borescope({"replay", trace, "--json"});
    EXPECT_EQ(replayed.status, status) << replayed.out << replayed.err;
    return nlohmann::json::parse(replayed.out);
  }

  Outcome step(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"step", trace});
    return run_borescope(arguments);
  }

  nlohmann::json state(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(step(arguments).out);
  }

  Scratch scratch;
  std::string trace;
  Outcome outcome;

 private:
  std::vector<std::string> command_;
  Launch launch_;
};

}  // namespace borescope::testing
