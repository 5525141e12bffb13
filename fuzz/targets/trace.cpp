// The reader of traces, and all that is asked of what it read.

#include "core/replay/playback/recorded_trace.h"
#include "fuzz/support/trace_checks.h"

namespace borescope::fuzz {
namespace {

void check(std::string_view bytes) {
  announce(bytes, "info FILE");
  const std::string& path = as_file(bytes);
  std::ignore = replay::RecordedTrace::load(path);
  std::ignore = trace::read_metadata(path);
  const Result<trace::Trace> trace = trace::load(path);
  tally(trace ? "loaded" : "refused");
  if (trace) check_trace(*trace);
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}
