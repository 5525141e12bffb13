#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/cli/fuzz_options.h"
#include "fuzz/subjects/subject.h"

namespace borescope::fuzz {

// One run of the command. The workers are forked, and so have it too.
struct Campaign {
  // In memory that they all share.
  struct Shared {
    std::atomic<bool> is_stopping;
    std::atomic<std::uint64_t> runs;
  };

  std::string corpus() const { return options.output + "/corpus"; }
  std::string finding_folder(const std::string& name) const {
    return options.output + "/findings/" + name;
  }
  // Of the program whose failures are findings too.
  std::string target_name() const;
  void stop() const;
  // Makes the finding a part of this run. True for the first process to do so.
  bool claim(const std::string& name) const;
  // What libFuzzer is told, whichever the target. It leaves the input that it failed on in
  // `folder`.
  std::vector<std::string> search_arguments(std::uint64_t seed, const std::string& folder) const;

  cli::FuzzOptions options;
  std::string scratch;
  std::vector<Subject> subjects;
  Clock::time_point deadline;
  Shared* shared = nullptr;
};

// Runs it to its end, and prints its progress and its result. Returns the exit status.
Result<int> run_campaign(const cli::FuzzOptions& options);

}  // namespace borescope::fuzz
