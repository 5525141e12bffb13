#include "tests/support/support.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "core/base/file.h"

namespace borescope::testing {

namespace fs = std::filesystem;

std::string source_path(std::string_view relative) {
  return fs::path(SOURCE_FOLDER) / relative;
}

std::string build_path(std::string_view relative) {
  return fs::path(BUILD_FOLDER) / relative;
}

std::optional<std::string> corpus_path(std::string_view relative) {
  const char* folder = std::getenv("BORESCOPE_CORPORA");
  if (!folder || !*folder) return std::nullopt;
  return fs::path(folder) / relative;
}

std::string contents(const std::string& path) {
  Result<std::string> bytes = read_file(path, UINT64_MAX);
  if (!bytes) throw std::runtime_error(bytes.error().message);
  return std::move(*bytes);
}

std::string golden(std::string_view relative, const std::string& actual) {
  const fs::path path = fs::path(source_path("tests")) / relative;
  if (std::getenv("BORESCOPE_UPDATE_GOLDEN")) std::ofstream(path, std::ios::binary) << actual;
  return contents(path);
}

Scratch::Scratch() : folder_(fs::temp_directory_path() / "borescope-test-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make " + folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return fs::path(folder_) / name;
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = path(name);
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

Outcome run(const std::vector<std::string>& command, const Launch& launch) {
  const Scratch streams;
  const std::string paths[] = {streams.write("in", launch.input), streams.write("out", ""),
                               streams.write("err", "")};
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    for (int stream = 0; stream < 3; ++stream) {
      dup2(open(paths[stream].c_str(), O_RDWR | O_APPEND | O_CLOEXEC), stream);
    }
    for (const std::string& entry : launch.environment) putenv(const_cast<char*>(entry.c_str()));
    if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0) {
      execvp(arguments[0], arguments.data());
    }
    _exit(127);
  }
  int status = 0;
  rusage usage = {};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), contents(paths[1]),
          contents(paths[2]), elapsed.count(), usage.ru_maxrss};
}

Outcome run_borescope(std::vector<std::string> arguments, const Launch& launch) {
  arguments.insert(arguments.begin(), build_path("bin/borescope"));
  return run(arguments, launch);
}

}  // namespace borescope::testing
