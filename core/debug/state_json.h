#pragma once

#include <string>

#include "core/debug/session.h"

namespace borescope::replay {

// What `borescope step --json` prints.
std::string state_json(const Session& session);

}  // namespace borescope::replay
