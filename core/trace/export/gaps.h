#pragma once

#include <set>
#include <string>

#include "core/trace/export/spool.h"

namespace borescope::trace {

// A spool's gaps as the sentences of `limits`, which every reader of a trace shows.
std::set<std::string> worded_gaps(const Spool& spool);

}  // namespace borescope::trace
