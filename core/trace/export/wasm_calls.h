#pragma once

#include <array>
#include <deque>

#include "core/trace/export/spool.h"

namespace borescope::trace {

// The `wasm.call` slices of a spool's host logs, as if its probes had recorded them.
class WasmCalls {
 public:
  explicit WasmCalls(const Spool& spool);
  WasmCalls(const WasmCalls&) = delete;

  // Single calls, and runs of short ones.
  const std::vector<RecordSet>& sets() const { return sets_; }

 private:
  std::vector<RecordSet> sets_;
  std::deque<std::pair<std::array<std::uint64_t, 4>, std::string>> fields_;
};

}  // namespace borescope::trace
