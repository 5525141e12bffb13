#pragma once

// Emscripten and rustc, which .ci/run installs in .deps.

#include <filesystem>

#include "tests/support/support.h"

namespace borescope::testing {

constexpr const char* kNoToolchains = "Emscripten, rustc or gdb is missing: .ci/run installs them";

inline bool has_toolchains() {
  return std::filesystem::exists(source_path(".deps/emscripten/bin/emcc")) &&
         std::filesystem::exists(source_path(".deps/rust/bin/rustc")) &&
         run({"sh", "-c", "command -v gdb"}).status == 0;
}

inline void build(const Scratch& scratch, std::vector<std::string> command) {
  const std::string path = "PATH=" + source_path(".deps/emscripten/bin:") +
                           source_path(".deps/rust/bin:") + std::getenv("PATH");
  command.insert(command.begin(), {"env", path});
  const Outcome outcome = run(command, {.folder = scratch.folder()});
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
}

// It links without optimising, which would need another Binaryen and another set of libraries.
inline void build_with_emscripten(const Scratch& scratch, const std::string& source,
                                  const std::vector<std::string>& compiling,
                                  const std::vector<std::string>& linking) {
  const std::string compiler = source.ends_with(".c") ? "emcc" : "em++";
  std::vector<std::string> compile = {compiler, "-g", "-c", source, "-o", "object.o"};
  compile.insert(compile.end(), compiling.begin(), compiling.end());
  build(scratch, compile);
  std::vector<std::string> link = {compiler, "-g", "-sENVIRONMENT=node", "object.o"};
  link.insert(link.end(), linking.begin(), linking.end());
  build(scratch, link);
}

}  // namespace borescope::testing
