#pragma once

// What the viewer calls things. Every result is one line of plain text.

#include <QString>

#include "core/trace/trace.h"

namespace borescope::gui {

// Text from a trace, with control characters escaped, and cut if it is too long for any widget.
QString one_line(std::string_view text);

QString duration_text(trace::Time duration);
QString count_text(std::uint64_t count);
QString counted_text(std::uint64_t count, std::string_view one, std::string_view many = {});
// A moment since the trace's origin, with enough decimals to tell multiples of `step` apart.
QString time_text(const trace::Trace& trace, trace::Time time, trace::Time step = 1000);

// "never ran", "never settled" and the like, or nothing for an event that ended.
QString fate_text(const trace::Kind& kind);
// The name and the label.
QString full_name(const trace::Trace& trace, const trace::Kind& kind);
// What a bar on the timeline says.
QString bar_text(const trace::Trace& trace, const trace::Kind& kind);

// Without the prefix that takes most of the room in Chrome's.
QString short_category_name(const trace::Trace& trace, trace::CategoryId category);
QString process_name(const trace::Trace& trace, std::uint32_t process);
QString thread_name(const trace::Trace& trace, std::uint32_t thread);
QString lane_name(const trace::Trace& trace, const trace::Lane& lane);
// The thread of a lane, or its process if it has none.
QString owner_name(const trace::Trace& trace, const trace::Lane& lane);
// Without `folder`, if it is inside that.
QString short_path(std::string_view path, const std::string& folder);
QString counter_name(const trace::Counter& counter);
QString counter_value_text(const trace::Counter& counter, double value);

}  // namespace borescope::gui
