#pragma once

#include <string>

#include "core/trace/trace.h"

namespace borescope::trace {

// What `borescope info` prints. Text from the trace is made safe for a terminal.
std::string summary_text(const Trace& trace);
std::string summary_json(const Trace& trace);

// "1 task" or "1,250 tasks".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});

}  // namespace borescope::trace
