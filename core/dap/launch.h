#pragma once

#include <atomic>

#include "core/dap/arguments.h"
#include "core/debug/source_files.h"
#include "core/replay/program.h"

namespace borescope::dap {

// What a launch configuration asks for: a trace, a module, or a command to record.
class Launch {
 public:
  // Enters its working directory.
  explicit Launch(const Arguments& configuration);

  // Takes as long as the command runs. The program writes to these file descriptors.
  Result<replay::Program> open(int output, int error);
  // For other threads. The first lets `open` go on with what has been recorded so far.
  void stop_command() { is_stopped_ = true; }
  void abandon() { is_abandoned_ = true; }

  bool records() const { return !command_.empty(); }
  const replay::SourceFiles& source_files() const { return source_files_; }
  // Where to rest at first, if the configuration says.
  std::optional<std::uint64_t> first_step() const { return first_step_; }
  bool only_runs() const { return only_runs_; }

 private:
  Result<> record(const std::string& trace) const;

  std::string program_;
  replay::Invocation invocation_;
  std::string input_path_;
  std::vector<std::string> command_;
  std::vector<std::string> run_options_;
  std::map<std::string, std::string> environment_;
  std::string kept_trace_;
  replay::ReplayChoice choice_;
  replay::SourceFiles source_files_;
  std::optional<std::uint64_t> first_step_;
  bool only_runs_ = false;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace borescope::dap
