#pragma once

#include <string>

#include "core/base/error.h"

namespace borescope::trace {

// The JSON text of the top-level `metadata.borescope` object of a trace or a spool, or nothing if
// the trace has none. Fails for a file that is no trace, has a newer format version or breaks off
// before that object. Costs one pass over the file, and keeps none of its events.
//
// json_member() in json_cursor.h picks one table out of the text without parsing the others.
Result<std::string> read_metadata(const std::string& path);

}  // namespace borescope::trace
