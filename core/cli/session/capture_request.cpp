#include "core/cli/session/capture_request.h"

#include "core/record/clock.h"

namespace borescope::cli {

bool request_capture(record::SpoolFile& spool, std::uint64_t snapshot_limit_bytes, bool stopping) {
  using record::kMillisecond;
  using record::kSecond;
  record::SpoolHeader& header = spool.header();
  record::CaptureRequest& request = header.capture;
  request.snapshot_limit_bytes = snapshot_limit_bytes;
  request.stopping = stopping;
  request.begun = 0;
  request.finished = 0;
  ++request.serial;
  record::wake_all(request.serial);

  // Nobody knows how many processes are alive, so each has a moment in which to sign up.
  const record::Nanoseconds start = record::now();
  for (;;) {
    const std::uint32_t finished = request.finished;
    const record::Nanoseconds waited = record::now() - start;
    if (finished >= request.begun && waited > (finished == 0 ? 500 : 100) * kMillisecond) {
      return finished != 0;
    }
    // A watcher keeps the spool's clock going for as long as its snapshot takes.
    const bool silent =
        record::now() > std::max<std::uint64_t>(header.last_alive, start) + 5 * kSecond;
    if (silent || waited > 600 * kSecond) return false;
    record::wait_for_change(request.finished, finished, 20);
  }
}

void release_processes(record::SpoolFile& spool) {
  spool.header().capture.stopping = 0;
  record::wake_all(spool.header().capture.stopping);
}

}  // namespace borescope::cli
