#pragma once

#include <cstdint>
#include <functional>

#include "core/record/spool_file.h"

namespace borescope::cli {

// The right to ask a spool's processes for their state. Each capture replaces the rows of the one
// before, so whoever asks keeps the turn until the spool has been read.
class CaptureTurn {
 public:
  // Every wait, for the turn too, ends once `keep_waiting` returns false.
  CaptureTurn(record::SpoolFile& spool, std::function<bool()> keep_waiting);
  CaptureTurn(const CaptureTurn&) = delete;
  ~CaptureTurn();

  // Has every process bring its state up to date. If they are `stopping`, they then hold still
  // until the turn ends. False if one did not answer.
  bool capture(std::uint64_t snapshot_limit_bytes, record::Stopping stopping) const;

 private:
  record::SpoolFile& spool_;
  std::function<bool()> keep_waiting_;
  int lock_;
};

}  // namespace borescope::cli
