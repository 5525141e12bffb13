#pragma once

// What the command line and the viewer do with a recorded trace.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/interp/thread.h"
#include "core/replay/playback/recorded_trace.h"

namespace borescope::replay {

struct Divergence {
  std::string recording;
  std::optional<std::uint64_t> instance;  // The id of one of the recording's, to open it by.
  std::optional<std::uint64_t> call;
  std::uint64_t step = 0;
  std::string message;
};

struct ReplayReport {
  std::uint64_t instances = 0;
  std::uint64_t calls = 0;
  std::uint64_t import_calls = 0;
  std::uint64_t steps = 0;
  std::uint64_t checked_memories = 0;
  std::uint64_t engine_dependent_steps = 0;  // They made a NaN, or are relaxed SIMD.
  std::vector<Divergence> divergences;       // The first of each recording that has any.
  std::vector<std::string> skipped;
  std::vector<std::string> notes;
};

// Replays every recording, as far as it goes. Fails for one that is damaged, or after `max_steps`.
Result<ReplayReport> verify(const RecordedTrace& trace,
                            std::uint64_t max_steps = interp::Thread::kNoLimit);

// The recording with this instance, as a `wasm.call` slice names it. With none given: the first
// that failed, or else the first with a call.
Result<const Recording*> choose_recording(const RecordedTrace& trace,
                                          std::optional<std::uint64_t> instance = {});

// Where the call with this number, as a `wasm.call` slice has it, begins. It replays up to there.
Result<std::uint64_t> first_step_of_call(const RecordedTrace& trace, const Recording& recording,
                                         std::uint64_t call);

}  // namespace borescope::replay
