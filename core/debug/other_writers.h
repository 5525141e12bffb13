#pragma once

// Follows bytes of a shared memory from the thread that found them to the one that wrote them.

#include <memory>

#include "core/debug/debugger.h"

namespace borescope::replay {

// Bytes that a step found to be other than its thread had left them.
struct ForeignBytes {
  interp::Place place;
  std::string bytes;             // All of the place's.
  interp::AddressRange changed;  // From the first that differs to the last.
  std::uint64_t found_at = 0;    // In nanoseconds.
};

// What the step that the debugger is before finds at `place`. The debugger stays there.
std::optional<ForeignBytes> foreign_bytes(Debugger& debugger, const interp::Place& place);

struct OtherWriter {
  std::uint64_t thread = 0;
  std::shared_ptr<Debugger> debugger;  // Before the step that wrote.
  interp::Place place;                 // In its store.
};

// The latest write of that value by another thread, as the times of their atomics order them. None
// if JavaScript wrote it, or a thread past the end of its recording.
std::optional<OtherWriter> find_other_writer(const Debugger& reader, const ForeignBytes& found);

}  // namespace borescope::replay
