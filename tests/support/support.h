#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::testing {

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

// A path under $BORESCOPE_CORPORA. Tests skip with kNoCorpora when there is none.
std::optional<std::string> corpus_path(std::string_view relative);
constexpr const char* kNoCorpora = "BORESCOPE_CORPORA names no folder that holds this outside data";

// Throws when the file cannot be read.
std::string contents(const std::string& path);

// The text of tests/`relative`. With BORESCOPE_UPDATE_GOLDEN set, `actual` is saved there first.
std::string golden(std::string_view relative, const std::string& actual);

// A temporary folder, removed with its contents.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  const std::string& folder() const { return folder_; }
  std::string path(std::string_view name) const;
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string folder_;
};

struct Launch {
  std::string folder;                    // The working directory, if not ours.
  std::vector<std::string> environment;  // NAME=VALUE entries, added to ours.
  std::string input;
};

struct Outcome {
  int status = 0;  // 128+N after signal N.
  std::string out;
  std::string err;
  double seconds = 0;
  long peak_kilobytes = 0;
};

// Runs a program, found on PATH, to its end.
Outcome run(const std::vector<std::string>& command, const Launch& launch = {});
Outcome run_borescope(std::vector<std::string> arguments, const Launch& launch = {});

}  // namespace borescope::testing
