#include "core/cli/session/capture_request.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/record/clock.h"

namespace borescope::cli {

CaptureTurn::CaptureTurn(record::SpoolFile& spool, std::function<bool()> keep_waiting)
    : spool_(spool),
      keep_waiting_(std::move(keep_waiting)),
      lock_(open(spool.path(), O_RDWR | O_CLOEXEC)) {
  while (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && keep_waiting_()) {
    usleep(10'000);
  }
}

CaptureTurn::~CaptureTurn() {
  spool_.header().capture.stopping = 0;
  record::wake_all(spool_.header().capture.stopping);
  if (lock_ >= 0) close(lock_);
}

bool CaptureTurn::capture(std::uint64_t snapshot_limit_bytes, record::Stopping stopping) const {
  using record::kMillisecond;
  using record::kSecond;
  record::SpoolHeader& header = spool_.header();
  record::CaptureRequest& request = header.capture;
  request.snapshot_limit_bytes = snapshot_limit_bytes;
  request.stopping = static_cast<std::uint32_t>(stopping);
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
    if (silent || waited > 600 * kSecond || !keep_waiting_()) return false;
    record::wait_for_change(request.finished, finished, 20);
  }
}

}  // namespace borescope::cli
