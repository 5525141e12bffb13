#pragma once

#include "probes/v8/isolate_probe.h"

namespace borescope::probe {

using record::Answer;

struct CaptureOptions {
  Answer answer;
  std::uint32_t serial = 0;
  std::uint64_t snapshot_limit = 0;
  bool can_run_script = false;
  // Look only at this scope's promises, and leave their records as they are from now on.
  std::uint64_t scope_to_freeze = 0;
};

// Brings the isolate's records up to date and, if a root is blocked, finds who can still wake it.
void capture(IsolateProbe& probe, const CaptureOptions& options);

// Answers the watcher's latest request, on the isolate's thread, unless that has been done.
void answer_capture(IsolateState& state, Answer answer);

// Safe in a signal handler, and bounded in time.
void wait_while_stopping();
record::Stopping stopping_now();

}  // namespace borescope::probe
