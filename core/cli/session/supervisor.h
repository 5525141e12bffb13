#pragma once

#include <optional>

#include "core/cli/session/child.h"
#include "core/cli/session/signals.h"
#include "core/cli/session/strays.h"
#include "core/record/spool_file.h"
#include "core/trace/export/spool.h"

namespace borescope::cli {

struct Ending {
  enum class Cause : std::uint8_t { kItself, kTimeout, kSignal };
  Cause cause = Cause::kItself;
  // The spool as it was before the program was told to stop, and took its state apart.
  std::optional<trace::Spool> state;
  bool got_sigint = false;
  Strays strays;
};

// Stands between a running program and whoever signals it, until it ends. A signal that asks it to
// stop is passed on after its state has been captured, and any other at once.
class Supervisor {
 public:
  // Without a `spool`, nothing is captured.
  Supervisor(Child& child, const HeldSignals& signals, record::SpoolFile* spool)
      : child_(child), signals_(signals), spool_(spool) {}

  Ending wait_for_end(std::optional<double> timeout_seconds);

 private:
  void on_signal(Signal signal);
  void on_stop_signal(Signal signal);
  void on_timeout();
  void capture(std::optional<Signal> cause);

  Child& child_;
  const HeldSignals& signals_;
  record::SpoolFile* spool_;
  Ending ending_;
  Clock::time_point kill_at_ = Clock::time_point::max();
  Clock::time_point state_expires_ = Clock::time_point::max();
  std::optional<Clock::time_point> last_interrupt_;
};

}  // namespace borescope::cli
