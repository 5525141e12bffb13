#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace borescope::trace {

// The JSON text of the top-level `metadata.borescope` object of a trace or a spool, or nothing if
// the trace has none. Fails for a file that is no trace, has a newer format version or breaks off
// before that object. Costs one pass over the file, and keeps none of its events.
//
// json_member() in json_cursor.h picks one table out of the text without parsing the others.
// `see_event` gets the text of each event.
Result<std::string> read_metadata(
    const std::string& path,
    const std::function<void(std::string_view)>& see_event = [](std::string_view) {});

// The count in the JSON text of its `dropped_events`, or zero if that is no count.
std::uint64_t dropped_events_in(std::string_view value);

}  // namespace borescope::trace
