#pragma once

// Takes the state of a program that goes on running, writes its trace and prints the report. Each
// function returns the exit status.

#include "core/inspector/attach.h"

namespace borescope::cli {

struct DumpOptions {
  std::string output;
  std::optional<std::uint64_t> snapshot_limit_megabytes;
  std::optional<double> seconds_between_looks;
  bool ignores_memory = false;
};

// Nothing, unless all of `text` is a number.
std::optional<pid_t> parse_pid(std::string_view text);
// The spool that a process, or else the nearest of its descendants, has mapped.
std::optional<std::string> find_spool(pid_t pid);

Result<int> dump_traced(pid_t pid, const std::string& spool, const DumpOptions& options);
Result<int> dump_untraced(const inspector::Subject& subject, const DumpOptions& options);
Result<int> convert_spool(const std::string& spool, const std::string& output);

}  // namespace borescope::cli
