#pragma once

// Builds CMake projects outside the build tree, as users do.

#include <gmock/gmock.h>

#include <csignal>
#include <format>

#include "tests/support/traced.h"

namespace borescope::testing {

using ::testing::Contains;
using ::testing::HasSubstr;

// What the command printed. Throws if it fails.
inline std::string must_run(const Words& command) {
  const Outcome outcome = run(command);
  if (outcome.status != 0) throw std::runtime_error(command[0] + ": " + outcome.out + outcome.err);
  return outcome.out;
}

inline bool is_installed(const std::string& program) {
  return run({"sh", "-c", "command -v \"$0\"", program}).status == 0;
}

inline Outcome configure(const std::string& source, const std::string& folder, Words options) {
  options.insert(options.begin(), {CMAKE, "-G", "Ninja", "-S", source, "-B", folder});
  return run(options);
}

inline void build(const std::string& source, const std::string& folder, const Words& options) {
  const Outcome configured = configure(source, folder, options);
  if (configured.status != 0) throw std::runtime_error(configured.err);
  const std::string log = must_run({CMAKE, "--build", folder});
  EXPECT_THAT(log, ::testing::Not(HasSubstr("warning:")));
}

// The prefix of the installed libraries, moved after they were installed.
inline std::string install_libraries(const Scratch& scratch) {
  must_run({CMAKE, "--install", build_path(""), "--component", "library", "--prefix",
            scratch.path("first")});
  std::filesystem::rename(scratch.path("first"), scratch.path("the prefix"));
  return scratch.path("the prefix");
}

inline Json info(const std::string& path) {
  return Json::parse(run_borescope({"info", "--json", path}).out);
}

}  // namespace borescope::testing
