#pragma once

#include <string>

#include "core/base/error.h"
#include "core/trace/export/trace_writer.h"

namespace borescope::trace {

class Spool;

// What only the program that watched a run can know about it.
struct RunFacts {
  // "exit", "killed", "timeout", "interrupted", "dump", or "unknown" for a spool that was found
  // lying.
  std::string ending = "unknown";
  int status = 0;
  std::string folder;  // The working directory, to which reports shorten paths.
  std::vector<std::string> limits;
};

// `state` is the spool as it was when the program was asked for its state, and `timeline` as it
// was left, since a program that is told to stop takes its state apart. They may be the same.
// Returns the text of the metadata, without the attachments.
std::string export_spool(const Spool& timeline, const Spool& state, const RunFacts& run,
                         TraceWriter::Sink sink);

// True for a regular file that begins like a spool.
bool is_spool(const std::string& path);
Result<std::string> spool_to_json(const std::string& path);

}  // namespace borescope::trace
