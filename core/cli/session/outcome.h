#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>

#include "core/base/file.h"
#include "core/diagnose/diagnosis.h"
#include "core/trace/export/spool.h"
#include "core/trace/export/spool_export.h"

namespace borescope::cli {

// Where a trace is to go. Its folder may be emptied, or fill up, before there is a trace to write.
class TraceTarget {
 public:
  // Refuses a path that is mistaken, so that this is known before a long run. Writes nothing.
  static Result<TraceTarget> at(const std::string& path);

  const std::string& absolute_path() const { return absolute_path_; }

  // Writes the trace and diagnoses it. If `is_wanted` says so it is kept: in the temporary folder,
  // if its own will not have it.
  Result<diagnose::Diagnosis> write(
      const trace::Spool& timeline, const trace::Spool& state, const trace::RunFacts& run,
      const std::function<bool(const diagnose::Diagnosis&)>& is_wanted,
      const diagnose::Options& options = {});
  bool is_saved() const { return !saved_at_.empty(); }
  // Says where the trace is, and why if that is not where it was meant to be.
  void tell_where() const;

 private:
  Result<OutputFile> open() const;

  std::string path_;
  std::string absolute_path_;
  std::string saved_at_;
  std::optional<Error> error_;
};

// In colour if `stream` is a terminal.
void print_report(const diagnose::Diagnosis& diagnosis, std::FILE* stream);

}  // namespace borescope::cli
