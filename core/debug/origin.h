#pragma once

#include "core/debug/debugger.h"
#include "core/debug/frames.h"
#include "core/debug/other_writers.h"

namespace borescope::replay {

// One thing that happened to a value.
struct Hop {
  std::uint64_t step = 0;
  Frame frame;       // The innermost of the user's own code.
  std::string text;  // "stored at 0x1040". It is printable.
};

// A value's way, the latest hop first.
struct Origin {
  std::vector<Hop> hops;
  // The hop at which it was made. Those after it are of what it was made from.
  std::size_t made_at = 0;

  // From `first_hop` on, the steps are those of another thread.
  struct Crossing {
    std::size_t first_hop = 0;
    OtherWriter writer;  // The frames of those hops point into its debugger.
  };
  std::vector<Crossing> crossings;

  // Empty for the thread that was asked.
  std::optional<std::uint64_t> thread_of(std::size_t hop) const;
  // The hop's step or, for one in another thread, the step at which the value came over.
  std::uint64_t own_step_of(std::size_t hop) const;
};

// Follows what `frame` of the thread keeps at `home`, and stays at the hop where that was made.
// After an error the debugger is where it was.
Result<Origin> find_origin(Debugger& debugger, std::uint32_t frame, const Home& home);
// The same for the operand that made the debugger's trap; or if there is none, as after a failed
// assertion, for the condition of the branch that led there.
Result<Origin> find_origin_of_trap(Debugger& debugger);

}  // namespace borescope::replay
