#pragma once

// Movements in the terms of the source: by line, and out of calls that may have been inlined.

#include "core/debug/debugger.h"
#include "core/debug/frames.h"

namespace borescope::replay {

struct SourceStop {
  Stop stop;
  // The function or inlined call that it has arrived in. The instruction may belong to a call that
  // is inlined into that. Null for the innermost.
  const dwarf::Block* routine = nullptr;
};

// To the start of another line of `frame`, or of its caller; or with `enters_calls`, of any frame.
// Code without lines is stepped by instruction.
SourceStop step_line(Debugger& debugger, Direction direction, const Frame& frame,
                     bool enters_calls);
SourceStop leave_frame(Debugger& debugger, Direction direction, const Frame& frame);

}  // namespace borescope::replay
