#include <fmt/format.h>

#include "core/diagnose/rules/rule.h"

namespace borescope::diagnose {

bool waiting_for_no_work(const Case& subject, Finding& finding) {
  const Isolate& isolate = subject.isolate;
  if (isolate.ended() || !isolate.parked_since || !isolate.jobs.empty() ||
      subject.since(*isolate.parked_since) < kStaleMicroseconds) {
    return false;
  }
  finding.cause = Cause::kWaitingForNoWork;
  // Another thread of the host may yet post something.
  finding.certain = subject.state.occasion != Occasion::kDump;
  finding.summary = fmt::format(
      "The host has been parked in PumpMessageLoop(kWaitForWork) for {}, and V8 has no work that "
      "will post a task.",
      spelled_duration(subject.since(*isolate.parked_since)));
  finding.advice =
      "Wait for work only while isolate->HasPendingBackgroundTasks(). To wake the loop for a timer "
      "or I/O of the host's own, post a task to the isolate's foreground task runner.";
  finding.evidence.push_back({fmt::format("pump {} began to wait at {}", isolate.pumps,
                                          spelled_duration(*isolate.parked_since)),
                              {},
                              *isolate.parked_since});
  return true;
}

}  // namespace borescope::diagnose
