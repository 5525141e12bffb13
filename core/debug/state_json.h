#pragma once

#include <string>

#include "core/debug/debugger.h"

namespace borescope::replay {

// What `borescope step --json` prints.
std::string state_json(const Debugger& debugger);

}  // namespace borescope::replay
